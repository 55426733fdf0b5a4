foreach(program planted_bench analyses_bench benchmark_suite)
  add_executable(${program} ${program}.cpp)
  stepbench_compile_options(${program})
  target_link_libraries(${program} PRIVATE stepbench)
endforeach()
target_link_libraries(benchmark_suite PRIVATE benchmark::benchmark)

add_subdirectory(stand_in)
add_subdirectory(gpu_check)

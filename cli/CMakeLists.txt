stepbench_layer(cli USES workloads report
  LINKS CLI11::CLI11 nlohmann_json::nlohmann_json EXCLUDE /cli/main\\.cpp$)

# A second copy lies beside the library, for any program that uses it to start as it crashes.
foreach(program stepbench_bench stepbench_rescue)
  add_executable(${program} main.cpp)
  stepbench_compile_options(${program})
  target_link_libraries(${program} PRIVATE stepbench)
endforeach()
add_dependencies(stepbench_bench stepbench_inject stepbench_inject_cuda stepbench_rescue)
set_target_properties(stepbench_bench PROPERTIES OUTPUT_NAME bench)
set_target_properties(stepbench_rescue PROPERTIES OUTPUT_NAME stepbench-rescue INSTALL_RPATH $ORIGIN)

# Where `--config NAME` finds the presets before anything is installed.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/presets SYMBOLIC)

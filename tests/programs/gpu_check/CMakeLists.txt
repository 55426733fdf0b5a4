# What scripts/check-gpu packs, beside bench itself.
if(NOT TARGET stepbench_cuda)
  return()
endif()

add_executable(gpu_known_work known_work.cpp)
stepbench_cuda_source(gpu_known_work ${CMAKE_CURRENT_SOURCE_DIR}/churn.cu)
add_executable(gpu_paces paces.cpp)
stepbench_cuda_source(gpu_paces ${CMAKE_CURRENT_SOURCE_DIR}/churn.cu)
add_library(gpu_tracer_switch MODULE tracer_switch.cpp)
foreach(target gpu_known_work gpu_paces gpu_tracer_switch)
  stepbench_compile_options(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE stepbench)
  target_link_options(${target} PRIVATE LINKER:--enable-new-dtags)
endforeach()

add_custom_target(gpu_check)
add_dependencies(gpu_check stepbench_bench gpu_known_work gpu_paces gpu_tracer_switch)

stepbench_layer(cli USES workloads report
  LINKS CLI11::CLI11 nlohmann_json::nlohmann_json EXCLUDE /cli/main\\.cpp$)

add_executable(stepbench_bench main.cpp)
stepbench_compile_options(stepbench_bench)
target_link_libraries(stepbench_bench PRIVATE stepbench)
add_dependencies(stepbench_bench stepbench_inject stepbench_inject_cuda)
set_target_properties(stepbench_bench PROPERTIES OUTPUT_NAME bench)

# Where `--config NAME` finds the presets before anything is installed.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/presets SYMBOLIC)

# Each .cpp here is a program, built as speed_<name>. The Python files beside them run them.
add_custom_target(speed_programs)
add_dependencies(speed_programs stepbench_bench)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(speed_${name} ${source})
  stepbench_compile_options(speed_${name})
  target_link_libraries(speed_${name} PRIVATE stepbench benchmark::benchmark fmt::fmt)
  add_dependencies(speed_programs speed_${name})
endforeach()

# Where ONNX Runtime is installed, the workloads layer has found its header.
get_directory_property(onnxruntime_include DIRECTORY ${PROJECT_SOURCE_DIR}/workloads DEFINITION onnxruntime_include)
if(onnxruntime_include)
  target_include_directories(speed_bare_onnx SYSTEM PRIVATE ${onnxruntime_include})
endif()

stepbench_layer(workloads USES support stats tracers harness LINKS ZLIB::ZLIB EXCLUDE /eigen_kernels\\.cpp$)

option(STEPBENCH_WIDE_KERNELS "Also build the AVX2 and AVX-512 kernels" ON)

# The kernels are built once for each instruction set, each time as a library that exports nothing
# but its table. In one library the linker would keep a single copy of each inline function, Eigen's
# and the standard library's alike, and that could be one that this CPU cannot run.
function(stepbench_kernels isa)
  set(target stepbench_kernels_${isa})
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/math/exports.map)
  add_library(${target} SHARED math/eigen_kernels.cpp)
  stepbench_compile_options(${target})
  target_compile_definitions(${target} PRIVATE STEPBENCH_KERNEL_TABLE=stepbench_kernels_${isa} NDEBUG)
  target_compile_options(${target} PRIVATE -O2 -Wno-uninitialized ${ARGN})
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/include/workloads)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  target_link_libraries(stepbench PRIVATE $<BUILD_INTERFACE:${target}>)
  if(STEPBENCH_INSTALL)
    install(TARGETS ${target} EXPORT stepbench-targets)
  endif()
endfunction()

stepbench_kernels(baseline)
if(STEPBENCH_WIDE_KERNELS AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  stepbench_kernels(avx2 -mavx2 -mfma)
  stepbench_kernels(avx512 -mavx512f -mavx512dq -mavx512vl -mavx2 -mfma)
  set_property(SOURCE math/kernels.cpp PROPERTY COMPILE_DEFINITIONS STEPBENCH_WIDE_KERNELS)
endif()

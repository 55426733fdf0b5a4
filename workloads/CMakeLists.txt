stepbench_layer(workloads USES harness LINKS ZLIB::ZLIB protozero::protozero
  EXCLUDE /eigen_kernels\\.cpp$ "/onnx/(no_)?session\\.cpp$" /cuda/module/)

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

# ONNX Runtime is optional. Its header is needed to build, and its library only to run a model.
set(STEPBENCH_ONNXRUNTIME "" CACHE PATH "Folder that holds ONNX Runtime's include/ and lib/")
set(prefixes ${STEPBENCH_ONNXRUNTIME} ${PROJECT_SOURCE_DIR}/.deps/onnxruntime $ENV{CONDA_PREFIX})
find_path(onnxruntime_include onnxruntime_c_api.h HINTS ${prefixes} NO_CACHE
  PATH_SUFFIXES include include/onnxruntime include/onnxruntime/core/session onnxruntime)
find_library(onnxruntime_library onnxruntime HINTS ${prefixes} PATH_SUFFIXES lib NO_CACHE)
if(onnxruntime_include AND onnxruntime_library)
  target_sources(stepbench_workloads PRIVATE onnx/session.cpp)
  set_source_files_properties(onnx/session.cpp PROPERTIES COMPILE_OPTIONS -isystem${onnxruntime_include}
    COMPILE_DEFINITIONS STEPBENCH_ONNXRUNTIME_LIBRARY="${onnxruntime_library}")
elseif(STEPBENCH_ONNXRUNTIME)
  message(FATAL_ERROR "${STEPBENCH_ONNXRUNTIME} does not hold ONNX Runtime's header and library")
else()
  target_sources(stepbench_workloads PRIVATE onnx/no_session.cpp)
endif()

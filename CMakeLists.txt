cmake_minimum_required(VERSION 3.22)
project(stepbench VERSION 0.2.0 LANGUAGES CXX
  DESCRIPTION "Benchmark harness for ML step functions that accounts for every nanosecond")

option(STEPBENCH_TESTS "Build the tests" OFF)
option(STEPBENCH_SPEED "Build the programs behind scripts/speed" OFF)
option(STEPBENCH_WERROR "Treat warnings as errors" OFF)
option(STEPBENCH_PCH "Precompile common headers" ON)
set(STEPBENCH_BATCH_SIZE 12 CACHE STRING
  "How many sources to compile together. A larger number builds faster but needs more memory")
option(STEPBENCH_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(STEPBENCH_PYTHON "Build the Python module, for Python_EXECUTABLE" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/exports.cmake)
include(cmake/layers.cmake)

# One shared library holds every layer, so that a program and the modules it loads record their
# spans in the same buffers.
add_library(stepbench SHARED)
add_library(stepbench::stepbench ALIAS stepbench)
target_compile_features(stepbench PUBLIC cxx_std_20)
target_include_directories(stepbench PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(stepbench PUBLIC Threads::Threads)
# We promise source compatibility only. The soname changes with each release, so that a program never
# loads a library other than the one it was compiled for.
set_target_properties(stepbench PROPERTIES SOVERSION ${PROJECT_VERSION} INSTALL_RPATH $ORIGIN)
stepbench_exports(stepbench)
stepbench_own_allocation(stepbench)

foreach(layer support stats trace tracers/formats tracers result ledger findings harness workloads report
    cli)
  add_subdirectory(${layer})
endforeach()
include(cmake/check_includes.cmake)
include(cmake/cuda.cmake)

if(STEPBENCH_PYTHON)
  add_subdirectory(python)
endif()
if(STEPBENCH_INSTALL)
  include(cmake/install.cmake)
endif()
if(STEPBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(STEPBENCH_SPEED)
  add_subdirectory(tests/speed)
endif()

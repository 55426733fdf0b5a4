# Each library comes from the system where it is installed, else from its pinned tag.
include(FetchContent)

# stepbench_dependency(<package> <target> [VERSION v] REPOSITORY url TAG tag [HEADERS dir])
# HEADERS names the include folder of a library that is fetched without running its own build.
function(stepbench_dependency package target)
  cmake_parse_arguments(ARG "" "VERSION;REPOSITORY;TAG;HEADERS" "" ${ARGN})
  if(NOT TARGET ${target})
    find_package(${package} QUIET CONFIG)
    if(${package}_FOUND AND ARG_VERSION AND ${package}_VERSION VERSION_LESS ARG_VERSION)
      message(FATAL_ERROR "${package} ${${package}_VERSION} is older than ${ARG_VERSION}. "
        "Upgrade it, or pass -DCMAKE_DISABLE_FIND_PACKAGE_${package}=ON to fetch a newer one.")
    endif()
  endif()
  if(TARGET ${target})
    return()
  endif()
  message(STATUS "stepbench: ${package} is not installed; fetching ${ARG_TAG}")
  set(source GIT_REPOSITORY ${ARG_REPOSITORY} GIT_TAG ${ARG_TAG} GIT_SHALLOW ON)
  set(BUILD_SHARED_LIBS OFF)
  if(DEFINED ARG_HEADERS)
    FetchContent_Declare(${package} ${source} SOURCE_SUBDIR no-build)
    FetchContent_MakeAvailable(${package})
    string(TOLOWER ${package} folder)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} INTERFACE ${${folder}_SOURCE_DIR}/${ARG_HEADERS})
  else()
    FetchContent_Declare(${package} ${source})
    FetchContent_MakeAvailable(${package})
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

stepbench_dependency(fmt fmt::fmt VERSION 8
  REPOSITORY https://github.com/fmtlib/fmt TAG 10.2.1)
stepbench_dependency(Eigen3 Eigen3::Eigen VERSION 3.4
  REPOSITORY https://gitlab.com/libeigen/eigen TAG 3.4.0 HEADERS .)
stepbench_dependency(nlohmann_json nlohmann_json::nlohmann_json VERSION 3.10
  REPOSITORY https://github.com/nlohmann/json TAG v3.11.3 HEADERS single_include)
stepbench_dependency(CLI11 CLI11::CLI11 VERSION 2.1
  REPOSITORY https://github.com/CLIUtils/CLI11 TAG v2.4.2 HEADERS include)
stepbench_dependency(Boost Boost::headers
  REPOSITORY https://github.com/boostorg/math TAG boost-1.85.0 HEADERS include)

# Distributions ship protozero as bare headers, with no CMake package.
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp)
if(PROTOZERO_INCLUDE_DIR AND NOT TARGET protozero::protozero)
  add_library(protozero::protozero INTERFACE IMPORTED GLOBAL)
  target_include_directories(protozero::protozero INTERFACE ${PROTOZERO_INCLUDE_DIR})
endif()
stepbench_dependency(protozero protozero::protozero
  REPOSITORY https://github.com/mapbox/protozero TAG v1.7.1 HEADERS include)

if(STEPBENCH_TESTS OR STEPBENCH_SPEED)
  set(BENCHMARK_ENABLE_TESTING OFF)
  set(BENCHMARK_ENABLE_INSTALL OFF)
  stepbench_dependency(benchmark benchmark::benchmark
    REPOSITORY https://github.com/google/benchmark TAG v1.8.5)
endif()
if(STEPBENCH_TESTS)
  stepbench_dependency(Catch2 Catch2::Catch2
    REPOSITORY https://github.com/catchorg/Catch2 TAG v3.7.1)
endif()

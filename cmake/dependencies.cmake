# A library comes from the system if it is installed there. Otherwise CMake fetches its pinned tag,
# except for Boost and the C libraries, which must be installed.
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

# stepbench_c_library(<name> <header> <Debian package>) defines the target <name>::<name>.
function(stepbench_c_library name header package)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${name})
  if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
    message(FATAL_ERROR "lib${name} is not installed. On Debian and Ubuntu, install ${package}.")
  endif()
  if(NOT TARGET ${name}::${name})
    add_library(${name}::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(${name}::${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
  endif()
endfunction()

# stepbench_headers(<name> <header> REPOSITORY url TAG tag) defines the target <name>::<name>, for a
# header-only library that distributions ship without a CMake target.
function(stepbench_headers name header)
  find_path(${name}_INCLUDE_DIR ${header})
  if(${name}_INCLUDE_DIR AND NOT TARGET ${name}::${name})
    add_library(${name}::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${name}::${name} INTERFACE ${${name}_INCLUDE_DIR})
  endif()
  stepbench_dependency(${name} ${name}::${name} ${ARGN} HEADERS include)
endfunction()

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Boost 1.74 REQUIRED CONFIG)
# Boost's own target defines a macro, so layers with and without it could not share a precompiled header.
add_library(stepbench_boost INTERFACE IMPORTED GLOBAL)
target_include_directories(stepbench_boost INTERFACE $<TARGET_PROPERTY:Boost::headers,INTERFACE_INCLUDE_DIRECTORIES>)
stepbench_c_library(unistring unistr.h libunistring-dev)
stepbench_c_library(csv csv.h libcsv-dev)
stepbench_c_library(isal isa-l/igzip_lib.h libisal-dev)
stepbench_c_library(zstd zstd.h libzstd-dev)
stepbench_c_library(sqlite3 sqlite3.h libsqlite3-dev)

stepbench_dependency(fmt fmt::fmt VERSION 8.1
  REPOSITORY https://github.com/fmtlib/fmt TAG 10.2.1)
stepbench_dependency(Eigen3 Eigen3::Eigen VERSION 3.4
  REPOSITORY https://gitlab.com/libeigen/eigen TAG 3.4.0 HEADERS .)
stepbench_dependency(nlohmann_json nlohmann_json::nlohmann_json VERSION 3.10
  REPOSITORY https://github.com/nlohmann/json TAG v3.11.3 HEADERS single_include)
stepbench_dependency(CLI11 CLI11::CLI11 VERSION 2.1
  REPOSITORY https://github.com/CLIUtils/CLI11 TAG v2.4.2 HEADERS include)
stepbench_headers(protozero protozero/pbf_reader.hpp
  REPOSITORY https://github.com/mapbox/protozero TAG v1.7.1)
# Only for reading byte-order marks, where ICU would add 0.8 MiB to every process.
stepbench_headers(rapidjson rapidjson/encodedstream.h
  REPOSITORY https://github.com/Tencent/rapidjson TAG v1.1.0)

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

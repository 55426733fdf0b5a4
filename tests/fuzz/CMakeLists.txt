# A project of its own, for scripts/fuzz: only the readers, instrumented for libFuzzer.
cmake_minimum_required(VERSION 3.22)
project(stepbench_fuzz LANGUAGES CXX)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
include(${root}/cmake/dependencies.cmake)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/stepbench)
foreach(layer support trace tracers)
  file(CREATE_LINK ${root}/${layer} ${PROJECT_BINARY_DIR}/include/stepbench/${layer} SYMBOLIC)
endforeach()

file(GLOB_RECURSE readers CONFIGURE_DEPENDS ${root}/trace/*.cpp ${root}/tracers/formats/*.cpp)
set(support csv decompress encoding errors input_file interrupt json_writer parse_json text units)
list(TRANSFORM support REPLACE ".+" ${root}/support/\\0.cpp)
add_executable(trace_fuzzer programs/trace_fuzzer.cpp ${readers} ${support})
target_compile_features(trace_fuzzer PRIVATE cxx_std_20)
target_include_directories(trace_fuzzer PRIVATE ${PROJECT_BINARY_DIR}/include)
target_precompile_headers(trace_fuzzer PRIVATE ${root}/cmake/precompiled.hpp)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(trace_fuzzer PRIVATE -O1 -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
target_link_libraries(trace_fuzzer PRIVATE ${sanitizers} fmt::fmt isal::isal zstd::zstd sqlite3::sqlite3
  stepbench_boost
  nlohmann_json::nlohmann_json protozero::protozero rapidjson::rapidjson unistring::unistring csv::csv)

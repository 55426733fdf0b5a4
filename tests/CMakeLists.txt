# One test program for each layer. A test tagged [threads] also runs under ThreadSanitizer.
stepbench_sources(support_sources "/tests/.*_test\\.cpp$" "/tests/(speed|package)/" "/programs/")
add_library(stepbench_test_support OBJECT ${support_sources})
stepbench_compile_options(stepbench_test_support)
target_include_directories(stepbench_test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(stepbench_test_support PUBLIC stepbench Catch2::Catch2WithMain fmt::fmt ZLIB::ZLIB)
# Tests need no speed, and build in half the time without it.
target_compile_options(stepbench_test_support PUBLIC -O0)
if(STEPBENCH_PCH)
  target_precompile_headers(stepbench_test_support
    PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp testing/catch.hpp)
endif()

add_custom_target(asan_tests)
add_custom_target(tsan_tests)

foreach(layer support stats trace tracers result ledger findings harness workloads report)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  if(NOT sources)
    continue()
  endif()
  set(target ${layer}_tests)
  add_executable(${target} ${sources})
  stepbench_compile_options(${target})
  stepbench_in_batches(${target})
  target_link_libraries(${target} PRIVATE stepbench_test_support)
  # Shared code is built as -fPIC, and a precompiled header must match.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE -fPIC)
  if(STEPBENCH_PCH)
    target_precompile_headers(${target} REUSE_FROM stepbench_test_support)
  endif()
  add_dependencies(asan_tests ${target})
  add_test(NAME ${layer} COMMAND ${target} "~[threads]")
endforeach()

foreach(layer tracers ledger harness workloads)
  if(TARGET ${layer}_tests)
    add_dependencies(tsan_tests ${layer}_tests)
    add_test(NAME ${layer}_threads COMMAND ${layer}_tests "[threads]")
    set_tests_properties(${layer}_threads PROPERTIES LABELS threads)
  endif()
endforeach()

# Programs and libraries that tests start or load.
add_subdirectory(programs)
add_subdirectory(gpu)
add_subdirectory(golden)

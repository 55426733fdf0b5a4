# An outside project, which the tests in this folder build against an installed copy and a source tree.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(STEPBENCH_SOURCE)
  add_subdirectory(${STEPBENCH_SOURCE} stepbench)
else()
  find_package(stepbench 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE stepbench::stepbench)

add_executable(documented_api documented_api.cpp)
target_link_libraries(documented_api PRIVATE stepbench::stepbench)

find_package(benchmark REQUIRED)
add_executable(documented_suite documented_suite.cpp)
target_link_libraries(documented_suite PRIVATE stepbench::stepbench benchmark::benchmark)

# An outside project, which test_package.py builds against an installed copy and a source tree.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(STEPBENCH_SOURCE)
  add_subdirectory(${STEPBENCH_SOURCE} stepbench)
else()
  find_package(stepbench 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE stepbench::stepbench)

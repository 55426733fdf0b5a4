# Warnings and language level for every target of ours.
function(stepbench_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set(warnings -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers $<$<BOOL:${STEPBENCH_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC gives false warnings on std::string concatenation and std::optional.
    list(APPEND warnings -Wno-restrict -Wno-stringop-overflow -Wno-array-bounds
      -Wno-maybe-uninitialized -Wno-subobject-linkage)
  else()
    list(APPEND warnings -fsized-deallocation)  # for stepbench_own_allocation; GCC always has it
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
endfunction()

# Sends the allocations of a library that holds support/own_allocation.cpp through that file.
function(stepbench_own_allocation target)
  target_link_options(${target} PRIVATE LINKER:--wrap=_Znwm,--wrap=_ZdlPvm)
endfunction()

# Compiles a target's sources in batches, which more than halves the build time. A batch is one
# translation unit, so two files of a target cannot use the same name in an anonymous namespace.
function(stepbench_in_batches target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${STEPBENCH_BATCH_SIZE})
endfunction()

# The sources below the current folder. Adding a file needs no edit to a list.
function(stepbench_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  foreach(pattern ${ARGN})
    list(FILTER sources EXCLUDE REGEX ${pattern})
  endforeach()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# stepbench_layer(<name> [USES layers...] [LINKS libraries...] [EXCLUDE regexes...])
#
# Builds the current folder into the library. Its headers are included as stepbench/<folder>/...
# That path is a symbolic link in the build folder, which is on the include path of this layer and of
# the layers that use it.
function(stepbench_layer name)
  cmake_parse_arguments(ARG "" "" "USES;LINKS;EXCLUDE" ${ARGN})
  set(target stepbench_${name})
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  get_filename_component(parent ${root}/stepbench/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/stepbench/${folder} SYMBOLIC)

  stepbench_sources(sources ${ARG_EXCLUDE})
  add_library(${target} OBJECT ${sources})
  stepbench_compile_options(${target})
  stepbench_in_batches(${target})
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_include_directories(${target} PUBLIC ${root})
  list(TRANSFORM ARG_USES PREPEND stepbench_)
  target_link_libraries(${target} PUBLIC ${ARG_USES} PRIVATE fmt::fmt Threads::Threads ${ARG_LINKS})
  if(STEPBENCH_PCH AND name STREQUAL support)
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp)
  elseif(STEPBENCH_PCH)
    target_precompile_headers(${target} REUSE_FROM stepbench_support)
  endif()

  target_link_libraries(stepbench PRIVATE $<BUILD_INTERFACE:${target}>)
  target_include_directories(stepbench PUBLIC $<BUILD_INTERFACE:${root}>)

  # For check_includes.cmake: a layer may use those that it names, and all that they may use.
  set(allowed ${folder})
  foreach(used ${ARG_USES})
    get_target_property(inherited ${used} stepbench_allowed_folders)
    list(APPEND allowed ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_target_properties(${target} PROPERTIES stepbench_allowed_folders "${allowed}")
  list(JOIN allowed , allowed)
  set_property(GLOBAL APPEND PROPERTY stepbench_layer_rules ${folder}=${allowed})
endfunction()

# FindPython and nanobind cache one Python's include folder and module suffix, and keep them when
# Python_EXECUTABLE changes. Drop them, so that one build folder can serve several Pythons.
get_cmake_property(cached CACHE_VARIABLES)
list(FILTER cached INCLUDE REGEX "^(_Python_|NB_SUFFIX)")
list(REMOVE_ITEM cached _Python_EXECUTABLE)
foreach(variable ${cached})
  unset(${variable} CACHE)
endforeach()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind 2.4 CONFIG REQUIRED)

stepbench_sources(sources)
nanobind_add_module(stepbench_python NB_SUPPRESS_WARNINGS ${sources}
  ${PROJECT_SOURCE_DIR}/support/own_allocation.cpp)
stepbench_own_allocation(stepbench_python)
stepbench_compile_options(stepbench_python)
stepbench_in_batches(stepbench_python)
target_link_libraries(stepbench_python PRIVATE stepbench fmt::fmt)
add_dependencies(stepbench_python stepbench_rescue)
stepbench_exports(stepbench_python PyInit__core)
# An RPATH, unlike a RUNPATH, lets the interpreter's own search path apply too. A conda Python then
# loads its newer libstdc++, which the frameworks that are imported after us need.
target_link_options(stepbench_python PRIVATE LINKER:--disable-new-dtags)
if(STEPBENCH_PCH)
  target_precompile_headers(stepbench_python PRIVATE binding/binding.hpp)
endif()

# Put the module beside links to the Python sources, so that PYTHONPATH=BUILD/python imports it.
set(package ${CMAKE_CURRENT_BINARY_DIR}/stepbench)
set_target_properties(stepbench_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/stepbench stepbench/*.py*)
foreach(entry ${entries} frameworks _pytest _sides)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/stepbench/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS stepbench_python DESTINATION .)
endif()

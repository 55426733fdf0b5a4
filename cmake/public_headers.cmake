# The headers that the docs name. Only these are installed, with the headers that they include.
set(documented_headers
  stepbench.hpp
  google_benchmark.hpp
  harness/run_options.hpp
  harness/analysis/analyze.hpp
  tracers/formats/read_trace.hpp
  workloads/pipeline/pipeline.hpp
  report/html/html.hpp
  report/tensorboard/profile.hpp)

function(stepbench_install_headers)
  set(pending ${ARGN})
  set(installed "")
  while(pending)
    list(POP_FRONT pending header)
    if(header IN_LIST installed)
      continue()
    endif()
    list(APPEND installed ${header})

    set(file ${PROJECT_SOURCE_DIR}/include/stepbench/${header})
    if(NOT EXISTS ${file})
      set(file ${PROJECT_SOURCE_DIR}/${header})
    endif()
    get_filename_component(folder stepbench/${header} DIRECTORY)
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})

    # An edit may add an include, so it must make CMake run again.
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(STRINGS ${file} includes REGEX "^#include [<\"]stepbench/")
    list(TRANSFORM includes REPLACE "^#include .stepbench/([^\">]+).*" "\\1")
    list(APPEND pending ${includes})
  endwhile()
endfunction()

stepbench_install_headers(${documented_headers})

stepbench_layer(tracers USES formats LINKS ${CMAKE_DL_LIBS} protozero::protozero
  EXCLUDE /tracers/formats/ /collect/code_file_ /record/inject/)

# Optional: elfutils, which names native functions and unwinds their stacks.
find_path(libdw_include elfutils/libdwfl.h NO_CACHE)
find_library(libdw_library dw NO_CACHE)
find_library(libelf_library elf NO_CACHE)
if(libdw_include AND libdw_library AND libelf_library)
  target_sources(stepbench_tracers PRIVATE collect/code_file_libdw.cpp)
  set_source_files_properties(collect/code_file_libdw.cpp PROPERTIES COMPILE_OPTIONS -idirafter${libdw_include})
  target_link_libraries(stepbench PRIVATE ${libdw_library} ${libelf_library})
else()
  message(STATUS "stepbench: building without libdw, so hot spots name only libraries")
  target_sources(stepbench_tracers PRIVATE collect/code_file_absent.cpp)
endif()

# Optional: Intel's ITT library and NVIDIA's NVTX headers, which show spans to their tools.
set(STEPBENCH_ITT "" CACHE PATH "Folder that holds ittapi's include/ and lib/")
set(prefixes ${STEPBENCH_ITT} ${PROJECT_SOURCE_DIR}/.deps/ittapi $ENV{CONDA_PREFIX} $ENV{VTUNE_PROFILER_DIR})
find_path(itt_include ittnotify.h HINTS ${prefixes} PATH_SUFFIXES include NO_CACHE)
find_library(itt_library libittnotify.a HINTS ${prefixes} PATH_SUFFIXES lib lib64 NO_CACHE)
if(itt_include AND itt_library)
  set_property(SOURCE vendor/vendor_tools.cpp APPEND PROPERTY COMPILE_OPTIONS -DSTEPBENCH_ITT -idirafter${itt_include})
  target_link_libraries(stepbench PRIVATE ${itt_library})
  # Frameworks carry copies of their own, which must not be bound to ours.
  target_link_options(stepbench PRIVATE LINKER:--exclude-libs,libittnotify.a)
elseif(STEPBENCH_ITT)
  message(FATAL_ERROR "${STEPBENCH_ITT} does not hold ittnotify.h and libittnotify.a")
endif()
find_path(STEPBENCH_NVTX_INCLUDE nvtx3/nvToolsExt.h DOC "Folder that holds nvtx3/"
  HINTS $ENV{CUDA_HOME} $ENV{CUDA_PATH} $ENV{CONDA_PREFIX} /usr/local/cuda PATH_SUFFIXES include)
if(STEPBENCH_NVTX_INCLUDE)
  set_property(SOURCE vendor/vendor_tools.cpp APPEND PROPERTY COMPILE_OPTIONS -DSTEPBENCH_NVTX -idirafter${STEPBENCH_NVTX_INCLUDE})
endif()

# The modules that `bench record` loads into other programs. stepbench_inject needs only libc, so that
# it cannot clash with the program's own C++ library.
add_library(stepbench_inject MODULE record/inject/log_writer.cpp record/inject/itt_collector.cpp
  record/inject/nvtx_injection.cpp)
target_include_directories(stepbench_inject PRIVATE ${PROJECT_BINARY_DIR}/include/tracers)
target_compile_options(stepbench_inject PRIVATE -fvisibility=hidden -fno-exceptions)
target_link_libraries(stepbench_inject PRIVATE Threads::Threads stepbench_boost)
target_link_options(stepbench_inject PRIVATE LINKER:--as-needed LINKER:-z,nodelete)
add_library(stepbench_inject_cuda MODULE record/inject/cuda_injection.cpp)
target_link_libraries(stepbench_inject_cuda PRIVATE stepbench)
target_link_options(stepbench_inject_cuda PRIVATE LINKER:-z,nodelete)
# ITT, NVTX and CUDA look these functions up by name.
stepbench_exports(stepbench_inject __itt_* InitializeInjectionNvtx2)
stepbench_exports(stepbench_inject_cuda InitializeInjection)
foreach(module stepbench_inject stepbench_inject_cuda)
  stepbench_compile_options(${module})
  set_target_properties(${module} PROPERTIES INSTALL_RPATH $ORIGIN)
  if(STEPBENCH_INSTALL)
    install(TARGETS ${module} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endforeach()

# The script that `bench record` gives to Python programs, as a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS record/sitecustomize.py)
file(READ record/sitecustomize.py script)
file(CONFIGURE OUTPUT generated/sitecustomize.inc CONTENT "R\"script(@script@)script\"\n" @ONLY)
target_include_directories(stepbench_tracers PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

# The CUDA module: mnist_mlp on a GPU. Nothing else needs the toolkit, not even the CUPTI tracer.
option(STEPBENCH_CUDA "Build the CUDA module, if the toolkit is found" ON)
set(STEPBENCH_CUDA_ARCHITECTURES "75;80;90" CACHE STRING
  "GPU architectures to compile for. Newer GPUs run the PTX that is built for the first of them")

# Sets stepbench_nvcc to the compiler's command line, if it works with this host compiler. CMake's
# own CUDA language is not enabled: it stops the configuration where nvcc refuses the host compiler,
# and CUDA is optional.
function(stepbench_find_nvcc)
  set(command ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${CMAKE_CXX_COMPILER} -std=c++17 -O2 -Xcompiler -fPIC)
  if(NOT STEPBENCH_WORKING_NVCC STREQUAL "${command}")
    set(probe ${PROJECT_BINARY_DIR}/CMakeFiles/nvcc_probe)
    file(WRITE ${probe}.cu "__global__ void probe() {}\n")
    execute_process(COMMAND ${command} -c ${probe}.cu -o ${probe}.o
      RESULT_VARIABLE failed ERROR_VARIABLE why OUTPUT_QUIET)
    if(failed)
      message(WARNING "The CUDA module is left out, since nvcc does not work:\n${why}")
      return()
    endif()
    set(STEPBENCH_WORKING_NVCC "${command}" CACHE INTERNAL "")
  endif()
  foreach(architecture ${STEPBENCH_CUDA_ARCHITECTURES})
    list(APPEND command -gencode arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  list(GET STEPBENCH_CUDA_ARCHITECTURES 0 oldest)
  set(stepbench_nvcc ${command} -gencode arch=compute_${oldest},code=compute_${oldest} PARENT_SCOPE)
endfunction()

# Compiles a .cu file into `target`.
function(stepbench_cuda_source target source)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.cu.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
    COMMAND ${stepbench_nvcc} -I${PROJECT_BINARY_DIR}/include/workloads -I${PROJECT_SOURCE_DIR}
      -MD -MF ${object}.d -c ${source} -o ${object}
    COMMENT "Compiling the kernels of ${target}")
  target_sources(${target} PRIVATE ${object})
  target_link_libraries(${target} PRIVATE CUDA::cudart)
endfunction()

if(STEPBENCH_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(TARGET CUDA::cublas AND TARGET CUDA::cudart AND CUDAToolkit_NVCC_EXECUTABLE)
    stepbench_find_nvcc()
  endif()
endif()
if(NOT stepbench_nvcc)
  message(STATUS "stepbench: building without the CUDA module")
  return()
endif()

set(module ${PROJECT_SOURCE_DIR}/workloads/mnist/cuda/module)
add_library(stepbench_cuda MODULE ${module}/device_mlp.cpp ${module}/model.cpp)
stepbench_cuda_source(stepbench_cuda ${module}/launch.cu)
stepbench_compile_options(stepbench_cuda)
target_link_libraries(stepbench_cuda PRIVATE stepbench CUDA::cublas)
stepbench_exports(stepbench_cuda stepbench_new_cuda_model stepbench_cuda_version)
# RUNPATH, unlike RPATH, lets LD_LIBRARY_PATH choose other copies of CUDA's libraries.
target_link_options(stepbench_cuda PRIVATE LINKER:--enable-new-dtags LINKER:--no-undefined)
set_target_properties(stepbench_cuda PROPERTIES INSTALL_RPATH $ORIGIN)
add_dependencies(stepbench_bench stepbench_cuda)
if(STEPBENCH_INSTALL)
  install(TARGETS stepbench_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

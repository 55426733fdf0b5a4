# Stand-ins for NVIDIA's libraries, under NVIDIA's file names. They are for tests and never
# installed. Each lies in a folder of its own below stand_in/, so that a test can leave one out.
add_library(stand_in_device SHARED device.cpp streams.cpp)
stepbench_compile_options(stand_in_device)
target_compile_options(stand_in_device PRIVATE -O1)
target_include_directories(stand_in_device PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(stand_in_device PUBLIC stepbench)
add_custom_target(stand_ins)

function(stepbench_stand_in folder library major source)
  set(target stand_in_${library})
  add_library(${target} SHARED ${source})
  stepbench_compile_options(${target})
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE stand_in_device)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${library} SOVERSION ${major}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand_in/${folder})
  add_dependencies(stand_ins ${target})
endfunction()

stepbench_stand_in(driver cuda 1 driver.cpp)
stepbench_stand_in(cupti cupti 13 cupti.cpp)
stepbench_stand_in(nvml nvidia-ml 1 nvml.cpp)

if(TARGET stepbench_cuda)
  stepbench_stand_in(runtime cudart ${CUDAToolkit_VERSION_MAJOR} runtime.cpp)
  stepbench_stand_in(blas cublas ${CUDAToolkit_VERSION_MAJOR} blas.cpp)
  foreach(target stand_in_cudart stand_in_cublas)
    target_include_directories(${target} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    target_compile_options(${target} PRIVATE -O1)
    # NVIDIA's symbols carry their library's soname as a version.
    target_link_options(${target} PRIVATE LINKER:--default-symver)
  endforeach()
endif()

add_executable(cuda_user_bench cuda_user_bench.cpp)
stepbench_compile_options(cuda_user_bench)
target_compile_options(cuda_user_bench PRIVATE -O0)
target_link_libraries(cuda_user_bench PRIVATE stand_in_device ${CMAKE_DL_LIBS})

add_executable(cuda_user_program cuda_user_program.cpp)
stepbench_compile_options(cuda_user_program)
target_link_libraries(cuda_user_program PRIVATE stand_in_device stand_in_cuda)

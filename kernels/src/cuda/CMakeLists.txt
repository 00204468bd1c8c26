# host/ is plain C++ and always built. Only the module needs the toolkit.
target_sources(
  kinplace_kernels
  PRIVATE host/blas_products.cpp
          host/chunks.cpp
          host/cuts.cpp
          host/gpu_backend.cpp
          host/gpu_lu.cpp
          host/grouped.cpp
          host/loader.cpp
          host/multiplication.cpp
          host/packing.cpp
          host/products.cpp
          host/reduction.cpp
          host/self_check.cpp
          host/stream.cpp
          host/workspace.cpp)
target_link_libraries(kinplace_kernels PRIVATE TBB::tbb ${CMAKE_DL_LIBS})
# These touch no values, and build in a third of the time.
set_property(SOURCE host/reduction.cpp host/self_check.cpp TARGET_DIRECTORY kinplace_kernels
             PROPERTY COMPILE_OPTIONS -O1)
# It alone differs between builds with and without the module.
set_property(SOURCE host/loader.cpp TARGET_DIRECTORY kinplace_kernels
             PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

if(NOT KINPLACE_HAS_CUDA)
  return()
endif()

add_library(kinplace_cuda MODULE module/cuda_gpu.cpp module/start_kernel.cu)
target_include_directories(kinplace_cuda PRIVATE .. ../../include)
target_link_libraries(kinplace_cuda PRIVATE CUDA::cudart_static CUDA::cublas)
# The version in the name keeps a program from loading another release's module.
set_target_properties(
  kinplace_cuda
  PROPERTIES OUTPUT_NAME kinplace_cuda-${PROJECT_VERSION}
             CXX_VISIBILITY_PRESET hidden
             CUDA_VISIBILITY_PRESET hidden
             INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(kinplace_kernels kinplace_cuda)

# CMake puts a link directory on a program's run path, which is where the module is looked for.
target_link_directories(kinplace_kernels INTERFACE $<BUILD_INTERFACE:${CMAKE_LIBRARY_OUTPUT_DIRECTORY}>)
set(module_places KINPLACE_CUDA_MODULE="$<TARGET_FILE_NAME:kinplace_cuda>"
                  KINPLACE_LIBRARY_DIR="${CMAKE_INSTALL_LIBDIR}")
set_property(SOURCE host/loader.cpp TARGET_DIRECTORY kinplace_kernels
             PROPERTY COMPILE_DEFINITIONS ${module_places})

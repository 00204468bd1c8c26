find_package(hwy REQUIRED)
find_package(OpenBLAS REQUIRED MODULE)

add_library(kinplace_kernels STATIC)
add_library(kinplace::kernels ALIAS kinplace_kernels)
target_compile_features(kinplace_kernels PUBLIC cxx_std_20)
target_include_directories(kinplace_kernels PUBLIC include PRIVATE interface src)
target_link_libraries(kinplace_kernels PRIVATE hwy::hwy OpenBLAS::OpenBLAS TBB::tbb ${CMAKE_DL_LIBS})
# SSE has no fused multiply-add to gain from, and SVE's vectors have no size to block by.
target_compile_definitions(
  kinplace_kernels
  PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
# Every AArch64 core has NEON, so there is nothing to choose at run time. The second name keeps
# Highway from adding target attributes, which g++ omits from implicit constructors and then rejects.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_compile_definitions(kinplace_kernels PRIVATE HWY_COMPILE_ONLY_STATIC TOOLCHAIN_MISS_SYS_AUXV_H)
endif()

# A folder may include only those before it.
kinplace_add_folders(kinplace_kernels cpu src/exact src/api src/reference)
kinplace_add_folders(kinplace_kernels subtrees src/subtrees)
kinplace_add_folders(kinplace_kernels cpu src/cpu/common src/cpu/fold src/cpu/gemm src/cpu/rows src/cpu)
if(KINPLACE_HAS_CUDA)
  kinplace_add_folders(kinplace_kernels gpu src/cuda src/cuda/device src/cuda/host)
  set_property(DIRECTORY APPEND PROPERTY KINPLACE_FOLDERS src/cuda/module)
else()
  kinplace_add_folders(kinplace_kernels absent src/cuda/absent)
endif()
kinplace_check_includes(kinplace_kernels src)

# Highway includes each of these in itself, once for every instruction set, except the loader, which has
# definitions of its own.
set_property(SOURCE src/cpu/fold/simd_tallies.cpp src/cpu/gemm/simd_gemm.cpp src/cpu/plain_simd.cpp
                    src/cpu/rows/simd_links.cpp src/cpu/rows/simd_reduce.cpp src/cpu/simd_elements.cpp
                    src/cpu/simd_sparse.cpp src/cuda/host/loader.cpp
             PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
# These touch no values, and build in a third of the time.
set_property(SOURCE src/cuda/host/reduction.cpp src/cuda/host/self_check.cpp PROPERTY COMPILE_OPTIONS -O1)

if(NOT KINPLACE_HAS_CUDA)
  return()
endif()

add_library(kinplace_cuda MODULE src/cuda/module/cuda_gpu.cpp src/cuda/module/start_kernel.cu)
target_include_directories(kinplace_cuda PRIVATE include interface src)
target_link_libraries(kinplace_cuda PRIVATE CUDA::cudart CUDA::cublas)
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
set_property(SOURCE src/cuda/host/loader.cpp PROPERTY COMPILE_DEFINITIONS ${module_places})

add_library(
  kinplace_kernels STATIC
  src/api/checks.cpp
  src/api/device.cpp
  src/api/gemm.cpp
  src/api/gpu_buffers.cpp
  src/api/key_pattern.cpp
  src/api/memory.cpp
  src/api/overlap.cpp
  src/api/reduce.cpp
  src/api/reduce_segments.cpp
  src/exact/partials.cpp
  src/reference/reference_backend.cpp)
add_library(kinplace::kernels ALIAS kinplace_kernels)
target_compile_features(kinplace_kernels PUBLIC cxx_std_20)
target_include_directories(kinplace_kernels PUBLIC include PRIVATE src)

# The headers under src/, for the runtime and the tests. They are no part of the public API.
add_library(kinplace_kernels_internals INTERFACE)
target_include_directories(kinplace_kernels_internals INTERFACE src)
target_link_libraries(kinplace_kernels_internals INTERFACE kinplace::kernels)

add_subdirectory(src/cpu)
add_subdirectory(src/cuda)
kinplace_compile_by_folder(kinplace_kernels)

if(NOT KINPLACE_HAS_CUDA OR NOT TARGET kinplace::runtime)
  return()
endif()

# Only scripts/gpu-check needs it, and CUB is slow to compile.
add_executable(gpu-benchmark EXCLUDE_FROM_ALL cub_sum.cu fields.cpp from_host.cpp main.cpp
                                              on_card.cpp peers.cpp)
target_link_libraries(gpu-benchmark PRIVATE kinplace::runtime CUDA::cudart CUDA::cublas)
set_target_properties(gpu-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                               ${PROJECT_BINARY_DIR}/benchmarks)

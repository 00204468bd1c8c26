add_executable(gpu-benchmark gpu_benchmark.cpp)
target_link_libraries(gpu-benchmark PRIVATE kinplace::kernels)
set_target_properties(gpu-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                               ${PROJECT_BINARY_DIR}/benchmarks)

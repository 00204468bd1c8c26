target_sources(kinplace_kernels PRIVATE without_cuda.cpp)

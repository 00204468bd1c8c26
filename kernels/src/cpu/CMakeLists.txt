find_package(hwy REQUIRED)
find_package(OpenBLAS REQUIRED MODULE)

set(sources column_combiner.cpp cpu_backend.cpp row_stream.cpp simd_gemm.cpp simd_reduce.cpp
            tasks.cpp vendor_gemm.cpp)
target_sources(kinplace_kernels PRIVATE ${sources})
target_link_libraries(kinplace_kernels PRIVATE hwy::hwy OpenBLAS::OpenBLAS TBB::tbb)

# SSE has no fused multiply-add to gain from, and SVE's vectors have no size to block by.
target_compile_definitions(
  kinplace_kernels
  PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

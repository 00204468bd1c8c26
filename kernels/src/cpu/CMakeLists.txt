find_package(hwy REQUIRED)
find_package(OpenBLAS REQUIRED MODULE)

target_sources(
  kinplace_kernels
  PRIVATE cpu_backend.cpp
          cpu_lu.cpp
          fold/exact_sums.cpp
          fold/fold.cpp
          fold/integer_tallies.cpp
          fold/simd_tallies.cpp
          gemm/blocked_gemm.cpp
          gemm/grouped_gemm.cpp
          gemm/simd_gemm.cpp
          gemm/small_gemm.cpp
          gemm/vendor_gemm.cpp
          plain_simd.cpp
          rows/column_combiner.cpp
          rows/row_kernels.cpp
          rows/row_stream.cpp
          rows/simd_reduce.cpp
          tasks.cpp
          workers.cpp)
target_link_libraries(kinplace_kernels PRIVATE hwy::hwy OpenBLAS::OpenBLAS TBB::tbb)
# Highway includes each of these in itself, once for every instruction set.
set_property(SOURCE fold/simd_tallies.cpp gemm/simd_gemm.cpp plain_simd.cpp rows/simd_reduce.cpp
             TARGET_DIRECTORY kinplace_kernels PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

# SSE has no fused multiply-add to gain from, and SVE's vectors have no size to block by.
target_compile_definitions(
  kinplace_kernels
  PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

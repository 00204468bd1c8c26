// Stand-ins for the cuBLAS declarations that we use. Their arguments go unchanged to the host's
// BLAS, whose conventions cuBLAS follows.
#pragma once

#include <algorithm>
#include <type_traits>

#include <cblas.h>

// NOLINTBEGIN(readability-identifier-naming): cuBLAS's names
#define CUBLAS_VERSION 130000
using cublasHandle_t = void*;
enum cublasStatus_t { CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_INVALID_VALUE };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T };
enum cublasSideMode_t { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER };
enum cublasDiagType_t { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT };

template <class T>
cublasStatus_t host_gemm(cublasHandle_t /*handle*/, cublasOperation_t transa,
                         cublasOperation_t transb, int m, int n, int k, const T* alpha, const T* a,
                         int lda, const T* b, int ldb, const T* beta, T* c, int ldc) {
  // Invalid arguments are caught here, because the host's BLAS would only print a message.
  if (std::min({m, n, k}) < 1 || lda < (transa == CUBLAS_OP_N ? m : k) ||
      ldb < (transb == CUBLAS_OP_N ? k : n) || ldc < m) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const auto of_a = transa == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
  const auto of_b = transb == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
  if constexpr (std::is_same_v<T, float>) {
    cblas_sgemm(CblasColMajor, of_a, of_b, m, n, k, *alpha, a, lda, b, ldb, *beta, c, ldc);
  } else {
    cblas_dgemm(CblasColMajor, of_a, of_b, m, n, k, *alpha, a, lda, b, ldb, *beta, c, ldc);
  }
  return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t host_grouped_gemm(cublasHandle_t handle, const cublasOperation_t* transa,
                                 const cublasOperation_t* transb, const int* m, const int* n,
                                 const int* k, const T* alpha, const T* const* a, const int* lda,
                                 const T* const* b, const int* ldb, const T* beta, T* const* c,
                                 const int* ldc, int group_count, const int* group_size) {
  for (int g = 0, at = 0; g < group_count; ++g) {
    for (const int end = at + group_size[g]; at < end; ++at) {
      if (host_gemm(handle, transa[g], transb[g], m[g], n[g], k[g], alpha + g, a[at], lda[g], b[at],
                    ldb[g], beta + g, c[at], ldc[g]) != CUBLAS_STATUS_SUCCESS) {
        return CUBLAS_STATUS_INVALID_VALUE;
      }
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t cublasDtrsm(cublasHandle_t /*handle*/, cublasSideMode_t side,
                                  cublasFillMode_t uplo, cublasOperation_t trans,
                                  cublasDiagType_t diag, int m, int n, const double* alpha,
                                  const double* a, int lda, double* b, int ldb) {
  if (std::min(m, n) < 1 || lda < (side == CUBLAS_SIDE_LEFT ? m : n) || ldb < m) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  cblas_dtrsm(CblasColMajor, side == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight,
              uplo == CUBLAS_FILL_MODE_LOWER ? CblasLower : CblasUpper,
              trans == CUBLAS_OP_N ? CblasNoTrans : CblasTrans,
              diag == CUBLAS_DIAG_UNIT ? CblasUnit : CblasNonUnit, m, n, *alpha, a, lda, b, ldb);
  return CUBLAS_STATUS_SUCCESS;
}

inline constexpr auto cublasSgemm = host_gemm<float>;
inline constexpr auto cublasDgemm = host_gemm<double>;
inline constexpr auto cublasSgemmGroupedBatched = host_grouped_gemm<float>;
inline constexpr auto cublasDgemmGroupedBatched = host_grouped_gemm<double>;
// NOLINTEND(readability-identifier-naming)

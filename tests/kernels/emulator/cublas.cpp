// cuBLAS's products and solves. Their operands are checked as a kernel's accesses are, and their
// arguments go unchanged to OpenBLAS.
#include <algorithm>
#include <cstring>
#include <deque>

#include <cblas.h>
#include <cublas_v2.h>

#include "kernels/emulator/memory.hpp"
#include "kernels/emulator/streams.hpp"

struct cublasContext {  // NOLINT(readability-identifier-naming): the name is NVIDIA's.
  cudaStream_t stream = nullptr;
};

namespace kinplace::emulator {
namespace {

bool has_shut_down = false;

/// Checks a column-major matrix, or only its part below the diagonal, and returns its contents.
template <class T>
T* reach_matrix(const T* matrix, int rows, int cols, int leading, Use use, bool is_lower = false) {
  require(rows > 0 && cols > 0 && leading >= rows, "cuBLAS is given invalid sizes");
  const auto first = address_of(static_cast<const void*>(matrix));
  require(first % sizeof(T) == 0, "an access is misaligned");
  Region& region = memory().at(first);
  T* contents = nullptr;
  for (std::int64_t col = 0; col < cols - (is_lower ? 1 : 0); ++col) {
    const std::int64_t top = is_lower ? col + 1 : 0;
    const std::int64_t offset = col * leading + top;
    std::byte* column = region.reach(first + offset * sizeof(T), (rows - top) * sizeof(T), use);
    contents = reinterpret_cast<T*>(column) - offset;
  }
  return contents;
}

CBLAS_TRANSPOSE transposition(cublasOperation_t operation) {
  return operation == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
}

template <class T>
struct Gemm {
  void operator()(const T* a, const T* b, T* c) const {
    const auto input = [](const T* x, cublasOperation_t op, int rows, int cols, int leading) {
      return op == CUBLAS_OP_N ? reach_matrix(x, rows, cols, leading, Use::read)
                               : reach_matrix(x, cols, rows, leading, Use::read);
    };
    a = input(a, op_a, m, k, lda);
    b = input(b, op_b, k, n, ldb);
    if (beta != 0) {
      reach_matrix(c, m, n, ldc, Use::read);
    }
    const auto gemm =
        std::get<int{std::is_same_v<T, double>}>(std::pair(&cblas_sgemm, &cblas_dgemm));
    gemm(CblasColMajor, transposition(op_a), transposition(op_b), m, n, k, alpha, a, lda, b, ldb,
         beta, reach_matrix(c, m, n, ldc, Use::write), ldc);
  }

  cublasOperation_t op_a, op_b;
  int m, n, k, lda, ldb, ldc;
  T alpha, beta;
};

cublasStatus_t queue(cublasHandle_t handle, const std::function<void()>& work) {
  serve([&] {
    ++counts.blas_calls;
    streams().add(handle->stream, work);
  });
  return CUBLAS_STATUS_SUCCESS;
}

/// Reads entry i of a list of matrices on the card.
template <class T>
T* listed(T* const* list, std::size_t i) {
  T* matrix = *reach_matrix(list + i, 1, 1, 1, Use::read);
  require(address_of(matrix) % 16 == 0, "a matrix in a batch is not aligned to 16 bytes");
  return matrix;
}

template <class T>
cublasStatus_t queue_batch(cublasHandle_t handle, const std::vector<Gemm<T>>& products,
                           const T* const* a, const T* const* b, T* const* c) {
  return queue(handle, [=] {
    for (std::size_t i = 0; i < products.size(); ++i) {
      card_clock.start_block();  // the products of a batch may run at the same time
      products[i](listed(a, i), listed(b, i), listed(c, i));
    }
  });
}

}  // namespace

// NOLINTBEGIN(readability-*,bugprone-macro-parentheses): these names are NVIDIA's.
extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  [[maybe_unused]] static const int once = std::atexit([] { has_shut_down = true; });
  static auto& all = *new std::deque<cublasContext>;
  serve([&] { *handle = &all.emplace_back(); });
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t) {
  serve([] { require(!has_shut_down, "cublasDestroy is called after cuBLAS has shut down"); });
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t mode) {
  return mode == CUBLAS_DEFAULT_MATH ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

const char* cublasGetStatusString(cublasStatus_t) {
  return "the emulated card does not support it";
}

#define KINPLACE_PRODUCTS(T, single, batched, grouped)                                             \
  cublasStatus_t single(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,     \
                        int m, int n, int k, const T* alpha, const T* a, int lda, const T* b,      \
                        int ldb, const T* beta, T* c, int ldc) {                                   \
    const Gemm<T> gemm{op_a, op_b, m, n, k, lda, ldb, ldc, *alpha, *beta};                         \
    return queue(handle, [=] { gemm(a, b, c); });                                                  \
  }                                                                                                \
  cublasStatus_t batched(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,    \
                         int m, int n, int k, const T* alpha, const T* const* a, int lda,          \
                         const T* const* b, int ldb, const T* beta, T* const* c, int ldc,          \
                         int count) {                                                              \
    const Gemm<T> gemm{op_a, op_b, m, n, k, lda, ldb, ldc, *alpha, *beta};                         \
    return queue_batch(handle, std::vector(count, gemm), a, b, c);                                 \
  }                                                                                                \
  cublasStatus_t grouped(cublasHandle_t handle, const cublasOperation_t* op_a,                     \
                         const cublasOperation_t* op_b, const int* m, const int* n, const int* k,  \
                         const T* alpha, const T* const* a, const int* lda, const T* const* b,     \
                         const int* ldb, const T* beta, T* const* c, const int* ldc, int groups,   \
                         const int* sizes) {                                                       \
    std::vector<Gemm<T>> all;                                                                      \
    for (int g = 0; g < groups; ++g) {                                                             \
      all.insert(all.end(), sizes[g],                                                              \
                 {op_a[g], op_b[g], m[g], n[g], k[g], lda[g], ldb[g], ldc[g], alpha[g], beta[g]}); \
    }                                                                                              \
    return queue_batch(handle, all, a, b, c);                                                      \
  }

KINPLACE_PRODUCTS(float, cublasSgemm, cublasSgemmBatched, cublasSgemmGroupedBatched)
KINPLACE_PRODUCTS(double, cublasDgemm, cublasDgemmBatched, cublasDgemmGroupedBatched)

cublasStatus_t cublasDtrsm(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill,
                           cublasOperation_t operation, cublasDiagType_t diagonal, int m, int n,
                           const double* alpha, const double* a, int lda, double* b, int ldb) {
  if (fill != CUBLAS_FILL_MODE_LOWER || diagonal != CUBLAS_DIAG_UNIT) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  return queue(handle, [=, factor = *alpha] {
    const int order = side == CUBLAS_SIDE_LEFT ? m : n;
    const double* lower = reach_matrix(a, order, order, lda, Use::read, true);
    reach_matrix(b, m, n, ldb, Use::read);
    cblas_dtrsm(CblasColMajor, side == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight, CblasLower,
                transposition(operation), CblasUnit, m, n, factor, order == 1 ? &factor : lower,
                lda, reach_matrix(b, m, n, ldb, Use::write), ldb);
  });
}

}  // extern "C"
// NOLINTEND(readability-*,bugprone-macro-parentheses)

}  // namespace kinplace::emulator

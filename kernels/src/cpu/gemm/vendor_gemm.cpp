#include "cpu/gemm/vendor_gemm.hpp"

#include <algorithm>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include <cblas.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include "kernels/plain_simd.hpp"

namespace kinplace::detail {
namespace {

struct Layout {
  bool by_rows;
  blasint leading_dimension;
};

template <class T>
std::optional<Layout> blas_layout(MatrixView<const T> view) {
  for (const bool by_rows : {true, false}) {
    // The stride of a single row is arbitrary, but BLAS insists that it covers the row.
    const Index leading = view.rows() == 1 ? view.cols() : view.row_stride();
    if ((view.col_stride() == 1 || view.cols() == 1) && leading >= view.cols() &&
        std::in_range<blasint>(std::max(leading, view.rows()))) {
      return Layout{by_rows, static_cast<blasint>(leading)};
    }
    view = transposed(view);
  }
  return std::nullopt;
}

template <class T>
auto blas_gemm() {
  if constexpr (std::is_same_v<T, float>) {
    return cblas_sgemm;
  } else {
    return cblas_dgemm;
  }
}

/// Throws std::bad_alloc if OpenBLAS could not map its per-thread buffer, as it retries for ever.
void require_room_for_buffer() {
  constexpr std::size_t size = std::size_t{129} << 20;
  thread_local bool has_room = false;
  if (has_room) {
    return;
  }
  void* const trial =
      ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (trial == MAP_FAILED) {
    throw std::bad_alloc();
  }
  ::munmap(trial, size);
  has_room = true;
}

struct ThreadCountSetting {
  int (*get)() = openblas_get_num_threads;
  void (*set)(int) = openblas_set_num_threads;
};

/// The OpenMP build of OpenBLAS follows the OpenMP setting of whichever thread calls it, and its
/// own functions would neither reach other threads nor restore that setting.
ThreadCountSetting find_thread_count_setting() {
  void* const get = ::dlsym(RTLD_DEFAULT, "omp_get_max_threads");
  void* const set = ::dlsym(RTLD_DEFAULT, "omp_set_num_threads");
  if (openblas_get_parallel() != OPENBLAS_OPENMP || get == nullptr || set == nullptr) {
    return {};
  }
  return {reinterpret_cast<int (*)()>(get), reinterpret_cast<void (*)(int)>(set)};
}

const ThreadCountSetting& blas_thread_count() {
  static const ThreadCountSetting setting = find_thread_count_setting();
  return setting;
}

}  // namespace

template <class T>
bool vendor_gemm(const Product<T>& product) {
  const auto a = blas_layout(product.a);
  const auto b = blas_layout(product.b);
  const auto c = blas_layout<T>(product.c);
  if (!a || !b || !c || std::min({product.c.rows(), product.c.cols(), product.a.cols()}) == 0) {
    return false;
  }
  require_room_for_buffer();
  const SerialBlas serial;
  const auto turn = [&](Layout in) { return in.by_rows == c->by_rows ? CblasNoTrans : CblasTrans; };
  blas_gemm<T>()(c->by_rows ? CblasRowMajor : CblasColMajor, turn(*a), turn(*b),
                 static_cast<blasint>(product.c.rows()), static_cast<blasint>(product.c.cols()),
                 static_cast<blasint>(product.a.cols()), product.alpha, product.a.data(),
                 a->leading_dimension, product.b.data(), b->leading_dimension, product.beta,
                 product.c.data(), c->leading_dimension);
  return true;
}

template bool vendor_gemm(const Product<float>& product);
template bool vendor_gemm(const Product<double>& product);

std::string describe_blas() {
  const std::string settings = openblas_get_config();
  const std::size_t version_end = settings.find(' ', settings.find(' ') + 1);
  return settings.substr(0, version_end) + " for " + openblas_get_corename();
}

SerialBlas::SerialBlas() : threads_before_(blas_thread_count().get()) {
  if (threads_before_ != 1) {
    blas_thread_count().set(1);
  }
}

SerialBlas::~SerialBlas() {
  // A guard nested in another saw 1 thread, and must not undo the outer guard's restore.
  if (threads_before_ != 1) {
    blas_thread_count().set(threads_before_);
  }
}

}  // namespace kinplace::detail

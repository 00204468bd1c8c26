// Shares products among threads, and gives each to the kernel that suits its shape.
#include "cpu/gemm/grouped_gemm.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "cpu/gemm/blocked_gemm.hpp"
#include "cpu/gemm/small_gemm.hpp"
#include "cpu/gemm/vendor_gemm.hpp"

namespace kinplace::detail {
namespace {

constexpr double least_task_cost = 1 << 19;
constexpr int gemm_tasks_per_thread = 8;

/// Returns whether the right-hand matrix must be cut into blocks to stay in the cache.
template <class T>
bool is_large(MatrixView<const T> b) {
  constexpr Index most_small = 16384;
  return b.rows() * b.cols() > most_small;
}

/// Returns the cost in multiply-adds, with allowances for reading and writing the operands.
template <class T>
double cost(const Product<T>& product) {
  constexpr double allowance = 8;
  return (static_cast<double>(product.c.rows()) + allowance) *
         (static_cast<double>(product.c.cols()) + allowance) *
         (static_cast<double>(product.a.cols()) + allowance);
}

/// Returns whether the transposed product, which has the same bits, has better rows to vectorise.
template <class T>
bool is_better_transposed(const Product<T>& product, Index lanes) {
  const MatrixView<T>& c = product.c;
  if (c.cols() < lanes && c.rows() >= lanes) {
    return product.a.col_stride() != 1;
  }
  return c.col_stride() != 1 && c.row_stride() == 1 && c.rows() >= lanes;
}

template <class T>
Product<T> transposed(const Product<T>& product) {
  return {transposed(product.b), transposed(product.a), transposed(product.c), product.alpha,
          product.beta};
}

/// Returns one of `count` pieces of the product, splitting the longer side of `c`.
template <class T>
Product<T> piece_of(Product<T> product, Index piece, Index count) {
  const bool turned = product.c.cols() > product.c.rows();
  product = turned ? transposed(product) : product;
  const Index height = divide_up(product.c.rows(), count);
  const Index top = std::min(piece * height, product.c.rows());
  const Index rows = std::min(height, product.c.rows() - top);
  product.a = product.a.block(top, 0, rows, product.a.cols());
  product.c = product.c.block(top, 0, rows, product.c.cols());
  return turned ? transposed(product) : product;
}

/// Runs one thread's products, each on the kernel that suits it.
template <class T>
class Multiplier {
 public:
  Multiplier(const SimdGemm<T>& simd, GemmMode mode) : simd_(simd), mode_(mode), small_(simd) {}

  void add(const Product<T>& product) {
    if (product.c.rows() == 0 || product.c.cols() == 0) {
      return;
    }
    if (mode_ == GemmMode::vendor && vendor_gemm(product)) {
      // This pass only replaces the vendor's NaNs by the canonical one.
      const bool by_rows = product.c.col_stride() == 1 || product.c.cols() == 1;
      const MatrixView<T> c = by_rows ? product.c : transposed(product.c);
      simd_.finish(c.data(), c.row_stride(), c, 1, 0);
    } else if (is_better_transposed(product, simd_.lanes)) {
      add_reproducible(transposed(product));
    } else {
      add_reproducible(product);
    }
  }

  void flush() { small_.flush(); }

 private:
  void add_reproducible(const Product<T>& product) {
    if (!is_large(product.b)) {
      small_.add(product);
      return;
    }
    if (!blocked_) {
      blocked_.emplace(simd_, Workers());
    }
    blocked_->multiply(product);
  }

  const SimdGemm<T>& simd_;
  GemmMode mode_;
  SmallGemm<T> small_;
  std::optional<BlockedGemm<T>> blocked_;
};

/// A thread's unit of work: consecutive whole products, or a piece of one.
struct GemmTask {
  Index first = 0;
  Index end = 0;
  Index piece = 0;
  Index pieces = 1;
};

template <class T>
struct Schedule {
  std::vector<GemmTask> tasks;
  /// The products that are so large that all threads work on each together.
  std::vector<Product<T>> joint;
};

template <class T>
Schedule<T> make_schedule(std::span<const Product<T>> products, Index threads, Index lanes,
                          GemmMode mode) {
  double total = 0;
  for (const Product<T>& product : products) {
    total += cost(product);
  }
  const double grain =
      std::max(least_task_cost, total / static_cast<double>(gemm_tasks_per_thread * threads));
  Schedule<T> schedule;
  double filled = grain;  // the cost of the last task so far
  for (Index i = 0; i < std::ssize(products); ++i) {
    if (const double own = cost(products[i]);
        own <= 2 * grain || products[i].c.rows() * products[i].c.cols() == 0) {
      if (filled >= grain) {
        schedule.tasks.push_back({.first = i});
        filled = 0;
      }
      schedule.tasks.back().end = i + 1;
      filled += own;
      continue;
    }
    filled = grain;
    const Product<T> product =
        is_better_transposed(products[i], lanes) ? transposed(products[i]) : products[i];
    if (mode == GemmMode::reproducible && is_large(product.b)) {
      schedule.joint.push_back(product);
      continue;
    }
    const Index pieces =
        mode == GemmMode::vendor ? threads : static_cast<Index>(cost(product) / grain);
    for (Index piece = 0; piece < pieces; ++piece) {
      schedule.tasks.push_back({i, i + 1, piece, pieces});
    }
  }
  return schedule;
}

}  // namespace

template <class T>
void grouped_gemm(const Workers& workers, const SimdGemm<T>& simd,
                  std::span<const Product<T>> products, GemmMode mode) {
  std::optional<SerialBlas> serial_blas;
  if (mode == GemmMode::vendor) {
    serial_blas.emplace();
  }
  const Schedule<T> schedule = workers.count() == 1
                                   ? Schedule<T>{{{.end = std::ssize(products)}}, {}}
                                   : make_schedule(products, workers.count(), simd.lanes, mode);
  if (!schedule.joint.empty()) {
    BlockedGemm<T> blocked(simd, workers);
    for (const Product<T>& product : schedule.joint) {
      blocked.multiply(product);
    }
  }
  workers.share(std::ssize(schedule.tasks), [&](int /*thread*/, WorkQueue& queue) {
    Multiplier<T> multiplier(simd, mode);
    while (const auto item = queue.take()) {
      const auto [first, end, piece, pieces] = schedule.tasks[*item];
      if (pieces > 1) {
        multiplier.add(piece_of(products[first], piece, pieces));
        continue;
      }
      for (const Product<T>& product : products.subspan(first, end - first)) {
        multiplier.add(product);
      }
    }
    multiplier.flush();
  });
}

template void grouped_gemm(const Workers&, const SimdGemm<float>&, std::span<const Product<float>>,
                           GemmMode);
template void grouped_gemm(const Workers&, const SimdGemm<double>&,
                           std::span<const Product<double>>, GemmMode);

}  // namespace kinplace::detail

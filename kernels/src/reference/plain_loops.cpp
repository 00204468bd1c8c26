// The definition of folds and products, and what a back end gets that has nothing faster.
#include <cmath>

#include "backend.hpp"
#include "exact/accumulators.hpp"
#include "exact/scaling.hpp"

namespace kinplace::detail {
namespace {

/// Calls visit(row, col, index) for each element that goes into one result.
template <class T, class Visit>
void for_each_element(const Fold<T>& job, Index segment, Index result_col, Visit visit) {
  const Index cols = job.whole ? job.x.cols() : 1;
  for (Index at = job.segments.offsets[segment]; at < job.segments.offsets[segment + 1]; ++at) {
    const Index row = job.segments.row(at);
    for (Index col = 0; col < cols; ++col) {
      visit(row, result_col + col, row * cols + col);
    }
  }
}

template <class T>
void add_up(const Fold<T>& job, Index segment, Index result_col) {
  ExactSum<T, true> sum;
  for_each_element(job, segment, result_col, [&](Index row, Index col, Index /*index*/) {
    sum.add_product(job.x(row, col), job.op == FoldOp::dot ? job.y(row, col) : 1);
  });
  if (!sum.fits()) {
    throw_overflow(segment, result_col);
  }
  job.out(segment, result_col) = sum.value();
}

template <class T>
void find_extreme(const Fold<T>& job, Index segment, Index result_col) {
  Extreme<T> extreme(job.op == FoldOp::min || job.op == FoldOp::argmin);
  for_each_element(job, segment, result_col,
                   [&](Index row, Index col, Index index) { extreme.add(job.x(row, col), index); });
  if (job.op == FoldOp::min || job.op == FoldOp::max) {
    job.out(segment, result_col) = extreme.value();
  } else {
    job.indices(segment, result_col) = extreme.index();
  }
}

template <class T>
void plain_fold(const Fold<T>& job) {
  for (Index segment = 0; segment < job.segments.count(); ++segment) {
    for (Index col = 0; col < (job.whole ? 1 : job.x.cols()); ++col) {
      if (job.op == FoldOp::sum || job.op == FoldOp::dot) {
        add_up(job, segment, col);
      } else {
        find_extreme(job, segment, col);
      }
    }
  }
}

template <class T>
void plain_gemm(std::span<const Product<T>> products) {
  for (const auto& [a, b, c, alpha, beta] : products) {
    for (Index row = 0; row < c.rows(); ++row) {
      for (Index col = 0; col < c.cols(); ++col) {
        T chain = 0;
        for (Index k = 0; k < a.cols(); ++k) {
          chain = std::fma(a(row, k), b(k, col), chain);
        }
        c(row, col) = scaled(alpha, chain, beta, c(row, col));
      }
    }
  }
}

}  // namespace

void Backend::fold(const Fold<float>& job) {
  plain_fold(job);
}

void Backend::fold(const Fold<double>& job) {
  plain_fold(job);
}

void Backend::fold(const Fold<std::int64_t>& job) {
  plain_fold(job);
}

void Backend::gemm(std::span<const Product<float>> products, GemmMode /*mode*/) {
  plain_gemm(products);
}

void Backend::gemm(std::span<const Product<double>> products, GemmMode /*mode*/) {
  plain_gemm(products);
}

}  // namespace kinplace::detail

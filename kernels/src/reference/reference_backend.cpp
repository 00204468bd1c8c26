#include "reference/reference_backend.hpp"

#include <cmath>
#include <memory>

#include "exact/accumulators.hpp"
#include "exact/combination.hpp"
#include "exact/scaling.hpp"
#include "kernels/backend.hpp"
#include "reference/reference_lu.hpp"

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

double element(const SegmentRows& rows, Index segment, Index position, Index col) {
  const Index row = rows.segments.row(position);
  if (!rows.times) {
    return rows.x(row, col);
  }
  const MatrixView<const double> factor = (*rows.times)[segment];
  double product = 0.0;
  for (Index k = 0; k < factor.rows(); ++k) {
    product = std::fma(rows.x(row, k), factor(k, col), product);
  }
  return canonical(product);
}

class ReferenceBackend final : public Backend {
 public:
  [[nodiscard]] DeviceKind kind() const override { return DeviceKind::cpu; }
  [[nodiscard]] std::string description() const override { return "reference"; }

  void multiply(const SegmentRows& rows, MatrixView<double> out) override {
    const auto offsets = rows.segments.offsets;
    for (Index segment = 0; segment < rows.segments.count(); ++segment) {
      for (Index position = offsets[segment]; position < offsets[segment + 1]; ++position) {
        for (Index col = 0; col < rows.width(); ++col) {
          out(position, col) = element(rows, segment, position, col);
        }
      }
    }
  }

  Unrounded reduce(const SegmentRows& rows, Op op, const Targets& targets) override {
    const auto offsets = rows.segments.offsets;
    Unrounded result{.partials = {op, targets.partial_count, rows.width()},
                     .total = {op, targets.with_total ? 1 : 0, rows.width()}};
    for (Index col = 0; col < rows.width(); ++col) {
      Combination total(op);
      for (Index segment = 0; segment < rows.segments.count(); ++segment) {
        Combination combination(op);
        for (Index position = offsets[segment]; position < offsets[segment + 1]; ++position) {
          const double value = element(rows, segment, position, col);
          combination.add(value);
          total.add(value);
        }
        if (const Index target = targets[segment]; target >= 0) {
          targets.out(target, col) = combination.rounded();
        } else {
          combination.store(result.partials, ~target, col);
        }
      }
      if (targets.with_total) {
        total.store(result.total, 0, col);
      }
    }
    return result;
  }

  void fold(const Fold<float>& job) override { plain_fold(job); }
  void fold(const Fold<double>& job) override { plain_fold(job); }
  void fold(const Fold<std::int64_t>& job) override { plain_fold(job); }

  void gemm(std::span<const Product<float>> all, GemmMode /*mode*/) override { plain_gemm(all); }
  void gemm(std::span<const Product<double>> all, GemmMode /*mode*/) override { plain_gemm(all); }

  LuKernels& lu() override { return lu_; }

 private:
  ReferenceLu lu_;
};

}  // namespace

Device reference_device() {
  return Device(std::make_shared<ReferenceBackend>());
}

}  // namespace kinplace::detail

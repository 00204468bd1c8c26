#include "reference/reference_backend.hpp"

#include <cmath>
#include <memory>

#include "backend.hpp"
#include "exact/combination.hpp"

namespace kinplace::detail {
namespace {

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
};

}  // namespace

Device reference_device() {
  return Device(std::make_shared<ReferenceBackend>());
}

}  // namespace kinplace::detail

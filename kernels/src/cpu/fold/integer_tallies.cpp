#include <algorithm>
#include <utility>
#include <vector>

#include "cpu/fold/tallies.hpp"
#include "exact/accumulators.hpp"

namespace kinplace::detail {
namespace {

using Integer = std::int64_t;
using Sum = ExactSum<Integer>;

/// Returns the exact sum of up to 2^32 terms, in a loop that compilers vectorise. The sum of the
/// upper halves, biased to be non-negative, tells how often the 64-bit sum wrapped.
Int128 sum_of(std::span<const Integer> terms) {
  std::uint64_t wrapped = 0;
  std::uint64_t upper = 0;
  for (const Integer term : terms) {
    const std::uint64_t biased = static_cast<std::uint64_t>(term) ^ sign_bit;
    wrapped += biased;
    upper += biased >> 32;
  }
  const std::uint64_t lower = wrapped - (upper << 32);
  return (Int128{upper} << 32) + lower - (Int128{terms.size()} << 63);
}

template <bool IsDot>
class IntegerTallies final : public Tallies<Integer> {
 public:
  explicit IntegerTallies(Index slots) : sums_(slots) {}

  void add_run(Index slot, Run<Integer> run) override {
    Sum sum = sums_[slot];
    if constexpr (IsDot) {
      for (Index i = 0; i < run.count; ++i) {
        sum.add_product(run.x[i], run.y[i]);
      }
    } else {
      sum.add(sum_of({run.x, run.x + run.count}));
    }
    sums_[slot] = sum;
  }

  void add_runs(Run<Integer> run, std::span<const Index> offsets) override {
    for (Index slot = 0; slot + 1 < std::ssize(offsets); ++slot) {
      const Index first = offsets[slot] - run.position;
      add_run(slot,
              {run.x + first, IsDot ? run.y + first : nullptr, offsets[slot + 1] - offsets[slot]});
    }
  }

  void add_rows(const Fold<Integer>& job, Index begin, Index end) override {
    constexpr Index tile_rows = 8;
    const auto x = job.x;
    const auto y = job.y;
    for (; begin < end; begin += tile_rows) {
      for (Index col = 0; col < x.cols(); ++col) {
        Sum sum = sums_[col];
        for (Index position = begin; position < std::min(begin + tile_rows, end); ++position) {
          const Index row = job.segments.row(position);
          sum.add_product(x(row, col), IsDot ? y(row, col) : 1);
        }
        sums_[col] = sum;
      }
    }
  }

  void take_from(Tallies& other) override {
    std::vector<Sum>& others = static_cast<IntegerTallies&>(other).sums_;
    for (std::size_t slot = 0; slot < sums_.size(); ++slot) {
      sums_[slot].merge(std::exchange(others[slot], {}));
    }
  }

  bool settle(Index count, Integer* values, Index* /*positions*/) override {
    bool all_fit = true;
    for (Index slot = 0; slot < count; ++slot) {
      const Sum sum = std::exchange(sums_[slot], {});
      values[slot] = sum.value();
      all_fit = all_fit && sum.fits();
    }
    return all_fit;
  }

 private:
  std::vector<Sum> sums_;
};

}  // namespace

std::unique_ptr<Tallies<Integer>> integer_tallies(FoldOp op, Index slots) {
  if (op == FoldOp::dot) {
    return std::make_unique<IntegerTallies<true>>(slots);
  }
  return std::make_unique<IntegerTallies<false>>(slots);
}

}  // namespace kinplace::detail

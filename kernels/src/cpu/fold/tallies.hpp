#pragma once

#include <memory>
#include <span>
#include <tuple>
#include <type_traits>

#include "kernels/backend.hpp"

namespace kinplace::detail {

/// The type in which elements are accumulated: floats are widened to doubles.
template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, T, double>;

/// A run of contiguous terms `x`, and for a dot product the matching terms `y`.
template <class T>
struct Run {
  const T* x = nullptr;
  const T* y = nullptr;
  Index count = 0;
  Index position = 0;  ///< The position of the first term.
};

/// An array of accumulators ("slots"), one for each result of a Fold. A slot must get its terms in
/// order of position. Floating-point sums carry an error bound that tells if they can be rounded.
template <class T>
class Tallies {
 public:
  static constexpr Index most_slots = 1024;
  static constexpr Index longest_run = 1 << 16;
  /// The longest run for add_runs. Longer ones are worth add_run's final merge across lanes.
  static constexpr Index longest_short_run = 64;

  Tallies() = default;
  Tallies(const Tallies&) = delete;
  Tallies& operator=(const Tallies&) = delete;
  virtual ~Tallies() = default;

  virtual void add_run(Index slot, Run<T> run) = 0;

  /// Adds the positions [offsets[i], offsets[i + 1]) of `run` to slot i. All ranges are short.
  virtual void add_runs(Run<T> run, std::span<const Index> offsets) = 0;

  /// Adds column j of the rows of `job` at the positions [begin, end) to slot j.
  virtual void add_rows(const Fold<T>& job, Index begin, Index end) = 0;

  /// Merges in the slots of `other`, which has the same type and size, and empties them.
  virtual void take_from(Tallies& other) = 0;

  /// Writes the results of the first `count` slots, in whole vectors, and empties them. An extreme
  /// that no term improved has position -1. Returns false if sums must be recomputed exactly: the
  /// ones written as NaN, or all of them for integers.
  virtual bool settle(Index count, Wide<T>* values, Index* positions) = 0;

  /// Returns the unrounded floating-point sum in the first slot, with its error bound.
  [[nodiscard]] virtual Estimate estimate() const { return {}; }
};

template <class T>
using MakeTallies = std::unique_ptr<Tallies<T>> (*)(FoldOp op, Index slots);

/// Estimates the sum or dot of one run of floating-point numbers, without allocating memory.
template <class T>
using EstimateRun = Estimate (*)(FoldOp op, Run<T> run);

using TallyMakers = std::tuple<MakeTallies<float>, MakeTallies<double>, MakeTallies<std::int64_t>,
                               EstimateRun<float>, EstimateRun<double>>;

/// Returns the factories for the best instruction set that the CPU has.
[[nodiscard]] TallyMakers simd_tallies();

/// Returns accumulators for integer sums and dots, which need more than a lane's 64 bits.
[[nodiscard]] std::unique_ptr<Tallies<std::int64_t>> integer_tallies(FoldOp op, Index slots);

}  // namespace kinplace::detail

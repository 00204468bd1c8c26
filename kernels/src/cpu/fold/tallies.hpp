#pragma once

#include <memory>
#include <span>
#include <tuple>
#include <type_traits>

#include "kernels/backend.hpp"

namespace kinplace::detail {

/// Floats are combined as doubles.
template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, T, double>;

/// Contiguous terms, and for a dot the other factors.
template <class T>
struct Run {
  const T* x = nullptr;
  const T* y = nullptr;
  Index count = 0;
  Index position = 0;  ///< Of the first.
};

/// A row of slots, each with one result of a Fold in the making. Terms come to a slot in the order
/// of their positions. Floating-point sums are estimates that know when they cannot be rounded.
template <class T>
class Tallies {
 public:
  static constexpr Index most_slots = 1024;
  static constexpr Index longest_run = 1 << 16;
  /// Longer ones repay the merging of lanes that add_run ends with.
  static constexpr Index longest_short_run = 64;

  Tallies() = default;
  Tallies(const Tallies&) = delete;
  Tallies& operator=(const Tallies&) = delete;
  virtual ~Tallies() = default;

  virtual void add_run(Index slot, Run<T> run) = 0;

  /// Slot i gets the positions of `run` from offsets[i] up to offsets[i + 1]. All are short.
  virtual void add_runs(Run<T> run, std::span<const Index> offsets) = 0;

  /// Slot j gets column j of the rows of `job` at the positions from `begin` up to `end`.
  virtual void add_rows(const Fold<T>& job, Index begin, Index end) = 0;

  /// Adds each slot of `other`, which is of the same kind and size, and empties it.
  virtual void take_from(Tallies& other) = 0;

  /// Writes the results of the first `count` slots, in whole vectors, and empties them. An extreme
  /// that no term beat has position -1. Returns false if a sum must be redone exactly: those that
  /// are NaN, or for integers all.
  virtual bool settle(Index count, Wide<T>* values, Index* positions) = 0;

  /// Of the first slot, for a floating-point sum.
  [[nodiscard]] virtual Estimate estimate() const { return {}; }
};

template <class T>
using MakeTallies = std::unique_ptr<Tallies<T>> (*)(FoldOp op, Index slots);

using TallyMakers = std::tuple<MakeTallies<float>, MakeTallies<double>, MakeTallies<std::int64_t>>;

/// For the best instruction set that the CPU has.
[[nodiscard]] TallyMakers simd_tallies();

/// For sum and dot, which need more than a vector's 64 bits.
[[nodiscard]] std::unique_ptr<Tallies<std::int64_t>> integer_tallies(FoldOp op, Index slots);

}  // namespace kinplace::detail

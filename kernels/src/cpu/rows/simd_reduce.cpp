// Highway compiles this file once for each instruction set. Vectors run across columns, and
// leftover columns use scalar code that gives the same bits.
#include "cpu/rows/simd_reduce.hpp"

#include "kernels/exact/pair_sum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/rows/simd_reduce.cpp"
#include <hwy/foreach_target.h>
// Highway requires the headers below to come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;

constexpr Index lanes = hn::MaxLanes(Tag{});

/// Returns a - b, computed on the multiply-add units, which would otherwise be idle. Multiplying by
/// one is exact, so the result is the same whether or not the operation is fused.
HWY_INLINE Vector difference(Vector a, Vector b, Vector one) {
  return hn::NegMulAdd(b, one, a);
}

/// Vectorises PairSum::add over several vectors to hide latency. Stores nothing if it is inexact.
template <int Vectors>
HWY_INLINE bool add_vectors(RowList rows, Index col, double* high, double* low, Lookahead& ahead) {
  const Tag tag;
  const Vector one = hn::Set(tag, 1.0);
  Vector sums[Vectors];
  Vector rests[Vectors];
#pragma GCC unroll 4
  for (Index v = 0; v < Vectors; ++v) {
    sums[v] = hn::LoadU(tag, high + col + v * lanes);
    rests[v] = hn::LoadU(tag, low + col + v * lanes);
  }
  auto exact = hn::Eq(one, one);
  for (const double* row : rows) {
#pragma GCC unroll 4
    for (Index v = 0; v < Vectors; ++v) {
      ahead.step_one_line();
      const Vector value = hn::LoadU(tag, row + col + v * lanes);
      const Vector sum = hn::Add(sums[v], value);
      const Vector taken = hn::Sub(sum, sums[v]);
      const Vector error =
          hn::Add(hn::Sub(sums[v], hn::Sub(sum, taken)), difference(value, taken, one));
      const Vector rest = hn::Add(rests[v], error);
      exact = hn::And(exact, hn::And(hn::Eq(difference(rest, rests[v], one), error),
                                     hn::Eq(difference(rest, error, one), rests[v])));
      sums[v] = sum;
      rests[v] = rest;
    }
  }
  if (!hn::AllTrue(tag, exact)) {
    return false;
  }
#pragma GCC unroll 4
  for (Index v = 0; v < Vectors; ++v) {
    hn::StoreU(sums[v], tag, high + col + v * lanes);
    hn::StoreU(rests[v], tag, low + col + v * lanes);
  }
  return true;
}

HWY_INLINE bool add_column(RowList rows, Index col, double* high, double* low) {
  PairSum pair{high[col], low[col]};
  for (const double* row : rows) {
    if (!pair.add(row[col])) {
      return false;
    }
  }
  high[col] = pair.high;
  low[col] = pair.low;
  return true;
}

Index add(RowList rows, Index begin, Index end, double* high, double* low, Lookahead& lines) {
  constexpr int wide = 4;
  Lookahead ahead = lines;  // a local copy stays in registers
  Index col = begin;
  while (col + wide * lanes <= end && add_vectors<wide>(rows, col, high, low, ahead)) {
    col += wide * lanes;
  }
  while (col + lanes <= end && add_vectors<1>(rows, col, high, low, ahead)) {
    col += lanes;
  }
  // What is left is the tail, or begins with a vector that has an inexact column.
  while (col < end && add_column(rows, col, high, low)) {
    ++col;
  }
  lines = ahead;
  return col;
}

HWY_INLINE Vector low_term(Vector low) {
  return hn::IfThenElse(hn::Eq(low, hn::Zero(Tag{})), hn::Set(Tag{}, -0.0), low);
}

void low_terms(std::span<const double> low, double* terms) {
  Index col = 0;
  for (; col + lanes <= std::ssize(low); col += lanes) {
    hn::StoreU(low_term(hn::LoadU(Tag{}, &low[col])), Tag{}, terms + col);
  }
  for (; col < std::ssize(low); ++col) {
    terms[col] = PairSum{.low = low[col]}.low_term();
  }
}

void round(std::span<double> high, double* low, double* out) {
  const Tag tag;
  Index col = 0;
  for (; col + lanes <= std::ssize(high); col += lanes) {
    hn::StoreU(hn::Add(hn::LoadU(tag, &high[col]), low_term(hn::LoadU(tag, low + col))), tag,
               out + col);
    hn::StoreU(hn::Set(tag, -0.0), tag, &high[col]);
    hn::StoreU(hn::Set(tag, -0.0), tag, low + col);
  }
  for (; col < std::ssize(high); ++col) {
    out[col] = PairSum{high[col], low[col]}.rounded();
    high[col] = low[col] = -0.0;
  }
}

/// Takes the minimum or maximum of a vector of columns. Equal values differ at most in the sign of
/// zero, so an OR or AND of their bits picks the right one.
template <bool IsMin>
HWY_INLINE void fold_vector(RowList rows, Index col, double* extremes) {
  const Tag tag;
  Vector best = hn::LoadU(tag, extremes + col);
  auto ordered = hn::Eq(best, best);
  for (const double* row : rows) {
    const Vector value = hn::LoadU(tag, row + col);
    ordered = hn::And(ordered, hn::Eq(value, value));
    best = hn::IfThenElse(hn::Eq(value, best), IsMin ? hn::Or(value, best) : hn::And(value, best),
                          IsMin ? hn::Min(value, best) : hn::Max(value, best));
  }
  hn::StoreU(hn::IfThenElse(ordered, best, hn::Set(tag, from_bits(nan_bits))), tag, extremes + col);
}

template <bool IsMin>
void fold(RowList rows, std::span<double> extremes) {
  Index col = 0;
  for (; col + lanes <= std::ssize(extremes); col += lanes) {
    fold_vector<IsMin>(rows, col, extremes.data());
  }
  for (; col < std::ssize(extremes); ++col) {
    double best = extremes[col];
    for (const double* row : rows) {
      best = IsMin ? lesser(best, row[col]) : greater(best, row[col]);
    }
    extremes[col] = best;
  }
}

}  // namespace

SimdReduce target_reduce() {
  return {add, low_terms, round, fold<true>, fold<false>};
}

}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinplace::detail {

HWY_EXPORT(target_reduce);

SimdReduce simd_reduce() {
  return HWY_DYNAMIC_DISPATCH(target_reduce)();
}

}  // namespace kinplace::detail
#endif

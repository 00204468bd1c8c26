// Highway compiles this file once for each instruction set. Vectors run across columns, and the
// columns that fill no vector use the scalar forms that the vector ones mirror.
#include "cpu/simd_reduce.hpp"

#include "exact/pair_sum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_reduce.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<double>;
using Vector = hn::Vec<Tag>;

constexpr Index lanes = hn::MaxLanes(Tag{});

/// a - b on the multiply-add units, which would otherwise idle beside the adders. Multiplying by
/// one is exact, so the result is the same whether or not the operation is fused.
HWY_INLINE Vector difference(Vector a, Vector b, Vector one) {
  return hn::NegMulAdd(b, one, a);
}

/// PairSum::add on a vector of columns.
HWY_INLINE bool add_vector(RowList rows, Index col, double* high, double* low, Vector one) {
  const Tag tag;
  Vector sum = hn::LoadU(tag, high + col);
  Vector rest = hn::LoadU(tag, low + col);
  auto exact = hn::Eq(one, one);
  for (const double* row : rows) {
    const Vector value = hn::LoadU(tag, row + col);
    const Vector next_sum = hn::Add(sum, value);
    const Vector taken = hn::Sub(next_sum, sum);
    const Vector error =
        hn::Add(hn::Sub(sum, hn::Sub(next_sum, taken)), difference(value, taken, one));
    const Vector next_rest = hn::Add(rest, error);
    exact = hn::And(exact, hn::And(hn::Eq(difference(next_rest, rest, one), error),
                                   hn::Eq(difference(next_rest, error, one), rest)));
    sum = next_sum;
    rest = next_rest;
  }
  if (!hn::AllTrue(tag, exact)) {
    return false;
  }
  hn::StoreU(sum, tag, high + col);
  hn::StoreU(rest, tag, low + col);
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

Index add(RowList rows, Index begin, Index end, double* high, double* low) {
  const Vector one = hn::Set(Tag{}, 1.0);
  Index col = begin;
  while (col + lanes <= end && add_vector(rows, col, high, low, one)) {
    col += lanes;
  }
  // What is left is the tail, or begins with a vector that has an inexact column.
  while (col < end && add_column(rows, col, high, low)) {
    ++col;
  }
  return col;
}

/// `lesser` or `greater` on a vector of columns. Equal values differ at most in the sign of zero,
/// which combining their bits settles.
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
  return {add, fold<true>, fold<false>};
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

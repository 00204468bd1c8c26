// The vector arithmetic of reductions, with one accumulator in each lane. A sum is kept in two
// doubles (Knuth's two-sum) with a bound on the error, and is accepted only if every value within
// that bound rounds to the same result. An extreme is kept as an integer key and a position.
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(KINPLACE_SIMD_RULES) == defined(HWY_TARGET_TOGGLE)
#ifdef KINPLACE_SIMD_RULES
#undef KINPLACE_SIMD_RULES
#else
#define KINPLACE_SIMD_RULES
#endif

#include <limits>
#include <type_traits>

#include "cpu/common/simd_fma.hpp"
#include "cpu/fold/tallies.hpp"

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {

using RealTag = hn::ScalableTag<double>;
using IndexTag = hn::ScalableTag<Index>;
using Reals = hn::Vec<RealTag>;
using Indices = hn::Vec<IndexTag>;

HWY_INLINE Reals all(double value) {
  return hn::Set(RealTag{}, value);
}

HWY_INLINE Indices all_indices(Index value) {
  return hn::Set(IndexTag{}, value);
}

/// The state of one accumulator in each lane, as `Count` vectors.
template <class Tag, int Count>
struct Words {
  using WordTag = Tag;
  static constexpr int count = Count;
  hn::Vec<Tag> words[Count];
};

/// Adds `term` to `sum` and returns the rounding error, exactly (Knuth). Multiplying by one moves
/// two of the subtractions to units that some CPUs would leave idle beside their adders.
HWY_INLINE Reals two_sum(Reals& sum, Reals term) {
  const Reals before = sum;
  sum = hn::Add(before, term);
  const Reals taken = hn::Sub(sum, before);
  return hn::Add(hn::Sub(before, hn::NegMulAdd(taken, all(1), sum)),
                 hn::NegMulAdd(taken, all(1), term));
}

/// Accumulates a sum or dot as `high` + `low`, within `error_bound`. That bound is itself rounded,
/// so settle() doubles it. Overflow, infinities and NaN all make the bound NaN or infinite.
template <class T, bool IsDot>
struct SumRule {
  using Element = T;
  using State = Words<RealTag, 3>;
  static constexpr bool is_dot = IsDot;
  /// Products of floats are exact as doubles.
  static constexpr bool products_round = IsDot && std::is_same_v<T, double>;
  /// A bound on the total error that underflow can cause in all products together.
  static constexpr double underflow_loss = 0x1p-1000;

  HWY_INLINE State empty() const { return {{all(-0.0), all(0), all(0)}}; }
  HWY_INLINE Reals neutral() const { return all(-0.0); }

  /// Adds a term and tracks the exact error. That is usually 0, so even ties can be rounded.
  HWY_INLINE void add(State& state, Reals x, Reals y, Indices /*positions*/) const {
    auto& [high, low, error_bound] = state.words;
    const Reals term = IsDot ? hn::Mul(x, y) : x;
    Reals lost = hn::Abs(two_sum(low, two_sum(high, term)));
    if constexpr (products_round) {
      lost = hn::Add(lost, hn::Abs(two_sum(low, fused_multiply_add(x, y, hn::Neg(term)))));
      const auto tiny = hn::AndNot(hn::Or(hn::Eq(x, all(0)), hn::Eq(y, all(0))),
                                   hn::Lt(hn::Abs(term), all(0x1p-960)));
      lost = hn::Add(lost, hn::IfThenElseZero(tiny, all(underflow_loss)));
    }
    error_bound = hn::Add(error_bound, lost);
  }

  /// Adds a term more cheaply. An addition loses at most 2^-53 of its result, so this sums the
  /// magnitudes of the uncompensated results, and end_rough() scales that into a bound.
  HWY_INLINE void add_roughly(State& state, Reals x, Reals y, Indices /*positions*/) const {
    auto& [high, low, error_bound] = state.words;
    const Reals term = IsDot ? hn::Mul(x, y) : x;
    if constexpr (std::is_same_v<T, float>) {
      high = hn::Add(high, term);
      error_bound = hn::Add(error_bound, hn::Abs(high));
    } else {
      const Reals error = two_sum(high, term);
      low = hn::Add(low, IsDot ? hn::Add(error, fused_multiply_add(x, y, hn::Neg(term))) : error);
      error_bound = hn::MulAdd(hn::Abs(low), all(1), error_bound);
    }
  }

  /// Scales the bound. Adding a product's two errors is bounded by `low` twice more, hence the 3.
  HWY_INLINE void end_rough(State& state, Index /*shift*/) const {
    auto& [high, low, error_bound] = state.words;
    error_bound = products_round ? hn::MulAdd(error_bound, all(0x3p-53), all(underflow_loss))
                                 : hn::Mul(error_bound, all(0x1p-52));
  }

  HWY_INLINE void merge(State& state, const State& other) const {
    auto& [high, low, error_bound] = state.words;
    const Reals lost = hn::Abs(two_sum(low, other.words[1]));
    const Reals more = hn::Abs(two_sum(low, two_sum(high, other.words[0])));
    error_bound = hn::Add(hn::Add(error_bound, other.words[2]), hn::Add(lost, more));
  }

  /// Writes each sum if both ends of its error interval round alike (rounding is monotonic), and
  /// otherwise NaN. Returns whether all sums were certain.
  HWY_INLINE bool settle(State state, double* values, Index* /*positions*/) const {
    auto& [high, low, error_bound] = state.words;
    const Reals minus_low = hn::Sub(all(0), low);  // subtracting +0 leaves -0 as it is
    Reals value = hn::Sub(high, minus_low);
    auto certain = hn::Eq(error_bound, all(0));
    if constexpr (std::is_same_v<T, float>) {
      certain = hn::Or(hn::And(certain, hn::Eq(two_sum(high, low), all(0))),
                       near_one_float(value, margin(error_bound, value)));
    } else if (!hn::AllTrue(RealTag{}, certain)) {
      const Reals reach = margin(error_bound, low);
      certain = hn::Or(certain, hn::Eq(hn::Sub(high, hn::Add(minus_low, reach)),
                                       hn::Sub(high, hn::Sub(minus_low, reach))));
    }
    hn::StoreU(hn::IfThenElse(certain, value, all(from_bits(nan_bits))), RealTag{}, values);
    return hn::AllTrue(RealTag{}, certain);
  }

 private:
  /// Returns a margin that still covers `error_bound` after it is added to `base` and rounded.
  HWY_INLINE static Reals margin(Reals error_bound, Reals base) {
    return hn::MulAdd(hn::Abs(base), all(0x1p-50), hn::Add(error_bound, error_bound));
  }

  /// Returns the lanes in which everything within `reach` of `value` rounds to one normal float.
  HWY_INLINE static auto near_one_float(Reals value, Reals reach) {
    const Reals least = hn::Sub(hn::Abs(value), reach);
    const Reals most = hn::Add(hn::Abs(value), reach);
    const Indices half = all_indices(1 << 28);  // half a float's last place, which is bit 29
    const auto same = hn::Eq(hn::ShiftRight<29>(hn::Add(hn::BitCast(IndexTag{}, least), half)),
                             hn::ShiftRight<29>(hn::Add(hn::BitCast(IndexTag{}, most), half)));
    return hn::And(hn::RebindMask(RealTag{}, same), hn::Gt(least, all(0x1p-126)));
  }
};

/// Finds a minimum or maximum and its position, by mapping values to integers where lowest wins.
template <class T>
class ExtremeRule {
 public:
  using Element = T;
  using State = Words<IndexTag, 2>;
  using Values = hn::Vec<hn::ScalableTag<Wide<T>>>;
  static constexpr bool is_dot = false;

  explicit ExtremeRule(bool is_min) : flip_(is_min ? 0 : -1) {}

  HWY_INLINE State empty() const { return {{all_indices(worst), all_indices(-1)}}; }
  HWY_INLINE Values neutral() const { return value_of(all_indices(worst)); }

  HWY_INLINE void add(State& state, Values x, Values /*y*/, Indices positions) const {
    const Indices rank = rank_of(x);
    take(state, hn::Lt(rank, state.words[0]), rank, positions);
  }

  HWY_INLINE void add_roughly(State& state, Values x, Values y, Indices positions) const {
    add(state, x, y, positions);
  }

  /// Corrects the positions, which add_roughly() was given `shift` too low.
  HWY_INLINE void end_rough(State& state, Index shift) const {
    auto& [rank, positions] = state.words;
    positions = hn::Add(positions,
                        hn::IfThenElseZero(hn::Lt(rank, all_indices(worst)), all_indices(shift)));
  }

  HWY_INLINE void merge(State& state, const State& other) const {
    const auto& [rank, positions] = other.words;
    const auto earlier = hn::And(hn::Eq(rank, state.words[0]), hn::Lt(positions, state.words[1]));
    take(state, hn::Or(hn::Lt(rank, state.words[0]), earlier), rank, positions);
  }

  HWY_INLINE bool settle(const State& state, Wide<T>* values, Index* positions) const {
    hn::StoreU(value_of(state.words[0]), hn::DFromV<Values>{}, values);
    hn::StoreU(state.words[1], IndexTag{}, positions);
    return true;
  }

 private:
  using Limits = std::numeric_limits<Index>;
  static constexpr Index worst = std::is_integral_v<T> ? Limits::max() : Index{infinity_bits};

  HWY_INLINE static void take(State& state, hn::Mask<IndexTag> better, Indices rank,
                              Indices positions) {
    state.words[0] = hn::IfThenElse(better, rank, state.words[0]);
    state.words[1] = hn::IfThenElse(better, positions, state.words[1]);
  }

  /// Maps the bits of doubles to integers that sort as the doubles do. It is its own inverse.
  HWY_INLINE static Indices mirror_negative(Indices bits) {
    return hn::Xor(bits, hn::And(hn::BroadcastSignBit(bits), all_indices(Limits::max())));
  }

  HWY_INLINE Indices rank_of(Values x) const {
    if constexpr (std::is_integral_v<T>) {
      return hn::Xor(x, all_indices(flip_));
    } else {
      const Indices key = mirror_negative(hn::BitCast(IndexTag{}, x));
      return hn::IfThenElse(hn::RebindMask(IndexTag{}, hn::Eq(x, x)),
                            hn::Xor(key, all_indices(flip_)), all_indices(Limits::min()));
    }
  }

  HWY_INLINE Values value_of(Indices rank) const {
    const Indices key = hn::Xor(rank, all_indices(flip_));
    if constexpr (std::is_integral_v<T>) {
      return key;
    } else {
      const Reals value = hn::BitCast(RealTag{}, mirror_negative(key));
      return hn::IfThenElse(hn::Eq(value, value), value, all(from_bits(nan_bits)));
    }
  }

  Index flip_;
};

}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

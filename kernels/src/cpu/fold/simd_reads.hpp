// Ways to read elements into lanes of 64 bits. None uses a gather instruction, which on many CPUs
// is several times slower than the loads that it replaces. Highway includes this once for each
// instruction set, so the guard toggles.
#if defined(KINPLACE_SIMD_READS) == defined(HWY_TARGET_TOGGLE)
#ifdef KINPLACE_SIMD_READS
#undef KINPLACE_SIMD_READS
#else
#define KINPLACE_SIMD_READS
#endif

#include <type_traits>

#include "cpu/common/simd_fma.hpp"
#include "cpu/fold/tallies.hpp"

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {

inline constexpr Index lanes = hn::MaxLanes(hn::ScalableTag<double>{});

template <class T>
using WideVector = hn::Vec<hn::ScalableTag<Wide<T>>>;

template <class T, class Tag = hn::ScalableTag<Wide<T>>>
HWY_INLINE hn::Vec<Tag> load_wide(const T* first, Tag tag = {}) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Tag>{}, first));
  } else {
    return hn::LoadU(tag, first);
  }
}

template <class T>
struct TwoVectors {
  WideVector<T> vectors[2];
};

#if HWY_TARGET == HWY_SCALAR

template <class T>
HWY_INLINE WideVector<T> load_each(const T* base, const Index* at) {
  return load_wide(base + at[0]);
}

template <class T>
HWY_INLINE TwoVectors<T> load_two_each(const T* base, const Index* at) {
  return {{load_wide(base + at[0]), load_wide(base + at[0] + 1)}};
}

#else

/// Loads base[at[i]] and the element after it into lanes i and i + 1, for each even i. With
/// `Singly`, lane i + 1 gets base[at[i + 1]] instead.
template <bool Singly, class Tag, class T>
HWY_INLINE hn::Vec<Tag> assemble(Tag tag, const T* base, const Index* at) {
  if constexpr (hn::MaxLanes(Tag{}) > 2) {
    const hn::Half<Tag> half;
    return hn::Combine(tag, assemble<Singly>(half, base, at + hn::MaxLanes(half)),
                       assemble<Singly>(half, base, at));
  } else if constexpr (Singly) {
    return hn::InterleaveLower(tag, hn::Set(tag, base[at[0]]), hn::Set(tag, base[at[1]]));
  } else {
    return load_wide(base + at[0], tag);
  }
}

/// Loads base[at[i]] into lane i.
template <class T>
HWY_INLINE WideVector<T> load_each(const T* base, const Index* at) {
  return assemble<true>(hn::ScalableTag<Wide<T>>{}, base, at);
}

/// Loads base[at[i]] into lane i of the first vector, and base[at[i] + 1] into the second.
template <class T>
HWY_INLINE TwoVectors<T> load_two_each(const T* base, const Index* at) {
  const hn::ScalableTag<Wide<T>> tag;
  const auto even = assemble<false>(tag, base, at);
  const auto odd = assemble<false>(tag, base, at + 1);
  return {{hn::InterleaveLower(tag, even, odd), hn::InterleaveUpper(tag, even, odd)}};
}

#endif

/// Reads a vector of contiguous elements.
template <class T>
struct Adjacent {
  HWY_INLINE WideVector<T> operator()(const T* first) const { return load_wide(first); }
};

/// Reads a vector of elements that are `stride` apart. Lanes from `count` on repeat the first.
template <class T>
struct Spaced {
  HWY_INLINE Spaced(Index stride, Index count) {
    for (Index lane = 0; lane < lanes; ++lane) {
      at[lane] = lane < count ? lane * stride : 0;
    }
  }

  HWY_INLINE WideVector<T> operator()(const T* first) const { return load_each(first, at); }

  Index at[lanes];
};

}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

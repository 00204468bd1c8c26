// Highway includes this once for each instruction set, so the guard toggles.
#if defined(KINPLACE_SIMD_FMA) == defined(HWY_TARGET_TOGGLE)
#ifdef KINPLACE_SIMD_FMA
#undef KINPLACE_SIMD_FMA
#else
#define KINPLACE_SIMD_FMA
#endif

#include <cmath>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Returns a * b + c, rounded once on every instruction set.
template <class Vector>
HWY_INLINE Vector fused_multiply_add(Vector a, Vector b, Vector c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  const hn::DFromV<Vector> tag;
  hn::TFromV<Vector> parts[3][hn::MaxLanes(tag)];
  hn::StoreU(a, tag, parts[0]);
  hn::StoreU(b, tag, parts[1]);
  hn::StoreU(c, tag, parts[2]);
  for (std::size_t i = 0; i < hn::MaxLanes(tag); ++i) {
    parts[2][i] = std::fma(parts[0][i], parts[1][i], parts[2][i]);
  }
  return hn::LoadU(tag, parts[2]);
#endif
}

}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

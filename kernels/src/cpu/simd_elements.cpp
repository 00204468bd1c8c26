// Highway compiles this file once for each instruction set, so that its loops get the widest
// vectors.
#include <cmath>
#include <cstdint>
#include <limits>

#include "kernels/list_operands.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_elements.cpp"
#include <hwy/foreach_target.h>
// Highway requires this header to come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {
namespace {

/// Does what canonical() does, but with a comparison that SSE2 can vectorize.
HWY_INLINE double with_one_nan(double value) {
  return std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value;
}

void update_all(ElementOperands job) {
  if (job.divides) {
    for (std::int64_t i = 0; i < job.count; ++i) {
      job.out[i] = with_one_nan(job.x[i] / job.y[i]);
    }
    return;
  }
  for (std::int64_t i = 0; i < job.count; ++i) {
    job.out[i] = with_one_nan(job.a * job.x[i] + job.b * job.out[i]);
  }
}

}  // namespace
}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinplace::detail {

HWY_EXPORT(update_all);

void update_on_host(const ElementOperands& job) {
  HWY_DYNAMIC_DISPATCH(update_all)(job);
}

}  // namespace kinplace::detail
#endif

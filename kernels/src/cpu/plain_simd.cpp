#include "kernels/plain_simd.hpp"

#include <cstdint>
#include <numeric>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/plain_simd.cpp"
#include <hwy/foreach_target.h>
// Highway requires highway.h to come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kinplace::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Sums `values` in `Streams` parts at once, which draws more memory bandwidth than one stream.
/// `Locality` is the argument for __builtin_prefetch, or -1 for no prefetching.
template <int Locality, std::size_t Streams, class T>
T sum(std::span<const T> values) {
  const hn::ScalableTag<T> tag;
  constexpr std::size_t lanes = hn::MaxLanes(tag);
  constexpr std::size_t chains = 8;
  decltype(hn::Zero(tag)) sums[chains] = {};
  const T* next = values.data();
  const T* end = next + values.size();
  T total = 0;
  for (; next < end && reinterpret_cast<std::uintptr_t>(next) % 64 != 0; ++next) {
    total += *next;
  }
  constexpr std::size_t step = chains / Streams * lanes;
  [[maybe_unused]] constexpr std::size_t distance = 4096 / Streams / sizeof(T);
  const std::size_t length = (end - next) / (chains * lanes) * step;
  for (std::size_t start = 0; start < length; start += step) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < chains; ++i) {
      const T* from = next + i % Streams * length + start + i / Streams * lanes;
      if constexpr (Locality >= 0) {
        if (i / Streams * lanes * sizeof(T) % 64 == 0) {
          __builtin_prefetch(from + distance, 0, Locality);
        }
      }
      sums[i] = hn::Add(sums[i], hn::Load(tag, from));
    }
  }
  for (const auto& chain : sums) {
    total += hn::GetLane(hn::SumOfLanes(tag, chain));
  }
  return std::accumulate(next + Streams * length, end, total);
}

template <class T>
std::vector<std::function<void()>> sums_of(std::span<const T> values) {
  return {[=] { keep(sum<-1, 1>(values)); }, [=] { keep(sum<3, 1>(values)); },
          [=] { keep(sum<3, 4>(values)); }};
}

std::vector<std::function<void()>> double_sums(std::span<const double> values) {
  return sums_of(values);
}

std::vector<std::function<void()>> float_sums(std::span<const float> values) {
  return sums_of(values);
}

double multiply_adds(int steps) {
  const hn::ScalableTag<double> tag;
  constexpr int count = 12;
  decltype(hn::Zero(tag)) chains[count];
  for (int i = 0; i < count; ++i) {
    chains[i] = hn::Set(tag, i);
  }
  const auto factor = hn::Set(tag, 1.0 / steps);
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (auto& chain : chains) {
      chain = hn::MulAdd(factor, factor, chain);
    }
  }
  for (const auto& chain : chains) {
    keep(hn::GetLane(hn::SumOfLanes(tag, chain)));
  }
  return 2.0 * count * static_cast<double>(hn::Lanes(tag)) * steps;
}

}  // namespace
}  // namespace kinplace::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kinplace::detail {

HWY_EXPORT(double_sums);
HWY_EXPORT(float_sums);
HWY_EXPORT(multiply_adds);

std::vector<std::function<void()>> plain_sums(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(double_sums)(values);
}

std::vector<std::function<void()>> plain_sums(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(float_sums)(values);
}

double saturate_arithmetic() {
  return HWY_DYNAMIC_DISPATCH(multiply_adds)(1'000'000);
}

}  // namespace kinplace::detail
#endif

#include "model/limits.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "model/decimal.hpp"
#include "model/machine_data.hpp"

namespace kinplace::detail {

Weight part_of(Weight weight, double fraction) {
  auto [digits, exponent] = shortest_decimal(fraction);
  Wide part = static_cast<Wide>(weight) * digits;
  for (; exponent < 0; ++exponent) {
    part /= 10;
  }
  for (; exponent > 0 && part < weight_ceiling; --exponent) {
    part *= 10;
  }
  return static_cast<Weight>(std::min<Wide>(part, weight_ceiling));
}

Weight load_limit(Weight total, NodeId nodes, double imbalance) {
  if (!std::isfinite(imbalance) || imbalance < 0) {
    throw InputError(fmt::format(
        "the imbalance is {}; give a fraction of 0 or more, such as 0.03 for 3%", imbalance));
  }
  const Weight share = total / nodes + (total % nodes == 0 ? 0 : 1);
  return std::min(share + part_of(share, imbalance), weight_ceiling);
}

Weight load_limit(Weight total, std::int64_t speed, Wide all_speeds, double imbalance) {
  const Wide share = (Wide{total} * speed + all_speeds - 1) / all_speeds;
  return load_limit(static_cast<Weight>(share), 1, imbalance);
}

std::vector<Weight> load_limits(Weight total, std::span<const std::int64_t> speeds,
                                double imbalance) {
  const Wide all = std::accumulate(speeds.begin(), speeds.end(), Wide{0});
  std::vector<Weight> limits(speeds.size());
  std::ranges::transform(speeds, limits.begin(), [&](std::int64_t speed) {
    return load_limit(total, speed, all, imbalance);
  });
  return limits;
}

std::vector<Weight> load_limits(Weight total, const MachineData& machine, double imbalance) {
  if (!machine.speeds.empty()) {
    return load_limits(total, machine.speeds, imbalance);
  }
  std::vector<Weight> limits(machine.node_count, load_limit(total, machine.node_count, imbalance));
  return limits;
}

std::vector<Weight> least_loads(Weight total, const MachineData& machine, double fraction) {
  if (std::isnan(fraction) || fraction < 0 || fraction > 1) {
    throw InputError(fmt::format(
        "the least load is {}; give a fraction from 0 to 1, such as 0.9 for 90%", fraction));
  }
  const Wide all = machine.speeds.empty()
                       ? machine.node_count
                       : std::accumulate(machine.speeds.begin(), machine.speeds.end(), Wide{0});
  std::vector<Weight> loads(machine.node_count);
  for (NodeId node = 0; node < machine.node_count; ++node) {
    loads[node] = part_of(static_cast<Weight>(Wide{total} * machine.speed(node) / all), fraction);
  }
  return loads;
}

}  // namespace kinplace::detail

#include "model/limits.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "model/decimal.hpp"

namespace kinplace::detail {

Weight load_limit(Weight total, NodeId nodes, double imbalance) {
  if (!std::isfinite(imbalance) || imbalance < 0) {
    throw InputError(fmt::format(
        "the imbalance is {}; give a fraction of 0 or more, such as 0.03 for 3%", imbalance));
  }
  const Weight share = total / nodes + (total % nodes == 0 ? 0 : 1);
  auto [digits, exponent] = shortest_decimal(imbalance);

  __extension__ using Wide = __int128;
  Wide slack = static_cast<Wide>(share) * digits;
  for (; exponent < 0; ++exponent) {
    slack /= 10;
  }
  for (; exponent > 0 && slack < weight_ceiling; --exponent) {
    slack *= 10;
  }
  return static_cast<Weight>(std::min<Wide>(share + slack, weight_ceiling));
}

}  // namespace kinplace::detail

#pragma once

#include <span>
#include <vector>

#include "probe/results.hpp"

namespace kinplace::app {

/// At most one of each kind, by the rules of docs/running.md. Slow nodes are slow on `device`.
[[nodiscard]] std::vector<ProbeFinding> findings_in(std::span<const ProbedRank> ranks,
                                                    DeviceKind device);

}  // namespace kinplace::app

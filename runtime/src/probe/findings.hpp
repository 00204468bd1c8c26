#pragma once

#include <span>
#include <vector>

#include <kinplace/commands/probe.hpp>

namespace kinplace::detail {

/// At most one of each kind, by the rules of docs/running.md. Slow nodes are slow on `device`.
[[nodiscard]] std::vector<ProbeFinding> findings_in(std::span<const ProbedRank> ranks,
                                                    DeviceKind device);

}  // namespace kinplace::detail

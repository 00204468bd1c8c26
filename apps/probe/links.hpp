#pragma once

#include <optional>

#include "common/library.hpp"
#include "probe/results.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// Collective. Ranks with the same `group` pair off, and all pairs play ping-pong at once, for
/// `window` seconds with each size of message. A rank that is alone in its group gets nothing.
[[nodiscard]] std::optional<LinkRates> measure_link(const Communicator& comm, int group,
                                                    double window);

}  // namespace kinplace::app

#pragma once

#include "common/summary.hpp"
#include "probe/results.hpp"

namespace kinplace::app {

/// Tables with a row for each rank, and the keys `ranks`, `device`, `by_rank` and `findings`.
[[nodiscard]] Summary summarise_probe(const Probe& probe);

}  // namespace kinplace::app

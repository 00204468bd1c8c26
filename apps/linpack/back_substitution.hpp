#pragma once

#include <vector>

#include "linpack/part.hpp"

namespace kinplace::app::linpack {

/// Collective, after the factorisation. Returns the unknown of each of the rank's columns, and -1
/// for column n.
[[nodiscard]] std::vector<double> substitute_back(Part& part);

}  // namespace kinplace::app::linpack

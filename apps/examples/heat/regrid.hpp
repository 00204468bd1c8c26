#pragma once

#include <vector>

#include "mesh.hpp"

namespace heat {

/// Collective. Splits and merges leaves as choose_levels() says, and keeps all heat. Children are
/// born on their parent's rank. Those that merge may be on any.
void regrid(Mesh& mesh, const std::vector<double>& next_levels);

}  // namespace heat

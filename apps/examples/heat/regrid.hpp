#pragma once

#include <vector>

#include "mesh.hpp"

namespace heat {

/// Collective. Splits and merges leaves as choose_levels() decided, conserving heat. New children
/// start on their parent's rank. Siblings that merge may be on different ranks.
void regrid(Mesh& mesh, const std::vector<double>& next_levels);

}  // namespace heat

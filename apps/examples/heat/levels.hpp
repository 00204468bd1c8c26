#pragma once

#include <vector>

#include "mesh.hpp"
#include "source.hpp"

namespace heat {

struct Levels {
  int coarsest = 3;
  int finest = 7;

  friend bool operator==(const Levels&, const Levels&) = default;
};

/// Collective. Returns the next level of each local and ghost leaf: one more to split it, one less
/// to merge it with its siblings. The mesh is finest around the source, and neighbours stay within
/// one level of each other. A parent keeps its own level.
[[nodiscard]] std::vector<double> choose_levels(Mesh& mesh, const Source& source,
                                                const Levels& levels);

}  // namespace heat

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

/// Collective. For each row, ghosts too, the level that its leaf is to have next: one more to
/// split, and one less to merge with its siblings. The mesh gets finest around the source, and
/// neighbours stay within one level of each other. A parent's row has its own level.
[[nodiscard]] std::vector<double> choose_levels(Mesh& mesh, const Source& source,
                                                const Levels& levels);

}  // namespace heat

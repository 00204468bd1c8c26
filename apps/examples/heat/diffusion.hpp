// Finite volumes and forward Euler for du/dt = diffusivity · ∇²u + source, between insulated walls.
#pragma once

#include <vector>

#include "mesh.hpp"
#include "source.hpp"

namespace heat {

/// How many steps keep `duration` stable on leaves of that level.
[[nodiscard]] int stable_steps(double duration, int level);

/// Collective. Advances the temperatures from the time `start`, by `steps` steps of length `dt`.
void diffuse(Mesh& mesh, double start, double dt, int steps);

/// What one step costs for each entity, where a plain leaf costs 1.
[[nodiscard]] std::vector<double> step_costs(const Mesh& mesh, const Source& source);

}  // namespace heat

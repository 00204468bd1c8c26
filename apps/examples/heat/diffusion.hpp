// Finite volumes and forward Euler for du/dt = diffusivity · ∇²u + source, between insulated walls.
#pragma once

#include <vector>

#include "mesh.hpp"
#include "source.hpp"

namespace heat {

/// Returns how many time steps are needed to cover `duration` stably on leaves of `level`.
[[nodiscard]] int stable_steps(double duration, int level);

/// Collective. Advances the temperatures from the time `start`, by `steps` steps of length `dt`.
void diffuse(Mesh& mesh, double start, double dt, int steps);

/// Returns the cost of one step for each entity, where a leaf away from the source costs 1.
[[nodiscard]] std::vector<double> step_costs(const Mesh& mesh, const Source& source);

}  // namespace heat

#include "planner/search/preset.hpp"

#include <algorithm>

namespace kinplace::detail {
namespace {

Preset fast_preset() {
  Preset preset{.largest_searched_forest = 0,
                .largest_small_input = 0,
                .connecting_attempts = 2,
                .exact_steps = 10'000,
                .constraint_steps = 5'000'000};
  for (Phases* phases : {&preset.for_hypergraphs, &preset.for_graphs}) {
    phases->start_attempts = 1;
    phases->bisection = {.growths = 2};
    phases->generations = 0;
  }
  preset.for_hypergraphs.refinement.overloads = false;
  preset.for_hypergraphs.refinement.search_rounds = 1;
  preset.for_graphs.refinement = {.jet = {.temperature = 0.35, .patience = 2}, .search_rounds = 1};
  return preset;
}

Preset best_preset() {
  Preset preset{.largest_searched_forest = 500'000,
                .largest_polished_forest = 20'000'000,
                .connecting_attempts = 24,
                .exact_steps = 20'000'000,
                .constraint_steps = 300'000'000};
  for (Phases* phases : {&preset.for_hypergraphs, &preset.for_graphs}) {
    phases->runs = 8;
    phases->v_cycle_shrinkage = phases->shrinkage;
    phases->most_parts_for_full_effort = every_part;
    phases->refinement.overloads = true;
    phases->refinement.search.work_per_pin = 30;
    phases->generations = 4;
    phases->combines_with_flows = true;
  }
  preset.for_hypergraphs.start_vertices_per_node = 50;
  preset.for_hypergraphs.generations = 10;
  return preset;
}

}  // namespace

Preset Preset::of(Effort effort) {
  return effort == Effort::fast ? fast_preset() : effort == Effort::best ? best_preset() : Preset{};
}

Phases Preset::phases_for(const Hypergraph& graph) const {
  Phases phases = graph.is_plain() ? for_graphs : for_hypergraphs;
  // With so many neighbours, a V-cycle takes a fifth of the time and gains next to nothing.
  constexpr std::int64_t dense_degree = 48;
  if (graph.is_plain() && phases.runs == 1 &&
      graph.pin_count() > dense_degree * graph.vertex_count()) {
    phases.generations = 0;
  }
  if (!graph.columns().empty()) {
    // Several weights need finer levels to balance a bisection, and few moves keep all limits.
    phases.vertices_per_part *= 3;
    phases.bisection.runs = std::max(phases.bisection.runs, std::min(phases.start_attempts, 2));
    phases.start_vertices_per_node = std::max(phases.start_vertices_per_node, 100);
    phases.most_parts_for_full_effort = every_part;
    phases.most_parts_for_metis = 1024;
    phases.refinement.overloads = true;
  }
  return phases;
}

Preset Preset::lighter() const {
  Preset preset = *this;
  for (Phases* phases : {&preset.for_hypergraphs, &preset.for_graphs}) {
    phases->runs = (phases->runs + 3) / 4;
    phases->bisection.runs = 1;
    phases->generations /= 4;
  }
  return preset;
}

Preset Preset::for_small_input() const {
  Preset preset = *this;
  for (Phases* phases : {&preset.for_hypergraphs, &preset.for_graphs}) {
    phases->runs = std::max(phases->runs, 6);
    phases->generations = std::max(phases->generations, 4);
  }
  return preset;
}

Preset Preset::for_core() const {
  Preset preset = is_hurried ? lighter() : *this;
  preset.for_hypergraphs.finds_communities = !is_hurried;
  return preset;
}

}  // namespace kinplace::detail

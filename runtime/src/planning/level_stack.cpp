#include "planning/level_stack.hpp"

#include <algorithm>
#include <utility>

#include "planning/coarsening.hpp"

namespace kinplace::detail {
namespace {

/// A graph coarsens better than a hypergraph, so its core can be smaller. A node should get enough
/// vertices to meet the usual limits, unless the core would then outgrow a rank's share.
Index core_size_for(const PlanningTask& task) {
  const BlockData& blocks = task.blocks;
  const Index nodes = task.machine.node_count();
  return std::max(task.is_like_a_graph() ? task.core_size / 3 : task.core_size,
                  std::clamp(blocks.firsts.back() / blocks.comm.size(), 16 * nodes, 160 * nodes));
}

/// Clusters grow by a few times on each level. Peeling makes them as large as they may get at once,
/// unless the limits are so tight that the levels in between are needed to meet them.
ClusteringTerms terms_for(const PlanningTask& task, const LevelStack& stack, Index count,
                          int stalls) {
  const auto nodes = static_cast<float>(task.machine.node_count());
  const float largest = 4 / static_cast<float>(stack.core_size);
  const float gradual = stalls > 1 ? largest : std::min(6 / static_cast<float>(count), largest);
  const float peeled = std::clamp(1 / (64 * nodes), largest, 8 * largest);
  const float slack = static_cast<float>(task.options.imbalance) / nodes * 0.999F;
  // Vertices that weigh next to nothing still take room, so that every node can get a cluster.
  const float least = 1 / (4 * static_cast<float>(count));
  std::vector<float> sizes = task.blocks.comm.together(
      [&] { return sizes_of(stack.stages.back().level.vertices, stack.totals); });
  std::ranges::replace_if(sizes, [&](float size) { return size < least; }, least);
  return {.sizes = std::move(sizes),
          .peeling_cap = std::clamp(slack, gradual, peeled),
          .cap = gradual,
          .stalls = stalls,
          .seed = scramble(task.options.seed + count + stalls)};
}

}  // namespace

LevelStack::LevelStack(const PlanningTask& task) : core_size(core_size_for(task)) {
  constexpr int most_stalls = 4;
  const Communicator& comm = task.blocks.comm;
  FirstLevel first = make_first_level(task);
  examples = std::move(first.examples);
  totals = totals_of(comm, first.level.vertices);
  Index count = comm.combine(Index{first.level.vertices.count()}, MPI_SUM);
  comm.together([&] { stages.push_back({std::move(first.level), std::move(first.clustering)}); });
  for (int stalls = 0;
       task.start == nullptr && count > (stalls > 1 ? 2 : 1) * core_size && stalls < most_stalls;) {
    Stage& fine = stages.back();
    auto [clustering, is_peeled, cap] =
        find_clusters(fine.level, terms_for(task, *this, count, stalls));
    const Index left = comm.combine(Index{clustering.count}, MPI_SUM);
    const bool has_stalled = left > count - count / (is_peeled ? 16 : 6);
    stalls = has_stalled ? std::max(stalls + 1, is_peeled ? 1 : 2) : 0;
    if (left < count - count / 32) {
      fine.is_settled = is_peeled;
      Stage coarse{contract(fine.level, clustering), std::move(clustering),
                   std::max(fine.grain, cap)};
      comm.together([&] { stages.push_back(std::move(coarse)); });
      count = left;
    }
  }
}

}  // namespace kinplace::detail

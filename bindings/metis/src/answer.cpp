#include "answer.hpp"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <optional>
#include <shared_mutex>
#include <utility>

#include <kinplace/partition/arrays.hpp>
#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/plan.hpp>

#include "balance.hpp"
#include "cores.hpp"
#include "real_metis.hpp"

namespace kinplace::metis {
namespace {

/// Plans take turns at METIS among themselves, so they share this. A call that is passed on to
/// METIS holds it alone.
std::shared_mutex metis_mutex;

std::vector<double> as_doubles(const std::vector<std::int64_t>& numbers) {
  return {numbers.begin(), numbers.end()};
}

/// Returns the graph for the planner, with the weights of its vertices if `is_weighed`.
Hierarchy edges_of(const Graph& graph, bool is_weighed, int threads) {
  const std::vector<double> weights =
      is_weighed ? as_doubles(graph.weights) : std::vector<double>{};
  return graph_from_csr(graph.neighbours.offsets, graph.neighbours.members,
                        {.weights = weights,
                         .weight_count = weights.empty() ? 1 : graph.weight_count,
                         .family_weights = as_doubles(graph.edge_weights),
                         .threads = threads});
}

/// Many programs pass METIS a matrix with its diagonal, or an edge for each shared face. The graph
/// is searched for those only once it has been refused.
Hierarchy checked_edges(Graph& graph, bool is_weighed, int threads) {
  try {
    return edges_of(graph, is_weighed, threads);
  } catch (const InputError&) {
    simplify(graph);
    return edges_of(graph, is_weighed, threads);
  }
}

/// Returns a net for each vertex and its neighbours. Its splits are the communication volume.
Hierarchy neighbourhoods_of(const Graph& graph, int threads) {
  Rows nets;
  for (std::int32_t vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    const std::span<const std::int32_t> neighbours = graph.neighbours[vertex];
    nets.members.push_back(vertex);
    nets.members.insert(nets.members.end(), neighbours.begin(), neighbours.end());
    nets.end_row();
  }
  return hypergraph_from_csr(graph.vertex_count(), nets.offsets, nets.members,
                             {.weights = as_doubles(graph.weights),
                              .weight_count = graph.weights.empty() ? 1 : graph.weight_count,
                              .family_weights = as_doubles(graph.sizes),
                              .threads = threads});
}

Answer with_cost(const Graph& graph, const Request& request, Parts parts) {
  const std::int64_t cost = request.minimises_volume() ? volume(graph, parts, request.part_count)
                                                       : edge_cut(graph, parts);
  return {std::move(parts), cost};
}

/// Returns the best of as many plans as the request asks for, or nothing if it asks for contiguous
/// parts and no plan has them.
std::optional<Answer> best_plan(const Graph& graph, const Hierarchy& hierarchy,
                                const Request& request, int threads) {
  const Limits limits(graph, request);
  const Machine machine = limits.machine();
  PlanOptions options{.imbalance = limits.imbalance(),
                      .seed = static_cast<std::uint64_t>(request.options.get(METIS_OPTION_SEED, 0)),
                      .threads = threads,
                      .connected = request.wants_contiguity()};
  const auto rank = [&](const Answer& found) {
    return std::pair(limits.overload(graph, found.parts), found.cost);
  };
  const std::shared_lock lock(metis_mutex);
  std::optional<Answer> best;
  for (auto left = request.options.get(METIS_OPTION_NCUTS, 1); left > 0; --left) {
    Answer found = with_cost(graph, request, make_plan(hierarchy, machine, options).node_of);
    if ((!options.connected || is_contiguous(graph, found.parts, request.part_count)) &&
        (!best || rank(found) < rank(*best))) {
      best = std::move(found);
    }
    options.seed += std::uint64_t{1} << 32;
  }
  return best;
}

}  // namespace

Answer answer(Graph graph, const Request& request) {
  const RealMetis& metis = RealMetis::get();
  const int threads = allowed_threads();
  if (std::ranges::count(graph.weights, 0) == std::ssize(graph.weights)) {
    graph.weights.clear();  // any partition would be balanced, so the vertices are counted
  }
  const bool needs_metis = request.needs_metis();
  Hierarchy hierarchy = checked_edges(graph, !needs_metis, threads);
  Parts parts(graph.vertex_count(), 0);
  if (request.part_count == 1 || parts.empty()) {
    return {std::move(parts)};
  }
  require(!request.wants_contiguity() || is_contiguous(graph, parts, 1), METIS_ERROR);
  if (graph.vertex_count() <= request.part_count && request.has_equal_targets()) {
    std::iota(parts.begin(), parts.end(), 0);
    return with_cost(graph, request, std::move(parts));
  }
  if (!needs_metis) {
    if (request.minimises_volume()) {
      hierarchy = neighbourhoods_of(graph, threads);
    }
    if (std::optional<Answer> planned = best_plan(graph, hierarchy, request, threads)) {
      return std::move(*planned);
    }
  }
  const std::unique_lock lock(metis_mutex);
  return with_cost(graph, request, metis.partition(graph, request));
}

}  // namespace kinplace::metis

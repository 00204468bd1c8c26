#include "planning/standing.hpp"

#include <algorithm>
#include <numeric>

#include "mpi/all_to_all.hpp"

namespace kinplace::detail {
namespace {

/// Returns the splits and strays of the own families, between the places that `place_of` gives.
template <class PlaceOf>
std::pair<Weight, Weight> own_cost(const Level& level, NodeId places, const PlaceOf& place_of) {
  Weight splits = 0;
  Weight strays = 0;
  std::vector<Index> last_family(places, -1);
  for (Index family = 0; family < level.family_count(); ++family) {
    Weight holders = 0;
    for (const std::int32_t member : level.members[family]) {
      holders += std::exchange(last_family[place_of(member)], family) == family ? 0 : 1;
    }
    splits += (holders - 1) * level.weights[family];
    if (const std::int32_t parent = level.parent(family);
        parent != Level::none && last_family[place_of(parent)] != family) {
      strays += level.weights[family];
    }
  }
  return {splits, strays};
}

}  // namespace

std::vector<Weight> sum_by_node(std::span<const Weight> values, std::span<const NodeId> node_of,
                                NodeId nodes) {
  std::vector<Weight> sums(nodes);
  for (std::size_t vertex = 0; vertex < values.size(); ++vertex) {
    sums[node_of[vertex]] += values[vertex];
  }
  return sums;
}

Weight moved_weight(const Vertices& vertices, std::span<const NodeId> node_of) {
  Weight moved = 0;
  const auto previous = vertices[Vertices::previous_node];
  for (std::size_t vertex = 0; vertex < previous.size(); ++vertex) {
    if (previous[vertex] != node_of[vertex] && previous[vertex] != OldPlan::new_entity) {
      moved += vertices[Vertices::move_weight][vertex];
    }
  }
  return moved;
}

Standing::Standing(const Level& level, std::span<const NodeId> node_of, const NodeLimits& limits) {
  const Communicator& comm = *level.comm;
  const auto nodes = static_cast<NodeId>(limits.memory.size());
  std::array<Weight, 4> sums{};
  std::vector<Weight> holders;
  comm.together([&] {
    holders.resize(nodes);
    for (const NodeId node : node_of.first(level.vertices.count())) {
      holders[node] = 1;
    }
    std::tie(sums[0], sums[1]) = own_cost(level, nodes, [&](int pin) { return node_of[pin]; });
    if (!limits.hosts.empty()) {
      sums[2] = own_cost(level, nodes, [&](int pin) { return limits.hosts[node_of[pin]]; }).first;
    }
    sums[3] = moved_weight(level.vertices, node_of);
    loads.resize(level.vertices.column_count());
    for (int column = Vertices::memory; column < level.vertices.column_count(); ++column) {
      loads[column] = sum_by_node(level.vertices[column], node_of, nodes);
    }
    is_overloaded.resize(nodes);
  });
  combine_all(comm, sums);
  combine_all(comm, holders);
  empty_nodes = static_cast<NodeId>(std::ranges::count(holders, 0));
  std::tie(splits, strays, host_splits, moved) = std::tuple_cat(sums);
  std::ranges::for_each(loads, [&](std::vector<Weight>& column) { combine_all(comm, column); });
  for (std::size_t which = 0; which < limits.most.size(); ++which) {
    const std::vector<Weight>& load = loads[Vertices::first_weight + which];
    Weight missed = 0;
    for (NodeId node = 0; node < nodes; ++node) {
      const Weight excess = load[node] - limits.most[which][node];
      const Weight lack = limits.least.empty() ? 0 : limits.least[which][node] - load[node];
      missed += std::max({excess, lack, Weight{0}});
      is_overloaded[node] = is_overloaded[node] || excess > 0;
    }
    imbalance += double(missed) / double(std::reduce(load.begin(), load.end(), Weight{1}));
  }
}

}  // namespace kinplace::detail

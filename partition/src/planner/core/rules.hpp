#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include <kinplace/partition/machine.hpp>

#include "partition/hierarchy_data.hpp"
#include "planner/core/labels.hpp"
#include "planner/core/lists.hpp"

namespace kinplace::detail {

/// An entity, or a cluster of entities that stay together.
using Vertex = std::int32_t;

/// The number of a set of nodes that a vertex may be on.
using Domain = std::int32_t;
inline constexpr Domain anywhere = 0;

/// Distinct sets of nodes. The set of `anywhere` is not stored.
class Domains {
 public:
  /// Returns the domain of these nodes, which must be in ascending order. There may be none.
  Domain add(std::vector<NodeId> nodes);
  Domain intersect(Domain a, Domain b);

  [[nodiscard]] Domain count() const { return static_cast<Domain>(sets_.size()); }
  [[nodiscard]] std::span<const NodeId> nodes(Domain domain) const { return sets_[domain]; }
  [[nodiscard]] bool is_void(Domain domain) const {
    return domain != anywhere && sets_[domain].empty();
  }
  [[nodiscard]] bool holds(Domain domain, NodeId node) const {
    return domain == anywhere || std::ranges::binary_search(sets_[domain], node);
  }

 private:
  std::vector<std::vector<NodeId>> sets_{{}};
  std::map<std::vector<NodeId>, Domain> numbers_;
  std::map<std::pair<Domain, Domain>, Domain> intersections_;
};

/// Weight that an old plan had on a node.
struct PreviousLoad {
  NodeId previous_node;
  Weight weight;
};

/// What vertices ask of their nodes. The arrays are indexed by vertex, and empty if unused.
struct Rules {
  Domains domains;
  std::vector<Domain> domain_of;
  std::vector<Weight> memory_of;
  /// The apart groups of each vertex. The vertices of a group must be on different hosts.
  SparseLists<std::int32_t> apart;
  /// The weight that each vertex had on each of its previous nodes, the heaviest first.
  SparseLists<PreviousLoad> previous_loads;

  [[nodiscard]] Domain domain(Vertex vertex) const {
    return domain_of.empty() ? anywhere : domain_of[vertex];
  }
  [[nodiscard]] bool allows(Vertex vertex, NodeId node) const {
    return domains.holds(domain(vertex), node);
  }
  [[nodiscard]] bool is_pinned(Vertex vertex) const {
    return domains.nodes(domain(vertex)).size() == 1;
  }
  [[nodiscard]] Weight memory(Vertex vertex) const {
    return memory_of.empty() ? 0 : memory_of[vertex];
  }
  /// Returns the node that had most of the vertex's weight in the old plan, or `unlabelled`.
  [[nodiscard]] NodeId previous_node(Vertex vertex) const {
    return previous_loads[vertex].empty() ? unlabelled
                                          : previous_loads[vertex].front().previous_node;
  }
  /// Returns the weight that has moved if the vertex is on that node.
  [[nodiscard]] Weight moved(Vertex vertex, NodeId node) const {
    Weight weight = 0;
    for (const PreviousLoad& previous_load : previous_loads[vertex]) {
      weight += previous_load.previous_node == node ? 0 : previous_load.weight;
    }
    return weight;
  }
  /// Tells whether the vertex has a hard constraint of its own, or moves weight wherever it is.
  [[nodiscard]] bool binds(Vertex vertex) const {
    return domain(vertex) != anywhere || memory(vertex) > 0 || !apart[vertex].empty() ||
           previous_loads[vertex].size() > 1;
  }
  [[nodiscard]] bool empty() const {
    return domain_of.empty() && memory_of.empty() && apart.empty() && previous_loads.empty();
  }
};

/// Returns the rules of a vertex for each label. Rules that its members cannot meet on one node are
/// dropped, and apply again on the finer level.
[[nodiscard]] Rules contract(const Rules& rules, const Labels& labels);

/// Returns the rules of some vertices, in their order, with the nodes renumbered. `node_for` has
/// the new number of each node, or `unlabelled`; several may share one. A domain left empty is
/// dropped.
[[nodiscard]] Rules translate(const Rules& rules, std::span<const Vertex> vertices,
                              std::span<const NodeId> node_for);

}  // namespace kinplace::detail

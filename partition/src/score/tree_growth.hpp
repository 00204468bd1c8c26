// Grows the trees that tree_packing.hpp packs. Dijkstra's search adds nets in the order of their
// distance from a root, with their prices as lengths. It stops when the tree is too heavy for a
// node and the next net would raise its price, which is at most the weighted sum of the distances
// over the excess weight. The queue has buckets that are about 1% wide, so a search takes linear
// time. The paths are then only nearly shortest, but every tree gives a valid inequality.
//
// A net that leads to a whole node's weight costs no more if it leads to more. So where there are
// many nodes, a second search counts the first tree's heavy nets, its trunk, as paid for.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "score/net_graph.hpp"

namespace kinplace::detail {

/// The inequality that a tree proves: in every plan within the limits, the sum over its terms of
/// share * (nodes that the net spans - 1) is at least 1.
struct TreeInequality {
  struct Term {
    std::int32_t net;
    double share;
  };
  /// It is empty if the search found no tree that is too heavy for a node.
  std::vector<Term> terms;
  std::int64_t steps = 0;  ///< The work of the search.
};

/// The working memory of one thread's searches.
class TreeGrower {
 public:
  /// Overwrites `tree`, which depends only on the arguments. Every call must have the same graph.
  void grow(const NetGraph& graph, std::span<const double> prices, std::int32_t root,
            TreeInequality& tree);

 private:
  static constexpr std::int32_t no_branch = -1;

  /// A net that the search has seen, from a vertex of the branch `above`.
  struct Candidate {
    std::int32_t net;
    std::int32_t above;
    double distance;
  };
  /// A net of the tree, with the weight that the tree reaches through it.
  struct Branch {
    std::int32_t net;
    std::int32_t above;
    Weight weight;
  };

  /// Fills `branches_`, and returns by how much the tree's weight exceeds the limit.
  [[nodiscard]] Weight search(const NetGraph& graph, std::span<const double> prices,
                              std::int32_t root, double trunk_price);
  [[nodiscard]] double mark_trunk(const NetGraph& graph, std::span<const double> prices);
  void reach(const NetGraph& graph, std::span<const double> prices, std::int32_t vertex,
             std::int32_t branch, double distance);
  [[nodiscard]] Weight add_branch(const NetGraph& graph, std::span<const double> prices,
                                  Candidate candidate);

  std::vector<std::vector<Candidate>> buckets_;
  std::size_t last_bucket_ = 0;
  std::vector<Branch> branches_;
  /// The number of the last search that saw each vertex and each net. The numbers are even, and a
  /// net in the trunk has the odd number before that of the search that will use it.
  std::vector<std::uint32_t> vertex_marks_;
  std::vector<std::uint32_t> net_marks_;
  std::uint32_t search_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace kinplace::detail

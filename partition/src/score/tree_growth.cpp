#include "score/tree_growth.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

namespace kinplace::detail {
namespace {

constexpr std::int64_t bucket_count = std::int64_t{24} * 64;

/// The top bits of a positive double rise with it. These give 64 buckets to each power of two from
/// 2^-18 to 2^6, and distances beyond that range share the first and the last.
std::size_t bucket_of(double distance) {
  const auto top_bits = [](double value) { return std::bit_cast<std::int64_t>(value) >> 46; };
  return std::clamp<std::int64_t>(top_bits(distance) - top_bits(0x1p-18), 0, bucket_count - 1);
}

}  // namespace

inline void TreeGrower::reach(const NetGraph& graph, std::span<const double> prices,
                              std::int32_t vertex, std::int32_t branch, double distance) {
  const std::uint32_t number = search_;
  vertex_marks_[vertex] = number;
  steps_ += std::ssize(graph.nets_of(vertex));
  for (const std::int32_t net : graph.nets_of(vertex)) {
    // A net is as long from one pin as from another, so its first distance is final.
    if (const std::uint32_t mark = net_marks_[net]; mark != number) {
      net_marks_[net] = number;
      const double further = distance + (mark == number - 1 ? 0 : prices[net]);
      const std::size_t bucket = bucket_of(further);
      buckets_[bucket].push_back({net, branch, further});
      last_bucket_ = std::max(last_bucket_, bucket);
    }
  }
}

/// Adds the net and its members to the tree, and returns the weight that is new.
Weight TreeGrower::add_branch(const NetGraph& graph, std::span<const double> prices,
                              Candidate candidate) {
  const auto branch = static_cast<std::int32_t>(branches_.size());
  Weight weight = graph.leaf_weights[candidate.net];
  steps_ += 4 + std::ssize(graph.pins_of(candidate.net));
  for (const std::int32_t vertex : graph.pins_of(candidate.net)) {
    if (vertex_marks_[vertex] != search_) {
      weight += graph.vertex_weights[vertex];
      reach(graph, prices, vertex, branch, candidate.distance);
    }
  }
  branches_.push_back({candidate.net, candidate.above, weight});
  return weight;
}

Weight TreeGrower::search(const NetGraph& graph, std::span<const double> prices, std::int32_t root,
                          double trunk_price) {
  branches_.clear();
  last_bucket_ = 0;
  steps_ += 100;  // for the walk over the buckets
  search_ += 2;

  reach(graph, prices, root, no_branch, 0);
  Weight excess = graph.vertex_weights[root] - graph.limit;
  double distances = trunk_price;  // plus weight * distance for each of the tree's entities
  bool is_done = false;
  for (std::size_t bucket = 0; bucket <= last_bucket_; ++bucket) {
    for (std::size_t at = 0; at < buckets_[bucket].size() && !is_done; ++at) {
      const Candidate next = buckets_[bucket][at];
      is_done = excess > 0 && next.distance * static_cast<double>(excess) > distances;
      if (!is_done) {
        const Weight added = add_branch(graph, prices, next);
        excess += added;
        distances += next.distance * static_cast<double>(added);
      }
    }
    buckets_[bucket].clear();
  }
  for (const Branch& branch : std::views::reverse(branches_)) {
    if (branch.above != no_branch) {
      branches_[branch.above].weight += branch.weight;
    }
  }
  return excess;
}

/// Marks the last tree's trunk for the next search, and returns its price times its weight.
double TreeGrower::mark_trunk(const NetGraph& graph, std::span<const double> prices) {
  double price = 0;
  for (const Branch& branch : branches_) {
    if (branch.weight > graph.limit / 2) {
      net_marks_[branch.net] = search_ + 1;
      price += prices[branch.net] * static_cast<double>(std::min(branch.weight, graph.limit));
    }
  }
  return price;
}

void TreeGrower::grow(const NetGraph& graph, std::span<const double> prices, std::int32_t root,
                      TreeInequality& tree) {
  constexpr Weight many_nodes = 16;
  buckets_.resize(bucket_count);
  vertex_marks_.resize(graph.vertex_weights.size());
  net_marks_.resize(graph.nets.size());
  steps_ = 0;
  Weight excess = search(graph, prices, root, 0);
  if (graph.full_nodes >= many_nodes) {
    excess = search(graph, prices, root, mark_trunk(graph, prices));
  }
  tree.steps = steps_;
  tree.terms.clear();
  const Weight most = std::min(excess, graph.limit);
  for (const Branch& branch : branches_) {
    if (const Weight share = std::min(branch.weight, most); share > 0) {
      tree.terms.push_back({branch.net, static_cast<double>(share) / static_cast<double>(excess)});
    }
  }
}

}  // namespace kinplace::detail

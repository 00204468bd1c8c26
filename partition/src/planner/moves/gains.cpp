#include "planner/moves/gains.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {
namespace {

constexpr std::size_t widest_net = 128;
/// A row holds its heaviest links only, if there are more than this.
constexpr std::size_t most_links = 1024;
constexpr std::int16_t spare_links = 2;

}  // namespace

Gains::Gains(const Hypergraph& graph, const Goal& goal, Assignment node_of)
    : placement_(graph, goal, std::move(node_of)),
      ignored_(graph.net_count()),
      entries_(graph.vertex_count()),
      weight_to_(goal.node_count(), 0) {
  for (Net net = 0; net < graph.net_count(); ++net) {
    ignored_[net] = placement_.shares(net).size() > widest_net;
  }
}

void Gains::move(Vertex vertex, NodeId to) {
  apply<false>(vertex, to);
}

std::span<const Vertex> Gains::move_and_list(Vertex vertex, NodeId to) {
  listed_.clear();
  apply<true>(vertex, to);
  return listed_;
}

void Gains::adopt(const Assignment& node_of) {
  for (Vertex vertex = 0; vertex < std::ssize(node_of); ++vertex) {
    if (node_of[vertex] != placement_.node_of(vertex)) {
      move(vertex, node_of[vertex]);
    }
  }
}

template <bool list>
void Gains::apply(Vertex vertex, NodeId to) {
  const Hypergraph& graph = placement_.graph();
  entries_[vertex].size = unknown;
  placement_.move(vertex, to, [&](Net net, Placement::Share left, Placement::Share joined) {
    work_ += std::ssize(placement_.shares(net));
    if (is_ignored_after_move(net)) {
      return;
    }
    const Weight weight = graph.net_weight(net);
    if (left.count == 1) {
      entries_[left.pin_xor].base += weight;
    }
    if (joined.count == 2) {
      entries_[joined.pin_xor ^ vertex].base -= weight;
    }
    if (left.count == 0 || joined.count == 1) {
      work_ += std::ssize(graph.pins(net));
      for (const Vertex pin : graph.pins(net)) {
        if (left.count == 0) {
          change_link(pin, left.node, -weight);
        }
        if (joined.count == 1) {
          change_link(pin, to, weight);
        }
      }
    }
    if constexpr (list) {
      list_followers(net, left, joined);
    }
  });
}

bool Gains::is_ignored_after_move(Net net) {
  if (!ignored_[net] && placement_.shares(net).size() > widest_net) {
    ignored_[net] = true;
    for (const Vertex pin : placement_.graph().pins(net)) {
      entries_[pin].size = unknown;
    }
  }
  return ignored_[net];
}

/// Pins that can now follow for free, and the last few that keep a net on the old node.
void Gains::list_followers(Net net, const Placement::Share& left, const Placement::Share& joined) {
  constexpr std::size_t largest_scanned = 200;
  constexpr std::int32_t few = 4;
  const auto pins = placement_.graph().pins(net);
  if (joined.count == 1 && pins.size() <= largest_scanned) {
    listed_.insert(listed_.end(), pins.begin(), pins.end());
  } else if (left.count == 1) {
    listed_.push_back(left.pin_xor);
  } else if (left.count > 1 && left.count <= few && pins.size() <= largest_scanned) {
    work_ += std::ssize(pins);
    std::ranges::copy_if(pins, std::back_inserter(listed_),
                         [&](Vertex pin) { return placement_.node_of(pin) == left.node; });
  }
}

void Gains::compute(Vertex vertex) {
  const Hypergraph& graph = placement_.graph();
  const NodeId own = placement_.node_of(vertex);
  Weight base = 0;
  linked_.clear();
  for (const Net net : graph.nets(vertex)) {
    if (ignored_[net]) {
      continue;
    }
    const Weight weight = graph.net_weight(net);
    work_ += std::ssize(placement_.shares(net));
    for (const Placement::Share& share : placement_.shares(net)) {
      if (share.node == own) {
        base -= share.count > 1 ? weight : 0;
        continue;
      }
      if (weight_to_[share.node] == 0) {
        linked_.push_back(share.node);
      }
      weight_to_[share.node] += weight;
    }
  }
  store(entries_[vertex]);
  entries_[vertex].base = base;
}

void Gains::store(Entry& entry) {
  if (linked_.size() > most_links) {
    std::ranges::stable_sort(linked_, std::greater{}, [&](NodeId to) { return weight_to_[to]; });
  }
  const auto size = static_cast<std::int16_t>(std::min(linked_.size(), most_links));
  if (size > entry.capacity) {
    const std::int64_t pins = placement_.graph().pin_count();
    if (std::ssize(links_) > std::clamp<std::int64_t>(2 * pins, 1 << 20, 1 << 30)) {
      links_.clear();
      std::ranges::fill(entries_, Entry{});
    }
    entry.first = static_cast<std::uint32_t>(links_.size());
    entry.capacity = static_cast<std::int16_t>(size + spare_links);
    links_.resize(links_.size() + entry.capacity);
  }
  entry.size = size;
  for (std::int16_t i = 0; i < size; ++i) {
    links_[entry.first + i] = {weight_to_[linked_[i]], linked_[i]};
  }
  for (const NodeId node : linked_) {
    weight_to_[node] = 0;
  }
}

void Gains::change_link(Vertex vertex, NodeId node, Weight change) {
  Entry& entry = entries_[vertex];
  if (entry.size == unknown) {
    return;
  }
  Link* const links = links_.data() + entry.first;
  for (std::int16_t i = 0; i < entry.size; ++i) {
    if (links[i].node == node) {
      links[i].weight += change;
      if (links[i].weight <= 0) {
        links[i] = links[--entry.size];
      }
      return;
    }
  }
  if (entry.size == entry.capacity || change < 0) {
    entry.size = unknown;
  } else {
    links[entry.size++] = {change, node};
  }
}

}  // namespace kinplace::detail

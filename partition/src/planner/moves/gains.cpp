#include "planner/moves/gains.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "partition/scramble.hpp"

namespace kinplace::detail {
namespace {

Gains::Link* allocate_links(std::int32_t count, Gains::Reader& reader) {
  return std::pmr::polymorphic_allocator<Gains::Link>(&reader.arena).allocate(count);
}

/// Tallies the vertex's affinities to other nodes, and returns that to its own.
Weight tally_arcs(const Placement& placement, Vertex vertex, Tally<Weight>& affinities) {
  const NodeId own = placement.node_of(vertex);
  Weight to_own = 0;
  for (const Arc& arc : placement.graph().arcs(vertex)) {
    if (const NodeId node = placement.node_of(arc.to); node == own) {
      to_own += arc.weight;
    } else {
      affinities.add(node, arc.weight);
    }
  }
  return to_own;
}

/// Does what tally_arcs does, in the general layout.
Weight tally_nets(const Placement& placement, Vertex vertex, Tally<Weight>& affinities) {
  const NodeId own = placement.node_of(vertex);
  Weight to_own = 0;
  for (const Net net : placement.graph().nets(vertex)) {
    if (is_wide(placement, net)) {
      continue;
    }
    const Weight weight = placement.graph().net_weight(net);
    for (const Placement::Share& share : placement.shares(net)) {
      if (share.node != own) {
        affinities.add(share.node, weight);
      } else if (share.count > 1) {
        to_own += weight;
      }
    }
  }
  return to_own;
}

}  // namespace

Gains::Gains(const Hypergraph& graph, const Goal& goal, Assignment node_of)
    : placement_(graph, goal, std::move(node_of)),
      states_(graph.vertex_count(), State::unused),
      entries_(graph.vertex_count()) {}

void Gains::compute_once(Vertex vertex, Reader& reader) {
  const std::atomic_ref state(states_[vertex]);
  for (State seen = state.load(); seen != State::known; seen = state.load()) {
    if (seen == State::computing || !state.compare_exchange_strong(seen, State::computing)) {
      std::this_thread::yield();
      continue;
    }
    if (seen == State::unused) {
      entries_[vertex] = {};
    }
    try {
      compute(vertex, reader);
    } catch (...) {
      state.store(State::unused);  // or other threads would wait for ever
      throw;
    }
    state.store(State::known, std::memory_order_release);
  }
}

std::int32_t Gains::most_links(Vertex vertex) const {
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(2 * placement_.graph().degree(vertex), 16, 1024));
}

void Gains::compute(Vertex vertex, Reader& reader) {
  Tally<Weight>& affinities = reader.affinities;
  affinities.reserve(placement_.goal().node_count());
  const Weight base = -(placement_.graph().is_plain() ? tally_arcs(placement_, vertex, affinities)
                                                      : tally_nets(placement_, vertex, affinities));
  Entry& entry = entries_[vertex];
  const auto all = static_cast<std::int32_t>(affinities.size());
  entry.base = base;
  entry.size = all <= 16 ? all : std::min(all, most_links(vertex));
  if (entry.size > entry.capacity) {
    entry.capacity = entry.size + entry.size / 2 + 1;
    entry.links = allocate_links(entry.capacity, reader);
  }
  reader.links.resize(all > entry.size ? all : 0);
  Link* next = reader.links.empty() ? entry.links : reader.links.data();
  affinities.drain([&](NodeId node, Weight weight) { *next++ = {weight, node}; });
  if (!reader.links.empty()) {
    std::ranges::nth_element(reader.links, reader.links.begin() + entry.size, {}, [&](Link link) {
      return std::pair(-link.weight, scramble(std::uint64_t(vertex) << 32 | link.node));
    });
    std::copy_n(reader.links.begin(), entry.size, entry.links);
  }
}

void Gains::change(Vertex vertex, NodeId node, Weight amount) {
  if (states_[vertex] != State::known) {
    return;
  }
  Entry& entry = entries_[vertex];
  if (node == placement_.node_of(vertex)) {
    entry.base -= amount;
    return;
  }
  const std::span links(entry.links, entry.size);
  work_ += entry.size / 4;
  if (const auto link = std::ranges::find(links, node, &Link::node); link != links.end()) {
    link->weight += amount;
    if (link->weight <= 0) {
      *link = links[--entry.size];
    }
  } else if (amount > 0 && entry.size >= most_links(vertex)) {
    Link& weakest = *std::ranges::min_element(links, {}, &Link::weight);
    weakest = weakest.weight <= amount ? Link{amount, node} : weakest;
  } else if (amount > 0) {
    if (entry.size == entry.capacity) {
      entry.capacity = 2 * entry.size + 1;
      entry.links = allocate_links(entry.capacity, own_reader_);
      std::ranges::copy(links, entry.links);
    }
    entry.links[entry.size++] = {amount, node};
  }
}

void Gains::forget(Vertex vertex) {
  const std::atomic_ref state(states_[vertex]);
  if (state.load(std::memory_order_relaxed) == State::known) {
    state.store(State::stale, std::memory_order_relaxed);
  }
}

std::span<const Vertex> Gains::move(Vertex vertex, NodeId to) {
  const Hypergraph& graph = placement_.graph();
  const NodeId from = placement_.node_of(vertex);
  followers_.clear();
  forget(vertex);
  placement_.reassign(vertex, to);
  work_ += graph.degree(vertex);
  if (!graph.is_plain()) {
    for (const Net net : graph.nets(vertex)) {
      move_pin(net, vertex, from, to);
    }
    return followers_;
  }
  for (const Arc& arc : graph.arcs(vertex)) {
    const NodeId node = placement_.node_of(arc.to);
    placement_.cost_ += (node == from ? arc.weight : 0) - (node == to ? arc.weight : 0);
    change(arc.to, from, -arc.weight);
    change(arc.to, to, arc.weight);
    if (node != to) {
      followers_.push_back(arc.to);
    }
  }
  return followers_;
}

void Gains::move_pin(Net net, Vertex vertex, NodeId from, NodeId to) {
  const Weight weight = placement_.graph().net_weight(net);
  const auto pins = placement_.graph().pins(net);
  const bool was_wide = is_wide(placement_, net);
  const Placement::Share left = placement_.remove_pin(net, vertex, from);
  const Placement::Share joined = placement_.add_pin(net, vertex, to);
  placement_.cost_ += (joined.count == 1 ? weight : 0) - (left.count == 0 ? weight : 0);
  work_ += std::ssize(placement_.shares(net));
  if (was_wide != is_wide(placement_, net)) {
    std::ranges::for_each(pins, [&](Vertex pin) { forget(pin); });
  }
  if (was_wide) {
    return;
  }
  const auto change_all = [&](NodeId node, Weight amount) {
    work_ += std::ssize(pins);
    std::ranges::for_each(pins, [&](Vertex pin) { change(pin, node, amount); });
  };
  if (left.count <= 1) {
    left.count == 0 ? change_all(from, -weight) : change(left.pin_xor, from, -weight);
  }
  if (joined.count <= 2) {
    joined.count == 1 ? change_all(to, weight) : change(joined.pin_xor ^ vertex, to, weight);
  }
  // The followers are the pins that can now come for free, and the last few that stay behind.
  if (joined.count == 1 && pins.size() <= largest_followed_net) {
    followers_.insert(followers_.end(), pins.begin(), pins.end());
  } else if (left.count == 1) {
    followers_.push_back(left.pin_xor);
  } else if (left.count > 1 && left.count <= few_pins && pins.size() <= largest_followed_net) {
    std::ranges::copy_if(pins, std::back_inserter(followers_),
                         [&](Vertex pin) { return placement_.node_of(pin) == from; });
  }
}

void Gains::move_all(std::span<const Move> moves, Bitmap& touched) {
  const Hypergraph& graph = placement_.graph();
  if (graph.is_plain()) {
    targets_.resize(graph.vertex_count());
    for (const auto [vertex, to] : moves) {
      targets_[vertex] = to + 1;
    }
    placement_.cost_ += sum_chunks(std::ssize(moves), 256, [&](int begin, int end) {
      return move_ends(moves.subspan(begin, end - begin), touched);
    });
  } else {
    // Each net belongs to one thread, which makes the moves on it in their order.
    const std::int64_t work = 8 * std::ssize(moves) * graph.pin_count() / graph.vertex_count();
    const std::int32_t parts = std::min(count_parts(work, 0), 16);
    std::atomic<Weight> rise = 0;
    for_parts(graph.net_count(), parts,
              [&](int, Net begin, Net end) { rise += move_pins(moves, begin, end, touched); });
    placement_.cost_ += rise;
  }
  for (const auto [vertex, to] : moves) {
    forget(vertex);
    touched.insert(vertex);
    placement_.reassign(vertex, to);
    if (graph.is_plain()) {
      targets_[vertex] = 0;
    }
  }
}

/// Moves the ends of edges and returns the rise in cost. If both ends move, the lower one counts
/// it.
Weight Gains::move_ends(std::span<const Move> moves, Bitmap& touched) {
  Weight rise = 0;
  for (const auto [vertex, to] : moves) {
    const NodeId from = placement_.node_of(vertex);
    for (const Arc& arc : placement_.graph().arcs(vertex)) {
      const NodeId before = placement_.node_of(arc.to);
      const bool stays = targets_[arc.to] == 0;
      const NodeId after = stays ? before : targets_[arc.to] - 1;
      const Weight weight = stays || vertex < arc.to ? arc.weight : 0;
      rise += (after != to ? weight : 0) - (before != from ? weight : 0);
      forget(arc.to);
      touched.insert_shared(arc.to);
    }
  }
  return rise;
}

/// Makes the moves on the nets from `begin` to `end`, and returns the rise in cost.
Weight Gains::move_pins(std::span<const Move> moves, Net begin, Net end, Bitmap& touched) {
  const Hypergraph& graph = placement_.graph();
  const auto touch = [&](Vertex pin) {
    forget(pin);
    touched.insert_shared(pin);
  };
  Bitmap changed(end - begin);
  Weight rise = 0;
  for (const auto [vertex, to] : moves) {
    const auto nets = graph.nets(vertex);
    for (auto net = std::ranges::lower_bound(nets, begin); net != nets.end() && *net < end; ++net) {
      const Placement::Share left = placement_.remove_pin(*net, vertex, placement_.node_of(vertex));
      const Placement::Share joined = placement_.add_pin(*net, vertex, to);
      rise += graph.net_weight(*net) * (int{joined.count == 1} - int{left.count == 0});
      if (left.count == 1) {
        touch(left.pin_xor);
      }
      if (joined.count == 2) {
        touch(joined.pin_xor ^ vertex);
      }
      if (left.count == 0 || joined.count == 1) {
        changed.insert(*net - begin);
      }
    }
  }
  changed.for_each(0, end - begin, [&](Net offset) {
    const auto pins = graph.pins(begin + offset);
    for (const Vertex pin : pins) {
      pins.size() <= largest_followed_net ? touch(pin) : forget(pin);
    }
  });
  return rise;
}

void Gains::adopt(const Assignment& node_of) {
  Bitmap touched(placement_.graph().vertex_count());
  adopt(node_of, touched);
}

void Gains::adopt(const Assignment& node_of, Bitmap& touched) {
  const auto differences = [&](Vertex vertex, Vertex end, Buffer<Move>& moves) {
    for (; vertex < end; ++vertex) {
      if (node_of[vertex] != placement_.node_of(vertex)) {
        moves.push_back({vertex, node_of[vertex]});
      }
    }
  };
  move_all(collect<Move>(std::ssize(node_of), light_chunk, differences), touched);
}

}  // namespace kinplace::detail

#include "planner/initial/two_way_fm.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {
namespace {

constexpr NodeId neither = -1;

}  // namespace

TwoWayFm::TwoWayFm(const Hypergraph& graph, const Goal& sides)
    : graph_(graph),
      goal_(sides),
      queues_{MoveQueue<Weight>(graph.vertex_count()), MoveQueue<Weight>(graph.vertex_count())} {}

Candidate TwoWayFm::refine(Assignment sides, Random& random) {
  load(std::move(sides));
  return improve(random);
}

Candidate TwoWayFm::grow(NodeId side, Random& random) {
  const NodeId rest = 1 - side;
  load(Assignment(graph_.vertex_count(), rest));
  const std::vector<Vertex> seeds = random.permutation(graph_.vertex_count());
  auto seed = seeds.begin();
  while (excess_[0][rest] > excess_[0][side]) {
    seed = std::find_if(seed, seeds.end(), [&](Vertex vertex) { return locked_[vertex] == 0; });
    if (seed == seeds.end()) {
      break;
    }
    const Vertex vertex = queues_[rest].empty() ? *seed : queues_[rest].pop();
    locked_[vertex] = 1;
    if (excess(side, vertex) <= 0) {
      move<true>(vertex);
    }
  }
  return improve(random);
}

void TwoWayFm::load(Assignment sides) {
  sides_ = std::move(sides);
  cut_ = 0;
  excess_.assign(1, {-goal_.limits[0], -goal_.limits[1]});
  for (const std::vector<Weight>& limits : goal_.column_limits) {
    excess_.push_back({-limits[0], -limits[1]});
  }
  gains_.assign(graph_.vertex_count(), 0);
  locked_.assign(graph_.vertex_count(), 0);
  for (Vertex vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
    shift_load(vertex, sides_[vertex], 1);
  }
  graph_.is_plain() ? load_arcs() : load_nets();
}

void TwoWayFm::shift_load(Vertex vertex, NodeId side, Weight sign) {
  excess_[0][side] += sign * graph_.weight(vertex);
  for (std::size_t column = 1; column < excess_.size(); ++column) {
    excess_[column][side] += sign * graph_.columns()[column - 1][vertex];
  }
}

Weight TwoWayFm::excess(NodeId side, Vertex added) const {
  Weight most = excess_[0][side] + (added == unlabelled ? 0 : graph_.weight(added));
  for (std::size_t column = 1; column < excess_.size(); ++column) {
    const Weight more = added == unlabelled ? 0 : graph_.columns()[column - 1][added];
    most = std::max(most, excess_[column][side] + more);
  }
  return most;
}

void TwoWayFm::load_arcs() {
  volumes_.resize(graph_.vertex_count());
  for (Vertex vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
    Weight volume = 0;
    Weight cut = 0;
    for (const Arc& arc : graph_.arcs(vertex)) {
      volume += arc.weight;
      cut += Weight{sides_[arc.to] ^ sides_[vertex]} * arc.weight;
    }
    volumes_[vertex] = volume;
    gains_[vertex] = 2 * cut - volume;
    cut_ += sides_[vertex] * cut;
  }
}

void TwoWayFm::load_nets() {
  nets_.assign(graph_.net_count(), {});
  for (Net net = 0; net < graph_.net_count(); ++net) {
    NetState& state = nets_[net];
    for (const Vertex pin : graph_.pins(net)) {
      ++state.count[sides_[pin]];
      state.pin_xor[sides_[pin]] ^= pin;
    }
    const Weight weight = graph_.net_weight(net);
    if (state.count[0] == 0 || state.count[1] == 0) {
      for (const Vertex pin : graph_.pins(net)) {
        gains_[pin] -= weight;
      }
      continue;
    }
    cut_ += weight;
    for (const NodeId side : {0, 1}) {
      if (state.count[side] == 1) {
        gains_[state.pin_xor[side]] += weight;
      }
    }
  }
}

Candidate TwoWayFm::improve(Random& random) {
  constexpr int most_passes = 5;
  for (int passes = 0; passes < most_passes && pass(random); ++passes) {
  }
  queues_[0].clear();
  queues_[1].clear();
  return {std::move(sides_), quality()};
}

bool TwoWayFm::pass(Random& random) {
  const std::size_t patience = std::clamp<int>(graph_.vertex_count() / 8, 12, 100);
  enqueue_boundary(random);
  const Quality start = quality();
  Quality best = start;
  std::size_t best_length = 0;
  moved_.clear();
  for (NodeId side = next_side(); side != neither && moved_.size() < best_length + patience;
       side = next_side()) {
    const Vertex vertex = queues_[side].pop();
    locked_[vertex] = 1;
    // One move may overshoot, since the next ones come back; a heavy vertex would end the pass.
    if (excess(1 - side, vertex) > std::max(graph_.total_weight() / 32, excess(side))) {
      continue;
    }
    move<true>(vertex);
    moved_.push_back(vertex);
    if (const Quality now = quality(); now < best) {
      best = now;
      best_length = moved_.size();
    }
  }
  for (; moved_.size() > best_length; moved_.pop_back()) {
    move<false>(moved_.back());
  }
  return best.overload < start.overload || best.cost < start.cost;
}

void TwoWayFm::enqueue_boundary(Random& random) {
  std::ranges::fill(locked_, 0);
  std::vector<Vertex> boundary;
  const std::array must_shed{excess(0) > 0, excess(1) > 0};
  for (Net net = 0; net < std::ssize(nets_); ++net) {
    if (nets_[net].count[0] > 0 && nets_[net].count[1] > 0) {
      for (const Vertex pin : graph_.pins(net)) {
        if (std::exchange(locked_[pin], 1) == 0) {
          boundary.push_back(pin);
        }
      }
    }
  }
  for (Vertex vertex = 0; vertex < graph_.vertex_count(); ++vertex) {
    const bool is_free =
        graph_.degree(vertex) == 0 || (graph_.is_plain() && gains_[vertex] > -volumes_[vertex]);
    if (std::exchange(locked_[vertex], 0) == 0 && (must_shed[sides_[vertex]] || is_free)) {
      boundary.push_back(vertex);
    }
  }
  random.shuffle(boundary);
  queues_[0].clear();
  queues_[1].clear();
  for (const Vertex vertex : boundary) {
    queues_[sides_[vertex]].set(vertex, gains_[vertex]);
  }
}

NodeId TwoWayFm::next_side() const {
  const NodeId fuller = excess(0) > excess(1) ? 0 : 1;
  const NodeId lighter = 1 - fuller;
  if (excess(fuller) > 0 || queues_[lighter].empty()) {
    return queues_[fuller].empty() ? neither : fuller;
  }
  return queues_[fuller].empty() || queues_[lighter].top_key() > queues_[fuller].top_key() ? lighter
                                                                                           : fuller;
}

Quality TwoWayFm::quality() const {
  const Weight peak = std::max(excess(0), excess(1));
  return {.overload = std::max<Weight>(peak, 0), .cost = cut_, .peak = peak};
}

template <bool requeue>
void TwoWayFm::move(Vertex vertex) {
  const NodeId from = sides_[vertex];
  const NodeId to = 1 - from;
  const Weight gain = gains_[vertex];
  sides_[vertex] = to;
  shift_load(vertex, from, -1);
  shift_load(vertex, to, 1);
  cut_ -= gain;
  if (graph_.is_plain()) {
    for (const Arc& arc : graph_.arcs(vertex)) {
      adjust<requeue>(arc.to, Weight{sides_[arc.to] == from ? 2 : -2} * arc.weight);
    }
    gains_[vertex] = -gain;
    return;
  }
  for (const Net net : graph_.nets(vertex)) {
    NetState& state = nets_[net];
    const Weight weight = graph_.net_weight(net);
    if (state.count[to] == 1) {
      adjust<requeue>(state.pin_xor[to], -weight);
    }
    state.pin_xor[from] ^= vertex;
    state.pin_xor[to] ^= vertex;
    --state.count[from];
    ++state.count[to];
    if (state.count[to] == 1 || state.count[from] == 0) {
      const Weight change = state.count[to] == 1 ? weight : -weight;
      for (const Vertex pin : graph_.pins(net)) {
        adjust<requeue>(pin, change);
      }
    }
    if (state.count[from] == 1) {
      adjust<requeue>(state.pin_xor[from], weight);
    }
  }
  gains_[vertex] = -gain;
}

template <bool requeue>
void TwoWayFm::adjust(Vertex vertex, Weight change) {
  gains_[vertex] += change;
  if (requeue && locked_[vertex] == 0) {
    queues_[sides_[vertex]].set(vertex, gains_[vertex]);
  }
}

}  // namespace kinplace::detail

#include "planner/core/hypergraph.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "planner/core/bitmap.hpp"

namespace kinplace::detail {
namespace {

Weight sum_of(std::span<const Weight> weights) {
  return sum_chunks(std::ssize(weights), 4 * light_chunk, [&](Vertex begin, Vertex end) {
    return std::reduce(weights.begin() + begin, weights.begin() + end);
  });
}

Weight edge_cut(const Hypergraph& graph, const Assignment& node_of) {
  const auto cut_at = [&](Vertex begin, Vertex end) {
    Weight cut = 0;
    for (Vertex vertex = begin; vertex < end; ++vertex) {
      for (const Arc& arc : graph.arcs(vertex)) {
        cut += node_of[arc.to] != node_of[vertex] ? arc.weight : 0;
      }
    }
    return cut;
  };
  return sum_chunks(graph.vertex_count(), graph.vertex_chunk(), cut_at) / 2;
}

}  // namespace

Weight VertexData::movable_weight() const {
  if (columns.empty()) {
    return sum_of(weights);
  }
  const auto loads = rules->previous_loads.items();
  return std::transform_reduce(loads.begin(), loads.end(), Weight{0}, std::plus{},
                               [](const PreviousLoad& load) { return load.weight; });
}

VertexData VertexData::contract(const Labels& labels) const {
  VertexData coarse{labels.sum(weights)};
  for (const std::vector<Weight>& column : columns) {
    coarse.columns.push_back(labels.sum(column));
  }
  if (rules) {
    coarse.rules = std::make_shared<const Rules>(detail::contract(*rules, labels));
  }
  return coarse;
}

VertexData VertexData::select(std::span<const Vertex> vertices) const {
  const auto pick = [&](const std::vector<Weight>& all) {
    std::vector<Weight> some(vertices.size());
    for_each_index(std::ssize(some), [&](Vertex at) { some[at] = all[vertices[at]]; });
    return some;
  };
  VertexData part{pick(weights)};
  std::ranges::transform(columns, std::back_inserter(part.columns), pick);
  return part;
}

void NetList::close(Weight weight) {
  if (std::ssize(pins.items) - pins.offsets.back() < 2 || weight == 0) {
    pins.items.resize(pins.offsets.back());
    return;
  }
  pins.close();
  weights.push_back(weight);
}

Hypergraph::Hypergraph(VertexData vertices, NetList nets)
    : vertices_(std::move(vertices)),
      total_weight_(sum_of(vertices_.weights)),
      is_plain_(false),
      nets_(std::move(nets)) {
  incidence_ =
      group_by_key<Net>(vertex_count(), net_count(), pin_count(), [&](Net net, const auto& emit) {
        for (const Vertex pin : pins(net)) {
          emit(pin, net);
        }
      });
}

Hypergraph::Hypergraph(VertexData vertices, RaggedArray<Arc> arcs)
    : vertices_(std::move(vertices)),
      total_weight_(sum_of(vertices_.weights)),
      is_plain_(true),
      arcs_(std::move(arcs)) {}

std::int32_t Hypergraph::chunk_of(std::int32_t count) const {
  constexpr std::int64_t pins_per_chunk = 8192;
  const std::int64_t size = pins_per_chunk * count / (pin_count() + count + 1);
  return static_cast<std::int32_t>(size / Bitmap::word_size + 1) * Bitmap::word_size;
}

Hypergraph Hypergraph::without_rules() const {
  Hypergraph copy = *this;
  copy.vertices_.rules = nullptr;
  return copy;
}

GeneralLayout::GeneralLayout(const Hypergraph& graph) : original_(graph) {
  if (!graph.is_plain()) {
    return;
  }
  NetList nets;
  nets.pins.items.reserve(graph.pin_count());
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    for (const Arc& arc : graph.arcs(vertex)) {
      if (vertex < arc.to) {
        nets.pins.items.insert(nets.pins.items.end(), {vertex, arc.to});
        nets.close(arc.weight);
      }
    }
  }
  copy_.emplace(graph.vertices(), std::move(nets));
}

Weight net_cost(const Hypergraph& graph, const Assignment& node_of, NodeId nodes) {
  if (graph.is_plain()) {
    return edge_cut(graph, node_of);
  }
  const std::int32_t chunk = std::max(graph.chunk_of(graph.net_count()), nodes);
  return sum_chunks(graph.net_count(), chunk, [&](Net begin, Net end) {
    Weight cost = 0;
    std::vector<Net> last_net_on(nodes, unlabelled);
    for (Net net = begin; net < end; ++net) {
      Weight spanned = 0;
      for (const Vertex pin : graph.pins(net)) {
        spanned += std::exchange(last_net_on[node_of[pin]], net) != net ? 1 : 0;
      }
      cost += (spanned - 1) * graph.net_weight(net);
    }
    return cost;
  });
}

}  // namespace kinplace::detail

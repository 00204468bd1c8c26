#include "planner/core/contraction.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "partition/scramble.hpp"
#include "planner/core/tally.hpp"

namespace kinplace::detail {
namespace {

RaggedArray<Arc> contract_arcs(const Hypergraph& graph, const Labels& labels) {
  const RaggedArray<Vertex> members = labels.members();
  const std::int32_t chunk = graph.chunk_of(labels.count);
  PerThread<Tally<std::uint32_t>> tallies;
  return make_lists<Arc>(
      labels.count, chunk, [&](Vertex begin, Vertex end, RaggedArray<Arc>& arcs) {
        Tally<std::uint32_t>& tally = tallies.local();
        tally.reserve(labels.count + 1);
        arcs.items.reserve(graph.pin_count() * (end - begin) / (labels.count + 1));
        for (Vertex cluster = begin; cluster < end; ++cluster) {
          for (const Vertex member : members[cluster]) {
            for (const Arc& arc : graph.arcs(member)) {
              tally.add(labels.of[arc.to] - unlabelled, arc.weight);
            }
          }
          tally.drain([&](std::int32_t key, std::uint32_t weight) {
            if (const Vertex other = key + unlabelled; other != cluster && other != unlabelled) {
              arcs.items.push_back({other, static_cast<std::int32_t>(weight)});
            }
          });
          arcs.close();
        }
      });
}

class NetContraction {
 public:
  NetContraction(const Hypergraph& graph, const Labels& labels)
      : graph_(graph),
        labels_(labels),
        chunk_(graph.chunk_of(graph.net_count())),
        pins_(graph.pin_count()),
        nets_(graph.net_count()) {}

  NetList run() {
    for_chunks(graph_.net_count(), chunk_, [&](Net begin, Net end) { relabel(begin, end); });
    const std::int32_t buckets = graph_.net_count() / 4096 + 1;
    const auto by_hash = [&](Net net, const auto& emit) {
      if (nets_[net].size > 1) {
        emit(static_cast<std::int32_t>((std::uint64_t{nets_[net].hash} * buckets) >> 32), net);
      }
    };
    const auto alike = group_by_key<Net>(buckets, graph_.net_count(), graph_.net_count(), by_hash);
    for_each_task(buckets, [&](std::int32_t bucket) { merge_identical(alike[bucket]); });
    return gather();
  }

 private:
  struct CoarseNet {
    Weight weight;
    std::uint32_t hash;  ///< A hash that does not depend on the order of the pins.
    std::int32_t size;   ///< The number of pins, which is below 2 for a net that is dropped.
  };

  std::span<Vertex> pins(Net net) {
    return std::span(pins_).subspan(graph_.first_pin(net), nets_[net].size);
  }

  void relabel(Net begin, Net end) {
    std::vector<Net>& last_net_of = last_nets_.local();
    last_net_of.resize(labels_.count, unlabelled);
    for (Net net = begin; net < end; ++net) {
      Vertex* const first = &pins_[graph_.first_pin(net)];
      CoarseNet coarse{graph_.net_weight(net), 0, 0};
      for (const Vertex pin : graph_.pins(net)) {
        const Vertex cluster = labels_.of[pin];
        if (cluster != unlabelled && std::exchange(last_net_of[cluster], net) != net) {
          first[coarse.size++] = cluster;
          coarse.hash += static_cast<std::uint32_t>(scramble(cluster + 1));
        }
      }
      nets_[net] = coarse;
    }
  }

  bool are_identical(Net a, Net b) {
    if (nets_[a].hash != nets_[b].hash || nets_[a].size != nets_[b].size) {
      return false;
    }
    if (!std::ranges::equal(pins(a), pins(b))) {
      std::ranges::sort(pins(a));
      std::ranges::sort(pins(b));
    }
    return std::ranges::equal(pins(a), pins(b));
  }

  void merge_identical(std::span<const Net> bucket) {
    std::vector<Net> table(std::bit_ceil(2 * bucket.size() + 1), unlabelled);
    for (const Net net : bucket) {
      std::size_t slot = nets_[net].hash & (table.size() - 1);
      while (table[slot] != unlabelled && !are_identical(table[slot], net)) {
        slot = (slot + 1) & (table.size() - 1);
      }
      if (table[slot] == unlabelled) {
        table[slot] = net;
      } else {
        nets_[table[slot]].weight += nets_[net].weight;
        nets_[net].size = 0;
      }
    }
  }

  NetList gather() {
    const auto kept = collect<Net>(graph_.net_count(), chunk_, [&](Net net, Net end, auto& nets) {
      for (; net < end; ++net) {
        if (nets_[net].size > 1) {
          nets.push_back(net);
        }
      }
    });
    const auto count = static_cast<Net>(kept.size());
    NetList list;
    list.weights = tabulate(count, [&](Net net) { return nets_[kept[net]].weight; });
    list.pins.offsets = tabulate(
        count + 1, [&](Net net) { return std::int64_t{net < count ? nets_[kept[net]].size : 0}; });
    list.pins.items.resize(prefix_sums<std::int64_t>(list.pins.offsets));
    const auto copy = [&](Net net) { std::ranges::copy(pins(kept[net]), list.pins[net].begin()); };
    for_each_index(count, copy, chunk_);
    return list;
  }

  const Hypergraph& graph_;
  const Labels& labels_;
  std::int32_t chunk_;
  Buffer<Vertex> pins_;  ///< The coarse pins of each net, at the offset of its fine pins.
  Buffer<CoarseNet> nets_;
  PerThread<std::vector<Net>> last_nets_;
};

}  // namespace

Hypergraph contract(const Hypergraph& graph, const Labels& labels) {
  if (graph.is_plain()) {
    return {graph.vertices().contract(labels), contract_arcs(graph, labels)};
  }
  return {graph.vertices().contract(labels), NetContraction(graph, labels).run()};
}

Subgraphs::Subgraphs(const Hypergraph& graph, const Labels& parts)
    : graph_(graph), parts_(parts), members_(parts.members()), position_(graph.vertex_count()) {
  for_each_index(std::ssize(members_.items), [&](std::int32_t at) {
    const Vertex vertex = members_.items[at];
    position_[vertex] = static_cast<Vertex>(at - members_.offsets[parts.of[vertex]]);
  });
}

Hypergraph Subgraphs::extract(std::int32_t part) const {
  VertexData vertices = graph_.vertices().select(members(part));
  if (graph_.is_plain()) {
    RaggedArray<Arc> arcs;
    for (const Vertex vertex : members(part)) {
      for (const Arc& arc : graph_.arcs(vertex)) {
        if (parts_.of[arc.to] == part) {
          arcs.items.push_back({position_[arc.to], arc.weight});
        }
      }
      arcs.close();
    }
    return {std::move(vertices), std::move(arcs)};
  }
  std::vector<std::int64_t> pins;  // the net in the high half, and the vertex in the low half
  for (const Vertex vertex : members(part)) {
    for (const Net net : graph_.nets(vertex)) {
      pins.push_back(std::int64_t{net} << 32 | position_[vertex]);
    }
  }
  std::ranges::sort(pins);
  NetList nets;
  for (std::size_t at = 0; at < pins.size(); ++at) {
    nets.pins.items.push_back(static_cast<Vertex>(pins[at]));
    if (at + 1 == pins.size() || pins[at + 1] >> 32 != pins[at] >> 32) {
      nets.close(graph_.net_weight(static_cast<Net>(pins[at] >> 32)));
    }
  }
  return {std::move(vertices), std::move(nets)};
}

}  // namespace kinplace::detail

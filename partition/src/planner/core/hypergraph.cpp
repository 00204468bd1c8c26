#include "planner/core/hypergraph.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "model/prefetch.hpp"
#include "partition/scramble.hpp"
#include "planner/core/components.hpp"

namespace kinplace::detail {
namespace {

/// Collects the nets of a contraction, and finds identical ones by a hash that ignores pin order.
class NetMerger {
 public:
  NetMerger(const Hypergraph& graph, Vertex coarse_vertices)
      : last_seen_in_(coarse_vertices, none),
        table_(std::bit_ceil(2 * static_cast<std::size_t>(graph.net_count()) + 1)) {
    nets_.pins.reserve(graph.pin_count());
    nets_.offsets.reserve(graph.net_count() + 1);
    nets_.weights.reserve(graph.net_count());
  }

  void add(const Hypergraph& graph, Net net, const Labels& labels) {
    std::uint64_t hash = 0;
    for (const Vertex pin : graph.pins(net)) {
      const Vertex coarse = labels.of[pin];
      if (coarse != unlabelled && std::exchange(last_seen_in_[coarse], net) != net) {
        nets_.pins.push_back(coarse);
        hash += scramble(coarse + 1);
      }
    }
    if (nets_.open_pins().size() < 2) {
      nets_.discard();
      return;
    }
    Slot& slot = find(hash, net);
    if (slot.net == none) {
      slot = {static_cast<Net>(nets_.weights.size()), static_cast<std::uint32_t>(hash >> 32)};
      nets_.close(graph.net_weight(net));
    } else {
      nets_.weights[slot.net] += graph.net_weight(net);
      nets_.discard();
    }
  }

  NetList take() { return std::move(nets_); }

 private:
  static constexpr Net none = -1;

  struct Slot {
    Net net = none;
    std::uint32_t check = 0;
  };

  Slot& find(std::uint64_t hash, Net source) {
    const auto in_open_net = [&](Vertex pin) { return last_seen_in_[pin] == source; };
    for (std::uint64_t probe = hash;; ++probe) {
      Slot& slot = table_[probe & (table_.size() - 1)];
      if (slot.net == none ||
          (slot.check == hash >> 32 && nets_.pins_of(slot.net).size() == nets_.open_pins().size() &&
           std::ranges::all_of(nets_.pins_of(slot.net), in_open_net))) {
        return slot;
      }
    }
  }

  NetList nets_;
  std::vector<Net> last_seen_in_;
  std::vector<Slot> table_;
};

}  // namespace

void NetList::close(Weight weight) {
  if (open_pins().size() < 2 || weight == 0) {
    discard();
    return;
  }
  offsets.push_back(std::ssize(pins));
  weights.push_back(weight);
}

Hypergraph::Hypergraph(std::vector<Weight> vertex_weights, NetList nets,
                       std::shared_ptr<const Rules> rules)
    : weights_(std::move(vertex_weights)),
      total_weight_(std::reduce(weights_.begin(), weights_.end())),
      nets_(std::move(nets)),
      incidence_offsets_(weights_.size() + 1, 0),
      incidence_(nets_.pins.size()),
      rules_(std::move(rules)) {
  for (std::size_t pin = 0; pin < nets_.pins.size(); ++pin) {
    prefetch_ahead(incidence_offsets_, nets_.pins, pin);
    ++incidence_offsets_[nets_.pins[pin]];
  }
  std::partial_sum(incidence_offsets_.begin(), incidence_offsets_.end(),
                   incidence_offsets_.begin());
  for (Net net = net_count() - 1; net >= 0; --net) {
    for (const Vertex pin : pins(net)) {
      incidence_[--incidence_offsets_[pin]] = net;
    }
  }
}

Hypergraph contract(const Hypergraph& graph, const Labels& labels) {
  NetMerger merger(graph, labels.count);
  for (Net net = 0; net < graph.net_count(); ++net) {
    merger.add(graph, net, labels);
  }
  return {labels.sum(graph.weights()), merger.take(), contract(graph.rules(), labels)};
}

std::shared_ptr<const Rules> contract(const Rules* rules, const Labels& labels) {
  return rules == nullptr ? nullptr : std::make_shared<const Rules>(contract(*rules, labels));
}

Weight net_cost(const Hypergraph& graph, const Assignment& node_of, NodeId nodes) {
  Weight cost = 0;
  std::vector<Net> last_net_on(nodes, -1);
  for (Net net = 0; net < graph.net_count(); ++net) {
    Weight spanned = 0;
    for (const Vertex pin : graph.pins(net)) {
      spanned += std::exchange(last_net_on[node_of[pin]], net) != net ? 1 : 0;
    }
    cost += (spanned - 1) * graph.net_weight(net);
  }
  return cost;
}

Labels connected_components(const Hypergraph& graph) {
  ComponentFinder finder(graph.vertex_count());
  for (Net net = 0; net < graph.net_count(); ++net) {
    finder.join(graph.pins(net));
  }
  return finder.labels();
}

Labels connected_pieces(const Hypergraph& graph, const Assignment& node_of, NodeId nodes) {
  struct Visit {
    Net net = -1;
    Vertex pin = 0;
  };
  std::vector<Visit> first_on(nodes);
  ComponentFinder finder(graph.vertex_count());
  for (Net net = 0; net < graph.net_count(); ++net) {
    for (const Vertex pin : graph.pins(net)) {
      Visit& first = first_on[node_of[pin]];
      if (first.net == net) {
        finder.join(pin, first.pin);
      } else {
        first = {net, pin};
      }
    }
  }
  return finder.labels();
}

}  // namespace kinplace::detail

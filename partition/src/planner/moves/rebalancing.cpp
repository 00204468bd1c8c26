#include "planner/moves/rebalancing.hpp"

#include <algorithm>
#include <optional>
#include <tuple>

#include "planner/packing/packing.hpp"

namespace kinplace::detail {
namespace {

struct Offer {
  float priority;
  Vertex vertex;
  NodeId to;  ///< It is `unlabelled` if no linked node has room.
};

class Rebalancer {
 public:
  Rebalancer(Gains& gains, Bitmap& boundary)
      : gains_(gains),
        placement_(gains.placement()),
        graph_(placement_.graph()),
        boundary_(boundary) {}

  /// Returns the moves of one round.
  Buffer<Move> choose_moves() {
    const Buffer<Offer> offers = gather_offers();
    const auto count = static_cast<std::int32_t>(offers.size());
    const NodeId nodes = placement_.goal().node_count();
    auto by_node = group_by_key<Offer>(nodes, count, count, [&](int at, const auto& emit) {
      emit(placement_.node_of(offers[at].vertex), offers[at]);
    });
    const auto shortlists = [&](NodeId node, NodeId end, Buffer<Offer>& best) {
      for (; node < end; ++node) {
        shortlist(node, by_node[node], best);
      }
    };
    const std::int64_t chunk = std::int64_t{2048} * nodes / (count + 1) + 1;
    return grant(collect<Offer>(nodes, std::min<std::int64_t>(chunk, nodes), shortlists));
  }

 private:
  Buffer<Offer> gather_offers() {
    const auto offer_each = [&](Vertex begin, Vertex end, Buffer<Offer>& offers) {
      Gains::Reader& reader = gains_.reader();
      boundary_.for_each(begin, end, [&](Vertex vertex) {
        if (placement_.loads().relief(vertex, placement_.node_of(vertex)) > 0) {
          const Gains::Row row = gains_.row(vertex, reader);
          row.links.empty() ? boundary_.erase(vertex) : offers.push_back(best_offer(vertex, row));
        }
      });
    };
    return collect<Offer>(graph_.vertex_count(), 2 * graph_.vertex_chunk(), offer_each);
  }

  /// Tells whether the move lowers the overload. With one weight the vertex needs room. With
  /// several it may add overload in one weight if it removes more in another, so that nodes can
  /// trade.
  [[nodiscard]] bool helps(const Loads& loads, Vertex vertex, NodeId to) const {
    const Weight burden = loads.burden(vertex, to);
    return burden == 0 ||
           (!graph_.columns().empty() && burden < loads.relief(vertex, placement_.node_of(vertex)));
  }

  [[nodiscard]] Offer best_offer(Vertex vertex, const Gains::Row& row) const {
    const Loads& loads = placement_.loads();
    Gains::Link best{0, unlabelled};
    for (const Gains::Link& link : row.links) {
      if ((link.weight > best.weight ||
           (link.weight == best.weight && loads.room(link.node) > loads.room(best.node))) &&
          helps(loads, vertex, link.node) && placement_.permits(vertex, link.node)) {
        best = link;
      }
    }
    const auto gain = static_cast<float>(row.base + best.weight);
    const Weight burden = best.node == unlabelled ? 0 : loads.burden(vertex, best.node);
    const auto help = static_cast<float>(loads.relief(vertex, placement_.node_of(vertex)) - burden);
    return {gain < 0 ? gain / help : gain * help, vertex, best.node};
  }

  /// Appends the node's best offers, until they would remove its overload.
  void shortlist(NodeId node, std::span<Offer> offers, Buffer<Offer>& best) const {
    const auto rank = [](const Offer& offer) {
      return std::pair(offer.priority, static_cast<std::uint32_t>(offer.vertex) * 0x9e3779b9U);
    };
    std::ranges::make_heap(offers, {}, rank);
    for (Weight left = placement_.loads().overload(node); left > 0 && !offers.empty();) {
      std::ranges::pop_heap(offers, {}, rank);
      best.push_back(offers.back());
      left -= placement_.loads().relief(offers.back().vertex, node);
      offers = offers.first(offers.size() - 1);
    }
  }

  [[nodiscard]] Buffer<Move> grant(std::span<const Offer> offers) const {
    Loads loads = placement_.loads();
    std::vector<NodeId> roomy;
    std::size_t next = 0;
    Buffer<Move> moves;
    for (auto [priority, vertex, to] : offers) {
      if (to == unlabelled) {
        if (roomy.empty()) {
          roomy = heaviest_first(loads.rooms());
        }
        to = find_room(loads, vertex, roomy, next);
      }
      const NodeId from = placement_.node_of(vertex);
      if (to != from && loads.relief(vertex, from) > 0 && loads.may_leave(vertex, from) &&
          helps(loads, vertex, to) && placement_.permits(vertex, to)) {
        loads.move(vertex, from, to);
        moves.push_back({vertex, to});
      }
    }
    return moves;
  }

  /// Fills one node after another, so that vertices which leave together stay together.
  [[nodiscard]] NodeId find_room(const Loads& loads, Vertex vertex, std::span<const NodeId> roomy,
                                 std::size_t& next) const {
    constexpr int most_tries = 8;
    for (int tries = 0; tries < most_tries && !helps(loads, vertex, roomy[next]); ++tries) {
      next = next + 1 < roomy.size() && loads.room(roomy[next + 1]) > 0 ? next + 1 : 0;
    }
    return roomy[next];
  }

  Gains& gains_;
  const Placement& placement_;
  const Hypergraph& graph_;
  Bitmap& boundary_;
};

}  // namespace

void rebalance(Gains& gains, Bitmap& boundary, Bitmap& touched) {
  constexpr int most_rounds = 8;
  const Placement& placement = gains.placement();
  Rebalancer rebalancer(gains, boundary);
  for (int round = 0; round < most_rounds && placement.overload() > 0; ++round) {
    boundary.insert_all(touched);
    Buffer<Move> moves = rebalancer.choose_moves();
    if (placement.graph().rules() != nullptr) {
      // Two moves that each keep the rules may break them together.
      for (const auto [vertex, to] : moves) {
        if (placement.permits(vertex, to)) {
          touched.insert(vertex);
          std::ranges::for_each(gains.move(vertex, to), [&](Vertex pin) { touched.insert(pin); });
        }
      }
    } else {
      gains.move_all(moves, touched);
    }
    if (moves.empty()) {
      break;
    }
  }
  boundary.insert_all(touched);
}

}  // namespace kinplace::detail

#include "planner/moves/jet.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "partition/scramble.hpp"
#include "planner/moves/rebalancing.hpp"

namespace kinplace::detail {
namespace {

class Jet {
 public:
  Jet(Gains& gains, const JetOptions& options)
      : gains_(gains),
        placement_(gains.placement()),
        graph_(placement_.graph()),
        options_(options),
        boundary_(placement_.boundary()),
        active_(graph_.is_plain() ? boundary_ : placement_.boundary(few_pins)),
        locked_(graph_.vertex_count()),
        displaced_(graph_.vertex_count()),
        proposals_(tabulate(graph_.vertex_count(), [](Vertex) { return Proposal{0, 0}; })),
        best_(placement_.assignment()),
        best_quality_(placement_.quality()) {}

  void run() {
    constexpr double cooling = 0.45;
    for (int round = 0; round < options_.rounds; ++round) {
      iterate();
      gains_.adopt(best_, boundary_);
      active_ = graph_.is_plain() ? boundary_ : placement_.boundary(few_pins);
      locked_.clear();
      options_.temperature *= cooling;
    }
  }

 private:
  struct Proposal {
    /// Proposals are ranked by their gain, and then by chance. It is 0 where there is none.
    std::uint32_t rank;
    NodeId to;
  };

  void iterate() {
    constexpr double least_progress = 0.001;
    for (int idle = 0; idle < options_.patience; ++idle, ++iteration_) {
      const Buffer<Vertex> proposers = propose_moves();
      if (proposers.empty() && iteration_ == 0) {
        break;
      }
      make(filter(proposers), proposers);
      rebalance(gains_, boundary_, active_);
      displaced_.insert_all(active_);
      if (const Quality quality = placement_.quality(); quality < best_quality_) {
        const auto gain = static_cast<double>(best_quality_.cost - quality.cost);
        if (gain > least_progress * static_cast<double>(quality.cost)) {
          idle = -1;
        }
        keep(quality);
      }
    }
  }

  Buffer<Vertex> propose_moves() {
    const auto propose_each = [&](Vertex begin, Vertex end, Buffer<Vertex>& proposers) {
      Gains::Reader& reader = gains_.reader();
      active_.for_each(begin, end, [&](Vertex vertex) {
        if (locked_.contains(vertex)) {
          return;
        }
        propose(vertex, reader) ? proposers.push_back(vertex) : active_.erase(vertex);
      });
    };
    return collect<Vertex>(graph_.vertex_count(), graph_.vertex_chunk(), propose_each);
  }

  bool propose(Vertex vertex, Gains::Reader& reader) {
    const Rules* rules = graph_.rules();
    if (rules != nullptr && (rules->memory(vertex) > 0 || !rules->apart[vertex].empty())) {
      return false;
    }
    const Gains::Row row = gains_.row(vertex, reader);
    Gains::Link best{0, unlabelled};
    for (const Gains::Link& link : row.links) {
      if ((link.weight > best.weight ||
           (link.weight == best.weight &&
            placement_.room(link.node) > placement_.room(best.node))) &&
          (rules == nullptr || rules->allows(vertex, link.node))) {
        best = link;
      }
    }
    const auto gain = static_cast<float>(row.base + best.weight);
    if (best.node == unlabelled || gain < options_.temperature * static_cast<double>(row.base)) {
      return false;
    }
    const auto bits = std::bit_cast<std::uint32_t>(gain);
    const std::uint32_t ordered = gain < 0 ? ~bits : bits | 1U << 31;
    const auto chance = static_cast<std::uint32_t>(scramble(vertex + (iteration_ << 32)));
    proposals_[vertex] = {(ordered & ~0x3ffU) | (chance & 0x3ffU), best.node};
    return true;
  }

  /// Returns the node of `other` if all proposals above that of `vertex` are made.
  [[nodiscard]] NodeId node_before(Vertex other, Vertex vertex) const {
    const bool is_earlier = proposals_[other].rank > proposals_[vertex].rank - (other < vertex);
    return is_earlier ? proposals_[other].to : placement_.node_of(other);
  }

  /// Returns the gain of the vertex's proposal if all better proposals are made.
  [[nodiscard]] Weight afterburner(Vertex vertex) const {
    constexpr std::size_t largest_scanned_net = 32;
    const NodeId from = placement_.node_of(vertex);
    const NodeId to = proposals_[vertex].to;
    Weight gain = 0;
    if (graph_.is_plain()) {
      for (const Arc& arc : graph_.arcs(vertex)) {
        const NodeId node = node_before(arc.to, vertex);
        gain += (node == to ? arc.weight : 0) - (node == from ? arc.weight : 0);
      }
      return gain;
    }
    for (const Net net : graph_.nets(vertex)) {
      std::int32_t on_from = 0;
      std::int32_t on_to = 0;
      if (graph_.pins(net).size() > largest_scanned_net) {
        on_from = placement_.share(net, from).count;
        on_to = placement_.share(net, to).count;
      } else {
        for (const Vertex pin : graph_.pins(net)) {
          const NodeId node = node_before(pin, vertex);
          on_from += int{node == from};
          on_to += int{node == to};
        }
      }
      gain += graph_.net_weight(net) * (int{on_to > 0} - int{on_from > 1});
    }
    return gain;
  }

  [[nodiscard]] Buffer<Move> filter(std::span<const Vertex> proposers) const {
    const auto filter_each = [&](std::int32_t begin, std::int32_t end, Buffer<Move>& moves) {
      for (const Vertex vertex : proposers.subspan(begin, end - begin)) {
        if (afterburner(vertex) >= 0) {
          moves.push_back({vertex, proposals_[vertex].to});
        }
      }
    };
    return collect<Move>(std::ssize(proposers), graph_.vertex_chunk() / 2, filter_each);
  }

  /// Makes the moves, and locks their vertices for the next iteration so that they do not move
  /// back.
  void make(std::span<const Move> moves, std::span<const Vertex> proposers) {
    for_each_index(std::ssize(proposers), [&](int at) { proposals_[proposers[at]].rank = 0; });
    locked_.clear();
    for (const Move& move : moves) {
      locked_.insert(move.vertex);
    }
    gains_.move_all(moves, active_);
  }

  void keep(const Quality& quality) {
    best_quality_ = quality;
    for_chunks(graph_.vertex_count(), 4 * light_chunk, [&](Vertex begin, Vertex end) {
      displaced_.for_each(begin, end,
                          [&](Vertex vertex) { best_[vertex] = placement_.node_of(vertex); });
    });
    displaced_.clear();
  }

  Gains& gains_;
  const Placement& placement_;
  const Hypergraph& graph_;
  JetOptions options_;
  Bitmap boundary_;  ///< This set includes every vertex that is linked to another node.
  Bitmap active_;    ///< The vertices that may have a move to propose.
  Bitmap locked_;
  Bitmap displaced_;  ///< This set includes every vertex that is not where `best_` has it.
  Buffer<Proposal> proposals_;
  Assignment best_;
  Quality best_quality_;
  std::uint64_t iteration_ = 0;
};

}  // namespace

void improve_by_jet(Gains& gains, const JetOptions& options) {
  Jet(gains, options).run();
}

}  // namespace kinplace::detail

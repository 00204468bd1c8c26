#include "planner/refinement/connecting.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "planner/core/connectivity.hpp"
#include "planner/core/move_queue.hpp"
#include "planner/core/random.hpp"
#include "planner/refinement/connected_moves.hpp"

namespace kinplace::detail {
namespace {

/// Tells for each piece whether it is the main one of its node and component. That is one with a
/// pinned vertex, or else the heaviest.
std::vector<bool> find_main_pieces(const Placement& placement, const Labels& pieces) {
  const Hypergraph& graph = placement.graph();
  const std::vector<NodeId> node_of = pieces.condense(placement.assignment());
  const std::vector<std::int32_t> component_of = pieces.condense(connected_components(graph).of);
  std::vector<Weight> claims = pieces.sum(graph.weights());
  for (Vertex vertex = 0; vertex < graph.vertex_count() && graph.rules() != nullptr; ++vertex) {
    claims[pieces.of[vertex]] |= graph.rules()->is_pinned(vertex) ? weight_ceiling : 0;
  }
  std::map<std::pair<NodeId, std::int32_t>, std::int32_t> mains;
  for (std::int32_t piece = 0; piece < pieces.count; ++piece) {
    auto& main = mains.try_emplace({node_of[piece], component_of[piece]}, piece).first->second;
    main = claims[piece] > claims[main] ? piece : main;
  }
  std::vector<bool> is_main(pieces.count, false);
  for (const auto& [place, piece] : mains) {
    is_main[piece] = true;
  }
  return is_main;
}

class Connector {
 public:
  explicit Connector(Gains& gains)
      : gains_(gains),
        placement_(gains.placement()),
        graph_(placement_.graph()),
        loads_(placement_.loads()),
        moves_(gains) {}

  void attach_pieces() {
    const Labels pieces =
        connected_pieces(graph_, placement_.assignment(), placement_.goal().node_count());
    const RaggedArray<Vertex> members = pieces.members();
    std::vector<bool> is_settled = find_main_pieces(placement_, pieces);
    std::vector<std::int32_t> loose(pieces.count);
    std::iota(loose.begin(), loose.end(), 0);
    const auto settle = [&](std::int32_t piece) -> bool {
      return is_settled[piece] = is_settled[piece] || attach(members[piece], [&](Vertex pin) {
                                   return is_settled[pieces.of[pin]];
                                 });
    };
    while (std::erase_if(loose, settle) > 0) {
    }
  }

  /// Lowers the overload, or with `pulls` the shortfall, and keeps the best round's result.
  void diffuse(bool pulls) {
    constexpr int patience = 30;
    Candidate best{placement_.assignment(), placement_.quality()};
    for (int idle = 0;
         idle < patience && (pulls ? best.quality.shortfall : best.quality.overload) > 0; ++idle) {
      diffuse_once(pulls, idle);
      const Quality now = placement_.quality();
      if (std::pair(now.overload, now.shortfall) <
          std::pair(best.quality.overload, best.quality.shortfall)) {
        best = {placement_.assignment(), now};
        idle = -1;
      }
    }
    gains_.adopt(best.node_of);
  }

  void lower_cost() {
    constexpr int most_sweeps = 8;
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
      const Weight cost = placement_.cost();
      placement_.boundary(few_pins).for_each(0, graph_.vertex_count(),
                                             [&](Vertex vertex) { try_cheaper_node(vertex); });
      if (placement_.cost() == cost) {
        break;
      }
    }
  }

 private:
  static constexpr std::int32_t unreached = std::numeric_limits<std::int32_t>::max();

  /// Moves the piece to the node whose settled vertices it is most tied to.
  template <class IsSettled>
  bool attach(std::span<const Vertex> piece, const IsSettled& is_settled) {
    std::vector<Net> nets;
    for (const Vertex vertex : piece) {
      std::ranges::copy_if(graph_.nets(vertex), std::back_inserter(nets),
                           [&](Net net) { return placement_.shares(net).size() > 1; });
    }
    std::ranges::sort(nets);
    nets.erase(std::unique(nets.begin(), nets.end()), nets.end());
    std::map<NodeId, double> ties;
    for (const Net net : nets) {
      for (const Vertex pin : graph_.pins(net)) {
        if (is_settled(pin)) {
          ties[placement_.node_of(pin)] +=
              static_cast<double>(graph_.net_weight(net)) / graph_.pins(net).size();
        }
      }
    }
    std::vector<std::pair<NodeId, double>> order(ties.begin(), ties.end());
    std::ranges::stable_sort(order, std::greater{}, &std::pair<NodeId, double>::second);
    return ties.contains(placement_.node_of(piece.front())) ||
           std::ranges::any_of(
               order, [&](const auto& tie) { return moves_.move_piece(piece, tie.first); });
  }

  /// Returns each node's distance from the nearest that has room, or with `pulls` load, to spare.
  /// After idle rounds some borders are left out at random, so that other paths are tried.
  std::vector<std::int32_t> distances(bool pulls, int idle, std::span<const Vertex> boundary) {
    std::vector<std::int32_t> distance(placement_.goal().node_count(), unreached);
    std::vector<SparseLists<NodeId>::Entry> borders;
    std::vector<NodeId> queue;
    const std::uint64_t salt = random_.next();
    for (const Vertex vertex : boundary) {
      const NodeId from = placement_.node_of(vertex);
      for (const auto [weight, to] : gains_.row(vertex).links) {
        const auto [near, far] = pulls ? std::pair(from, to) : std::pair(to, from);
        if (idle > 0 && scramble(salt + (std::uint64_t(near) << 32) + far) % 3 == 0) {
          continue;
        }
        borders.emplace_back(near, far);
        const bool has_spare = pulls ? loads_.shortfall(from) == 0 && placement_.may_leave(vertex)
                                     : loads_.overload(to) == 0 && loads_.fits(vertex, to);
        if (has_spare && graph_.weight(vertex) > 0 && std::exchange(distance[near], 0) != 0) {
          queue.push_back(near);
        }
      }
    }
    const SparseLists<NodeId> beyond(placement_.goal().node_count(), borders);
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const NodeId far : beyond[queue[next]]) {
        if (distance[far] == unreached) {
          distance[far] = distance[queue[next]] + 1;
          queue.push_back(far);
        }
      }
    }
    return distance;
  }

  /// Runs one round of diffusion. The nodes furthest from spare room or load come first, so that a
  /// load passes along a whole path.
  void diffuse_once(bool pulls, int idle) {
    using Key = std::pair<std::int32_t, Weight>;
    const std::vector<Vertex> boundary = placement_.boundary().to_list();
    const std::vector<std::int32_t> distance = distances(pulls, idle, boundary);
    const auto best_step = [&](Vertex vertex) {
      std::pair<Key, NodeId> best{{0, 0}, unlabelled};
      const NodeId from = placement_.node_of(vertex);
      const Gains::Row row = gains_.row(vertex);
      for (const auto [weight, to] : row.links) {
        const auto [near, far] = pulls ? std::pair(from, to) : std::pair(to, from);
        if (distance[near] < distance[far]) {
          best = std::max(best, {{distance[far], row.base + weight}, to});
        }
      }
      return best;
    };
    MoveQueue<Key> queue;
    const auto enqueue = [&](Vertex vertex) {
      if (const auto [key, to] = best_step(vertex); to != unlabelled) {
        queue.set(vertex, key);
      }
    };
    std::ranges::for_each(boundary, enqueue);
    while (!queue.empty()) {
      const Vertex vertex = queue.pop();
      const NodeId to = best_step(vertex).second;
      if (to != unlabelled &&
          (pulls ? loads_.shortfall(to) : loads_.overload(placement_.node_of(vertex))) > 0 &&
          moves_.move(vertex, to)) {
        std::ranges::for_each(moves_.followers(), enqueue);
      }
    }
  }

  void try_cheaper_node(Vertex vertex) {
    const Gains::Row row = gains_.row(vertex);
    Gains::Link best{0, unlabelled};
    for (const Gains::Link& link : row.links) {
      best = link.weight > best.weight && loads_.fits(vertex, link.node) ? link : best;
    }
    const NodeId from = placement_.node_of(vertex);
    const auto standing = [&] {
      return std::tuple(placement_.overload(), loads_.shortfall(from),
                        placement_.cost() + placement_.goal().migration_cost(placement_.moved()));
    };
    const auto before = standing();
    if (best.node != unlabelled && row.base + best.weight >= 0 && moves_.move(vertex, best.node) &&
        standing() > before) {
      moves_.undo();
    }
  }

  Gains& gains_;
  const Placement& placement_;
  const Hypergraph& graph_;
  const Loads& loads_;
  ConnectedMoves moves_;
  Random random_{0};
};

}  // namespace

void connect_nodes(Gains& gains) {
  Connector connector(gains);
  connector.attach_pieces();
  connector.diffuse(false);
  connector.diffuse(true);
  connector.lower_cost();
}

}  // namespace kinplace::detail

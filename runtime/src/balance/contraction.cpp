#include <algorithm>
#include <utility>

#include "balance/steps.hpp"

namespace kinplace::detail {
namespace {

struct Edge {
  Place to;
  float strength = 0;
};

/// One rank's vertices of a graph whose edges are listed at both ends.
struct Level {
  std::vector<Load> loads;
  Lists<Edge> edges;
};

struct Arc {
  Place from;
  Edge edge;
};

/// Collective. Sends each arc to the rank that owns its source, and merges parallel arcs.
Lists<Edge> gather_edges(const Communicator& comm, std::vector<Arc> arcs, Index vertex_count) {
  arcs = send_each(comm, arcs, [](const Arc& arc) { return arc.from.rank; });
  return comm.together([&] {
    Lists<Edge> all(vertex_count, [&](const auto& add) {
      for (const Arc& arc : arcs) {
        add(arc.from.row, arc.edge);
      }
    });
    Lists<Edge> merged;
    for (Index vertex = 0; vertex < vertex_count; ++vertex) {
      std::ranges::sort(all[vertex], {}, [](const Edge& edge) { return edge.to.key(); });
      for (const Edge& edge : all[vertex]) {
        if (std::ssize(merged.items) > merged.offsets.back() && merged.items.back().to == edge.to) {
          merged.items.back().strength += edge.strength;
        } else {
          merged.items.push_back(edge);
        }
      }
      merged.close();
    }
    return merged;
  });
}

/// Cuts this rank's part of each family into pieces of at most `cap`. Returns each entity's piece.
std::vector<std::int32_t> cut_pieces(const DistributionData& data, std::span<const double> work,
                                     double cap, std::vector<Wish>& pieces) {
  const auto load_of = [&](std::int32_t row) {
    return Load{work[row], work[row], data.comm.rank()};
  };
  std::vector<std::int32_t> piece_of(work.size(), -1);
  for (Index family = 0; family < data.share.children.count(); ++family) {
    const std::size_t first = pieces.size();
    for (const std::int32_t row : data.share.children[family]) {
      if (piece_of[row] >= 0) {
        continue;
      }
      if (pieces.size() > first && pieces.back().load.work + work[row] <= cap) {
        pieces.back().load.add(load_of(row));
      } else {
        pieces.push_back({data.share.parent_places[family], Wish::Kind::beside, load_of(row)});
      }
      piece_of[row] = static_cast<std::int32_t>(pieces.size()) - 1;
    }
  }
  for (const std::int32_t row : data.root_rows) {
    piece_of[row] = static_cast<std::int32_t>(pieces.size());
    pieces.push_back({{}, Wish::Kind::with, load_of(row)});
  }
  return piece_of;
}

/// Collective. Returns the links between entities as arcs, in both directions, between clusters.
std::vector<Arc> list_links(const DistributionData& data, const std::vector<Place>& clusters) {
  const Share& share = data.share;
  const auto cluster_of = [&](std::int32_t row) { return clusters[row]; };
  const std::vector<Place> of_parents = fetch(data.comm, share.parent_places, cluster_of);
  const std::vector<Place> of_ghosts = data.halo.ask(cluster_of);
  return data.comm.together([&] {
    std::vector<Arc> arcs;
    const auto link = [&](Place a, Place b) {
      if (a != b) {
        arcs.insert(arcs.end(), {{a, {b, 1}}, {b, {a, 1}}});
      }
    };
    for (Index family = 0; family < share.children.count(); ++family) {
      Place last;
      for (const std::int32_t row : share.children[family]) {
        if (std::exchange(last, clusters[row]) != clusters[row]) {
          link(last, of_parents[family]);
        }
      }
    }
    const Index count = share.entity_count();
    for (Index row = 0; row < count; ++row) {
      for (const std::int32_t other : share.neighbours[row]) {
        link(clusters[row], other < count ? clusters[other] : of_ghosts[other - count]);
      }
    }
    return arcs;
  });
}

/// Collective. Clusters siblings into the first level. `clusters` gets each entity's vertex in it.
Level contract_families(const DistributionData& data, std::span<const double> work, double cap,
                        std::vector<Place>& clusters) {
  const Communicator& comm = data.comm;
  std::vector<Wish> pieces;
  const auto piece_of = comm.together([&] { return cut_pieces(data, work, cap, pieces); });
  Clusters families = comm.together([&] { return Clusters({}, cap); });
  const std::vector<Place> granted = families.exchange(comm, pieces);
  comm.together([&] {
    pieces = std::vector<Wish>();
    clusters.resize(piece_of.size());
    std::ranges::transform(piece_of, clusters.begin(), [&](Index piece) { return granted[piece]; });
  });
  Level level{families.take_loads(), {}};
  level.edges = gather_edges(comm, list_links(data, clusters), std::ssize(level.loads));
  return level;
}

/// Chooses the clusters of one level's vertices.
class VertexMatcher {
 public:
  /// With `is_forced`, vertices that share only a neighbour join each other too.
  VertexMatcher(const Level& level, double cap, int rank, std::int64_t round, bool is_forced)
      : clusters(level.loads, cap),
        level_(level),
        cap_(cap),
        rank_(rank),
        round_(round),
        is_forced_(is_forced),
        has_left_(level.loads.size()) {
    for (std::int32_t vertex = 0; vertex < std::ssize(level.loads); ++vertex) {
      if (clusters.of(vertex) != Clusters::none) {
        continue;
      }
      const Wish wish = wish_of(vertex);
      if (wish.vertex.exists() && wish.vertex.rank != rank) {
        has_left_[vertex] = true;
        leavers.push_back(vertex);
        wishes.push_back(wish);
      } else {
        clusters.grant_to(vertex, wish);
      }
    }
  }

  Clusters clusters;
  std::vector<std::int32_t> leavers;  ///< The vertices that ask to join a cluster on another rank.
  std::vector<Wish> wishes;

 private:
  /// Returns a coin toss that all ranks agree on. Only unanchored vertices join a cluster on
  /// another rank, and only an anchored vertex's, so the target of a request never moves away.
  [[nodiscard]] bool is_anchored(Place vertex) const {
    return (scramble(vertex.key() ^ round_ << 56) & 1) != 0;
  }

  /// Rates joining along `edge`. Strong links to light clusters with the same previous rank are
  /// best. A negative rating means that the vertex at the other end may not be asked.
  [[nodiscard]] double rating(std::int32_t vertex, const Edge& edge) const {
    const Load& own = level_.loads[vertex];
    if (edge.to.rank != rank_) {
      return is_anchored(edge.to) && !is_anchored({rank_, vertex}) ? edge.strength / (4 * cap_)
                                                                   : -1;
    }
    if (has_left_[edge.to.row]) {
      return -1;
    }
    const Load& other = clusters.load_around(edge.to.row);
    const double weight =
        (other.work + own.work + cap_ / 1024) * (other.previous_rank == own.previous_rank ? 1 : 4);
    return clusters.fits(own, other) ? edge.strength / weight : 0;
  }

  [[nodiscard]] Wish wish_of(std::int32_t vertex) const {
    const std::span<const Edge> edges = level_.edges[vertex];
    Wish wish{.load = level_.loads[vertex]};
    double best = -1;
    for (const Edge& edge : edges) {
      if (const double rated = rating(vertex, edge); rated > best) {
        best = rated;
        wish.vertex = edge.to;
      }
    }
    if (edges.empty() || (wish.vertex.exists() && (edges.size() == 1 || is_forced_))) {
      wish.kind = Wish::Kind::with_or_beside;
    }
    return wish;
  }

  const Level& level_;
  double cap_;
  int rank_;
  std::int64_t round_;
  bool is_forced_;
  std::vector<bool> has_left_;
};

/// Collective. Returns the next coarser level. `clusters` gets each vertex's coarse vertex.
Level contract_level(const Communicator& comm, const Level& level, VertexMatcher matches,
                     std::vector<Place>& clusters) {
  const std::vector<Place> granted = matches.clusters.exchange(comm, matches.wishes);
  std::vector<Place> ends;
  comm.together([&] {
    for (std::int32_t vertex = 0; vertex < std::ssize(level.loads); ++vertex) {
      clusters.push_back({comm.rank(), matches.clusters.of(vertex)});
    }
    for (std::size_t i = 0; i < granted.size(); ++i) {
      clusters[matches.leavers[i]] = granted[i];
    }
    ends.resize(level.edges.items.size());
    std::ranges::transform(level.edges.items, ends.begin(), &Edge::to);
  });
  ends = fetch(comm, ends, [&](std::int32_t vertex) { return clusters[vertex]; });
  std::vector<Arc> arcs = comm.together([&] {
    std::vector<Arc> between;
    for (Index vertex = 0; vertex < level.edges.count(); ++vertex) {
      for (Index i = level.edges.offsets[vertex]; i < level.edges.offsets[vertex + 1]; ++i) {
        if (ends[i] != clusters[vertex]) {
          between.push_back({clusters[vertex], {ends[i], level.edges.items[i].strength}});
        }
      }
    }
    return between;
  });
  Level next{matches.clusters.take_loads(), {}};
  next.edges = gather_edges(comm, std::move(arcs), std::ssize(next.loads));
  return next;
}

/// Collective. Numbers the last level's vertices, and follows `maps` back to the entities.
Contraction number_clusters(const Communicator& comm, const std::vector<Load>& loads,
                            const std::vector<std::vector<Place>>& maps) {
  const Index own = std::ssize(loads);
  Index end = 0;
  check(MPI_Scan(&own, &end, 1, MPI_INT64_T, MPI_SUM, comm.get()));
  Contraction result{.loads = send_each(comm, loads, [](const Load&) { return 0; }),
                     .cluster_count = comm.combine(own, MPI_SUM)};
  std::vector<std::int32_t>& numbers = result.cluster_of_row;
  numbers = fetch(comm, maps.back(), [&](std::int32_t vertex) {
    return static_cast<std::int32_t>(end - own + vertex);
  });
  for (auto map = maps.rbegin() + 1; map != maps.rend(); ++map) {
    numbers = fetch(comm, *map, [&](std::int32_t vertex) { return numbers[vertex]; });
  }
  return result;
}

}  // namespace

Contraction contract(const DistributionData& data, std::span<const double> work, Index resolution) {
  constexpr std::size_t most_levels = 64;
  const Communicator& comm = data.comm;
  const double cap = 2.0 / static_cast<double>(resolution);
  std::vector<std::vector<Place>> maps(1);
  maps.reserve(most_levels);
  Level level = contract_families(data, work, cap, maps.back());
  Index count = comm.combine(std::ssize(level.loads), MPI_SUM);
  bool is_forced = false;
  while (count > resolution && maps.size() < most_levels) {
    VertexMatcher matches = comm.together(
        [&] { return VertexMatcher(level, cap, comm.rank(), std::ssize(maps), is_forced); });
    level = contract_level(comm, level, std::move(matches), maps.emplace_back());
    const Index before = std::exchange(count, comm.combine(std::ssize(level.loads), MPI_SUM));
    if (count > before - before / 10) {
      if (count <= 2 * resolution || (is_forced && count == before)) {
        break;
      }
      is_forced = true;
    }
  }
  Contraction result = number_clusters(comm, level.loads, maps);
  result.maps = std::move(maps);
  return result;
}

}  // namespace kinplace::detail

#include "planning/bands.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "mpi/all_to_all.hpp"

namespace kinplace::detail {
namespace {

/// Says why a vertex is in the band, and of two reasons the lesser counts. The high half ranks the
/// reason, and the low half is a node of the border that the vertex is near.
using Claim = std::int64_t;
constexpr Claim unclaimed = std::numeric_limits<Claim>::max();
constexpr std::size_t largest_near_net = 32;
constexpr Claim one_step = Claim{2 * largest_near_net} << 32;

/// Calls visit(pins) for each net whose cost counts.
template <class Visit>
void for_each_counted_net(const Round& round, const Visit& visit) {
  const Level& level = round.level;
  for (Index family = 0; family < level.family_count(); ++family) {
    visit(level.members[family]);
    if (const std::int32_t parent = level.parent(family);
        round.split_price > 0 && parent != Level::none) {
      const auto members = level.members[family];
      const auto is_near = [&](int pin) { return round.node_of[pin] == round.node_of[parent]; };
      const auto near = std::ranges::find_if(members, is_near);
      const std::array link{parent, near == members.end() ? members[0] : *near};
      visit(std::span<const std::int32_t>(link));
    }
  }
}

/// Claims the pins of the cut nets. Of a large net, it claims only those with few others on their
/// node, since no short search takes the net off another node.
void claim_cut(const Round& round, std::vector<Claim>& claims) {
  constexpr std::int32_t few = 8;
  const std::vector<NodeId>& node_of = round.node_of;
  std::vector<std::int32_t> counts(round.limits.memory.size());
  for_each_counted_net(round, [&](std::span<const std::int32_t> pins) {
    const auto [low, high] = std::ranges::minmax(pins, {}, [&](int pin) { return node_of[pin]; });
    if (node_of[low] == node_of[high]) {
      return;
    }
    const NodeId leader = node_of[round.options.seed % 2 == 0 ? low : high];
    const Claim claim = static_cast<Claim>(std::min(pins.size(), largest_near_net)) << 32 | leader;
    std::ranges::for_each(pins, [&](int pin) { ++counts[node_of[pin]]; });
    for (const std::int32_t pin : pins) {
      if (pins.size() <= largest_near_net || counts[node_of[pin]] <= few) {
        claims[pin] = std::min(claims[pin], claim);
      }
    }
    std::ranges::for_each(pins, [&](int pin) { counts[node_of[pin]] = 0; });
  });
}

/// Claims the vertices that share a small net with one that was claimed in an earlier step.
void claim_neighbours(const Round& round, int step, std::vector<Claim>& claims) {
  for_each_counted_net(round, [&](std::span<const std::int32_t> pins) {
    if (pins.size() > largest_near_net) {
      return;
    }
    const Claim best = claims[std::ranges::min(pins, {}, [&](int pin) { return claims[pin]; })];
    for (const std::int32_t pin : best < step * one_step ? pins : pins.first(0)) {
      claims[pin] = std::min(claims[pin], best + one_step);
    }
  });
}

/// Collective. Claims a random sample, half of it on the overloaded nodes and half on the others.
void claim_sample(const Round& round, std::vector<Claim>& claims) {
  const std::int32_t count = round.level.vertices.count();
  const auto side = [&](int vertex) {
    return int{round.standing.is_overloaded[round.node_of[vertex]]};
  };
  std::array<std::int64_t, 2> counts{};
  for (std::int32_t vertex = 0; vertex < count; ++vertex) {
    ++counts[side(vertex)];
  }
  combine_all(*round.level.comm, counts);
  for (std::int32_t vertex = 0; vertex < count; ++vertex) {
    const auto ticket = scramble(round.level.ghosts.key(vertex) + (round.options.seed << 48)) >> 1;
    if (static_cast<Index>(ticket) % counts[side(vertex)] < round.small_band / 2) {
      claims[vertex] = std::min(claims[vertex], 8 * one_step + round.node_of[vertex]);
    }
  }
}

/// Collective. Releases the vertices with constraints, and one of each node so that none gets
/// empty.
void release_fixed(const Round& round, std::vector<Claim>& claims) {
  const Level& level = round.level;
  auto keepers =
      level.comm->together([&] { return std::vector(round.limits.memory.size(), unclaimed); });
  for (std::int32_t vertex = 0; vertex < level.vertices.count(); ++vertex) {
    claims[vertex] = level.vertices.at(Vertices::kind, vertex) == 0 ? claims[vertex] : unclaimed;
    VertexKey& keeper = keepers[round.node_of[vertex]];
    keeper = std::min(keeper, claims[vertex] == unclaimed ? -1 : level.ghosts.key(vertex));
  }
  combine_all(*level.comm, keepers, MPI_MIN);
  for (const VertexKey keeper : keepers) {
    if (rank_of(keeper) == level.comm->rank()) {
      claims[row_in(keeper)] = unclaimed;
    }
  }
}

/// Collective. Returns the claim on each own vertex.
std::vector<Claim> claim_band(const Round& round) {
  constexpr int steps = 2;
  const Level& level = round.level;
  const Communicator& comm = *level.comm;
  auto claims = comm.together([&] { return std::vector(level.ghosts.count(), unclaimed); });
  if (!round.is_repair) {
    comm.together([&] { claim_cut(round, claims); });
    level.ghosts.collect(claims, std::ranges::min);
  }
  for (int step = 1; step <= steps && !round.is_repair; ++step) {
    level.ghosts.spread(claims);
    claim_neighbours(round, step, claims);
    level.ghosts.collect(claims, std::ranges::min);
  }
  if (round.standing.imbalance > 0) {
    claim_sample(round, claims);
  }
  claims.resize(level.vertices.count());
  release_fixed(round, claims);
  return claims;
}

}  // namespace

// The borders are lined up by their nodes, and the line is cut into a piece for each rank. A border
// is itself cut only if it is more than a rank's share of the level.
std::vector<int> choose_regions(const Round& round) {
  const Communicator& comm = *round.level.comm;
  const std::vector<Claim> claims = claim_band(round);
  const RankCounts borders(comm, comm.together([&] {
    std::vector<std::int64_t> counts(round.limits.memory.size());
    for (const Claim claim : claims) {
      counts[claim == unclaimed ? 0 : row_in(claim)] += claim == unclaimed ? 0 : 1;
    }
    return counts;
  }));
  const Index band = std::reduce(borders.all.begin(), borders.all.end());
  const Index share =
      std::max(comm.combine(std::ssize(claims), MPI_SUM) / comm.size(), round.small_band);
  // One rank that sees all the room can repair what several with shares of it cannot.
  const bool is_for_one =
      round.is_repair || (round.standing.imbalance > 0 && band <= 2 * round.small_band);
  const Index ranks = is_for_one ? 1 : std::min<Index>(comm.size(), band / 2048 + 1);
  return comm.together([&] {
    std::vector<Index> starts(borders.all.size());
    std::exclusive_scan(borders.all.begin(), borders.all.end(), starts.begin(), Index{0});
    std::vector<Index> seen(starts.size());
    std::vector<int> regions(claims.size(), -1);
    for (std::size_t vertex = 0; vertex < claims.size(); ++vertex) {
      if (const NodeId node = row_in(claims[vertex]); claims[vertex] != unclaimed) {
        const Index size = borders.all[node];
        const Index at = size > share ? borders.before(node) + seen[node]++ : size / 2;
        regions[vertex] = static_cast<int>((starts[node] + at) * ranks / band);
      }
    }
    return regions;
  });
}

}  // namespace kinplace::detail

#include "balance/renumbering.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "mpi/all_to_all.hpp"

namespace kinplace::detail {
namespace {

/// How many entities of a part are on a rank.
struct Overlap {
  int part;
  int rank;
  std::int64_t count;
};

std::vector<Overlap> largest_overlaps(const Communicator& comm, const RebalancingProblem& problem,
                                      std::span<const int> ranks) {
  constexpr std::size_t most = 16;
  std::vector<Overlap> overlaps(comm.size());
  for (int part = 0; part < comm.size(); ++part) {
    overlaps[part] = {part, comm.rank(), 0};
  }
  for (Index row = 0; row < std::ssize(ranks); ++row) {
    overlaps[ranks[row]].count += problem.stays(row) ? 0 : 1;
  }
  std::ranges::stable_sort(overlaps, std::greater{}, &Overlap::count);
  overlaps.resize(std::min(overlaps.size(), most));
  return overlaps;
}

/// Numbers the sets of ranks that may trade parts. A part with a confined entity stays on its rank.
std::vector<int> likenesses(const Machine& machine, std::span<const std::int64_t> is_confined) {
  const std::vector<std::int32_t> hosts = limits_of({}, machine, {}).hosts;
  std::map<std::tuple<double, std::int64_t, int, int>, int> numbers;
  std::vector<int> likeness;
  for (int rank = 0; rank < machine.node_count(); ++rank) {
    const Node node = machine.node(rank);
    const std::tuple traits(node.speed, node.memory.value_or(-1), hosts.empty() ? 0 : hosts[rank],
                            is_confined[rank] != 0 ? rank : -1);
    likeness.push_back(numbers.try_emplace(traits, numbers.size()).first->second);
  }
  return likeness;
}

/// Returns the part that wins each rank, or -1. A part bids for the rank where it keeps the most
/// beyond the price, and raises that price by its lead over its second choice.
std::vector<int> hold_auction(const Lists<Overlap>& of_part) {
  const auto count = static_cast<int>(of_part.count());
  const double all =
      std::accumulate(of_part.items.begin(), of_part.items.end(), 1.0,
                      [](double sum, Overlap one) { return sum + static_cast<double>(one.count); });
  const double step = all / count / 1000;
  std::vector<double> prices(count);
  std::vector<int> winners(count, -1);
  for (int first = 0; first < count; ++first) {
    for (int part = first; part >= 0;) {
      std::pair best(0.0, -1);
      double second = 0;
      for (const Overlap& overlap : of_part[part]) {
        const std::pair offer(static_cast<double>(overlap.count) - prices[overlap.rank],
                              overlap.rank);
        second = std::max(second, std::min(offer, best).first);
        best = offer.first > best.first ? offer : best;
      }
      if (best.second >= 0) {
        prices[best.second] += best.first - second + step;
      }
      part = best.second < 0 ? -1 : std::exchange(winners[best.second], part);
    }
  }
  return winners;
}

/// Returns the rank of each part.
std::vector<int> assign_parts(std::span<const Overlap> overlaps, const std::vector<int>& likeness) {
  const auto count = static_cast<int>(likeness.size());
  const std::vector<int> winners =
      hold_auction({count, [&](const auto& add) {
                      for (const Overlap& overlap : overlaps) {
                        if (likeness[overlap.part] == likeness[overlap.rank]) {
                          add(overlap.part, overlap);
                        }
                      }
                    }});
  std::vector<int> rank_of_part(count, -1);
  std::vector<std::vector<int>> free_ranks(count);
  for (int rank = count - 1; rank >= 0; --rank) {
    (winners[rank] < 0 ? free_ranks[likeness[rank]].emplace_back() : rank_of_part[winners[rank]]) =
        rank;
  }
  for (int part = 0; part < count; ++part) {
    if (std::vector<int>& left = free_ranks[likeness[part]]; rank_of_part[part] < 0) {
      rank_of_part[part] = left.back();
      left.pop_back();
    }
  }
  return rank_of_part;
}

}  // namespace

void renumber_parts(const Communicator& comm, const RebalancingProblem& problem,
                    std::vector<int>& ranks) {
  const std::vector<Overlap> own =
      comm.together([&] { return largest_overlaps(comm, problem, ranks); });
  const std::vector<Overlap> overlaps = send_each(comm, own, [](const Overlap&) { return 0; });
  std::vector<std::int64_t> is_confined;
  comm.together([&] {
    is_confined.resize(comm.size());
    std::ranges::for_each(problem.confined_entities(),
                          [&](Index row) { is_confined[ranks[row]] = 1; });
  });
  combine_all(comm, is_confined, MPI_MAX);
  std::vector<int> rank_of_part = comm.together([&] {
    return comm.is_root() ? assign_parts(overlaps, likenesses(problem.machine(), is_confined))
                          : std::vector<int>();
  });
  comm.broadcast_vector(rank_of_part);
  for (Index row = 0; row < std::ssize(ranks); ++row) {
    ranks[row] = problem.stays(row) ? comm.rank() : rank_of_part[ranks[row]];
  }
}

}  // namespace kinplace::detail

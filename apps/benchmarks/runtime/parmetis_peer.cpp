#include "parmetis_peer.hpp"

#ifdef HAS_PARMETIS

#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include <parmetis.h>

#include "timing.hpp"

namespace benchmark {
namespace {

/// This rank's rows of a graph, whose vertices are renumbered rank by rank.
struct OwnRows {
  std::vector<idx_t> firsts = std::vector<idx_t>(rank_count() + 1);
  std::vector<idx_t> offsets{0};
  std::vector<idx_t> neighbours{};
  std::vector<idx_t> weights{};
};

OwnRows own_rows(const kinplace::Hierarchy& graph, const Placement& placement,
                 std::span<const double> costs) {
  OwnRows rows;
  std::vector<idx_t> position(placement.size());
  for (std::size_t vertex = 0; vertex < placement.size(); ++vertex) {
    position[vertex] = rows.firsts[placement[vertex] + 1]++;
    if (!costs.empty() && placement[vertex] == my_rank()) {
      rows.weights.push_back(static_cast<idx_t>(std::lround(costs[vertex])));
    }
  }
  std::vector<std::vector<idx_t>> lists(rows.firsts[my_rank() + 1]);
  std::partial_sum(rows.firsts.begin(), rows.firsts.end(), rows.firsts.begin());
  for (kinplace::FamilyIndex edge = 0; edge < graph.family_count(); ++edge) {
    const auto ends = graph.children(edge);
    for (const auto [from, to] : {std::array{ends[0], ends[1]}, std::array{ends[1], ends[0]}}) {
      if (placement[from] == my_rank()) {
        lists[position[from]].push_back(rows.firsts[placement[to]] + position[to]);
      }
    }
  }
  for (const std::vector<idx_t>& list : lists) {
    rows.neighbours.insert(rows.neighbours.end(), list.begin(), list.end());
    rows.offsets.push_back(static_cast<idx_t>(rows.neighbours.size()));
  }
  return rows;
}

}  // namespace

std::optional<Repartition> run_parmetis(const kinplace::Hierarchy& graph,
                                        const Placement& placement, int parts, double imbalance,
                                        std::span<const double> costs) {
  OwnRows rows = own_rows(graph, placement, costs);
  std::vector<idx_t> part(rows.offsets.size() - 1, my_rank());
  std::vector<real_t> shares(parts, real_t{1} / static_cast<real_t>(parts));
  auto tolerance = static_cast<real_t>(1 + imbalance);
  real_t cut_over_moves = 1000;  // the value that the manual recommends
  std::array<idx_t, 4> defaults{};
  idx_t weighted = costs.empty() ? 0 : 2;
  idx_t first_number = 0;
  idx_t constraints = 1;
  idx_t count = parts;
  idx_t cut = 0;
  MPI_Comm comm = MPI_COMM_WORLD;
  int status = METIS_OK;
  const double seconds = seconds_together([&] {
    status = costs.empty()
                 ? ParMETIS_V3_PartKway(rows.firsts.data(), rows.offsets.data(),
                                        rows.neighbours.data(), nullptr, nullptr, &weighted,
                                        &first_number, &constraints, &count, shares.data(),
                                        &tolerance, defaults.data(), &cut, part.data(), &comm)
                 : ParMETIS_V3_AdaptiveRepart(rows.firsts.data(), rows.offsets.data(),
                                              rows.neighbours.data(), rows.weights.data(), nullptr,
                                              nullptr, &weighted, &first_number, &constraints,
                                              &count, shares.data(), &tolerance, &cut_over_moves,
                                              defaults.data(), &cut, part.data(), &comm);
  });
  if (status != METIS_OK) {
    throw std::runtime_error("ParMETIS failed");
  }
  return Repartition{seconds, {part.begin(), part.end()}};
}

}  // namespace benchmark

#else

std::optional<benchmark::Repartition> benchmark::run_parmetis(const kinplace::Hierarchy& /*graph*/,
                                                              const Placement& /*placement*/,
                                                              int /*parts*/, double /*imbalance*/,
                                                              std::span<const double> /*costs*/) {
  return std::nullopt;
}

#endif

#include <cstdio>
#include <vector>

#include <sys/resource.h>

#include <kinplace/runtime.hpp>

#include "parts.hpp"
#include "timing.hpp"

namespace benchmark {
namespace {

/// Builds on each rank a tree of fan-out four, whose root's parent is on another rank. An entity's
/// neighbour is the next one, and for one in a hundred also its counterpart on the next rank.
kinplace::Distribution generate_own_entities(kinplace::EntityId count) {
  const kinplace::EntityId first = my_rank() * count;
  const kinplace::EntityId all = rank_count() * count;
  std::vector<kinplace::EntityId> ids;
  std::vector<kinplace::Link> parents{{first, (my_rank() - 1) / 2 * count}};
  std::vector<kinplace::Link> neighbours;
  for (kinplace::EntityId i = 0; i < count; ++i) {
    ids.push_back(first + i);
    if (i > 0) {
      parents.push_back({first + i, first + (i - 1) / 4});
    }
    neighbours.push_back({first + i, (first + i + 1) % all});
    if (i % 100 == 0) {
      neighbours.push_back({first + i, (first + i + count) % all});
    }
  }
  return {MPI_COMM_WORLD, ids, parents, neighbours};
}

void print_peak(const char* after) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const double mine = static_cast<double>(usage.ru_maxrss) / 1024;
  double most = 0;
  double sum = 0;
  MPI_Reduce(&mine, &most, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  MPI_Reduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (my_rank() == 0) {
    std::printf("| %s | %.1f | %.1f | %.1f |\n", after, most, sum / rank_count(), mine);
  }
}

}  // namespace

void run_memory(int entities_per_rank) {
  if (my_rank() == 0) {
    std::printf("%d ranks with %d entities each.\n\n", rank_count(), entities_per_rank);
    std::puts("| Peak resident MiB after | Fullest rank | Mean | Rank 0 |\n|---|--:|--:|--:|");
  }
  print_peak("MPI_Init");
  kinplace::Distribution cells = generate_own_entities(entities_per_rank);
  print_peak("building");
  std::vector<double> values(cells.row_count(), 1.0);
  kinplace::Halo(cells, values).exchange();
  print_peak("a halo exchange");
  std::vector<double> sums(cells.parents().size());
  cells.reduce_to_parents(values, sums, kinplace::Op::sum);
  print_peak("reduce_to_parents");
  cells.reduce_subtrees(values, sums, kinplace::Op::sum);
  print_peak("reduce_subtrees");
  // Every other rank is overloaded, so the same part of all entities moves at any even rank count.
  const std::vector<double> costs(entities_per_rank, my_rank() % 2 == 0 ? 1.5 : 1.0);
  const kinplace::Migration move = cells.rebalance(costs);
  print_peak("rebalance");
  values.resize(entities_per_rank);
  values = move.migrate(values);
  print_peak("migrate");
  if (my_rank() == 0) {
    std::printf("\n%lld entities moved.\n", static_cast<long long>(move.moved()));
  }
}

}  // namespace benchmark

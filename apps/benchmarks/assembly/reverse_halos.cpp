// Times the reverse halo beside PetscSFReduce. Each rank has ghosts of a quarter of the next rank's
// entities, which are either its first rows or spread over all.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include <petscsf.h>

#include <kinplace/runtime.hpp>

#include "benchmarks/runtime/timing.hpp"
#include "parts.hpp"

namespace benchmark {
namespace {

using kinplace::EntityId;

kinplace::Distribution ring_with_ghosts(EntityId ghosts, bool is_spread) {
  const EntityId count = 4 * ghosts;
  std::vector<EntityId> ids(count);
  std::iota(ids.begin(), ids.end(), my_rank() * count);
  kinplace::Distribution cells(MPI_COMM_WORLD, ids);
  std::iota(ids.begin(), ids.end(), (my_rank() + 1) % rank_count() * count);
  if (is_spread) {
    std::ranges::shuffle(ids, std::mt19937(1));
  }
  cells.request_ghosts(std::span(ids).first(ghosts));
  return cells;
}

PetscSF star_forest_of(const kinplace::Distribution& cells) {
  const auto count = static_cast<PetscInt>(cells.entities().size());
  std::vector<PetscSFNode> roots;
  for (const EntityId id : cells.ghosts()) {
    roots.push_back({static_cast<PetscInt>(id / count), static_cast<PetscInt>(id % count)});
  }
  PetscSF forest = nullptr;
  require_petsc(PetscSFCreate(MPI_COMM_WORLD, &forest));
  require_petsc(PetscSFSetGraph(forest, count, static_cast<PetscInt>(roots.size()), nullptr,
                                PETSC_COPY_VALUES, roots.data(), PETSC_COPY_VALUES));
  require_petsc(PetscSFSetUp(forest));
  return forest;
}

void time_reverse_halo(int ghosts, int width, bool is_spread, kinplace::Op op) {
  const kinplace::Distribution cells = ring_with_ghosts(ghosts, is_spread);
  std::vector<double> ours(cells.row_count() * width);
  std::ranges::generate(ours,
                        [random = std::mt19937(my_rank())]() mutable { return random() / 7.0; });
  std::vector<double> theirs = ours;
  kinplace::ReverseHalo halo(cells, kinplace::row_major(ours, cells.row_count(), width), op);
  PetscSF forest = star_forest_of(cells);
  MPI_Datatype row = MPI_DOUBLE;
  if (width > 1) {
    MPI_Type_contiguous(width, MPI_DOUBLE, &row);
    MPI_Type_commit(&row);
  }
  const bool is_sum = op == kinplace::Op::sum;
  const int repeats = 1 + 200'000 / (ghosts * width + 1000);
  const auto run_ours = [&] {
    for (int i = 0; i < repeats; ++i) {
      halo.exchange();
    }
  };
  const auto run_theirs = [&, leaves = theirs.data() + cells.entities().size() * width] {
    for (int i = 0; i < repeats; ++i) {
      require_petsc(
          PetscSFReduceBegin(forest, row, leaves, theirs.data(), is_sum ? MPI_SUM : MPI_MAX));
      require_petsc(
          PetscSFReduceEnd(forest, row, leaves, theirs.data(), is_sum ? MPI_SUM : MPI_MAX));
    }
  };
  print_contest(std::to_string(ghosts) + " | " + std::to_string(width) + " | " +
                    (is_spread ? "spread" : "adjacent") + " | " + (is_sum ? "sum" : "max"),
                repeats, 41, run_ours, run_theirs);
  if (ours != theirs) {
    throw std::runtime_error("the reverse halo and PetscSFReduce disagree");
  }
  require_petsc(PetscSFDestroy(&forest));
  if (width > 1) {
    MPI_Type_free(&row);
  }
}

}  // namespace

void run_reverse_halos() {
  if (rank_count() < 2) {
    throw std::invalid_argument("halos need two ranks or more: start it with mpirun -n 2");
  }
  if (my_rank() == 0) {
    std::puts(
        "| Ghosts | Doubles each | Rows | Op | ReverseHalo, µs | PetscSFReduce, µs | Ratio |");
    std::puts("|--:|--:|---|---|--:|--:|--:|");
  }
  for (const int ghosts : {16, 1000, 10'000, 100'000}) {
    for (const bool is_spread : {true, false}) {
      time_reverse_halo(ghosts, 1, is_spread, kinplace::Op::sum);
      time_reverse_halo(ghosts, 1, is_spread, kinplace::Op::max);
      time_reverse_halo(ghosts, 4, is_spread, kinplace::Op::sum);
    }
  }
}

}  // namespace benchmark

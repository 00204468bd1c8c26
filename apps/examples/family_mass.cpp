// Plans a hierarchy for the ranks, and adds up each parent's children:
//   mpirun -n 4 family-mass data/plant.csv
#include <iostream>
#include <optional>
#include <vector>

#include <kinplace/runtime.hpp>

namespace {

void run(const char* path, int rank, int ranks) {
  std::optional<kinplace::Hierarchy> hierarchy;
  kinplace::Plan plan;
  kinplace::collectively(MPI_COMM_WORLD, [&] {  // rank 0's error is thrown on every rank
    if (rank == 0) {
      hierarchy = kinplace::read_hierarchy(path);
      plan = kinplace::make_plan(*hierarchy, kinplace::Machine::uniform(ranks));
    }
  });
  kinplace::Distribution cells(MPI_COMM_WORLD, hierarchy ? &*hierarchy : nullptr, &plan);

  const std::vector<double> mass(cells.entities().size(), 0.1);
  std::vector<double> family_mass(cells.parents().size());
  const kinplace::ReduceReport report =
      cells.reduce_to_parents(kinplace::row_major(mass, std::ssize(mass), 1),
                              kinplace::row_major(family_mass, std::ssize(family_mass), 1),
                              kinplace::Op::sum, {.with_total = true});
  if (rank == 0) {
    std::cout << "total mass " << report.total[0] << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    run(argc > 1 ? argv[1] : "data/plant.csv", rank, ranks);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}

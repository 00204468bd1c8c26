// Run it as `mpirun -n 3 tutorial`. It prints the same sums on any number of ranks.
#include <cstdio>
#include <vector>

#include <kinplace/runtime.hpp>

static void weigh_families(int rank, int ranks) {
  std::vector<kinplace::EntityId> ids;  // each rank brings its own entities, and keeps their arrays
  std::vector<kinplace::Link> parents;
  std::vector<double> mass;
  for (int id = rank; id < 100; id += ranks) {
    ids.push_back(id);
    parents.push_back({.from = id, .to = id / 10});  // may be on any rank; 0 is the root
    mass.push_back(1.0 / (id + 1));
  }
  kinplace::Distribution cells(MPI_COMM_WORLD, ids, parents);
  const std::vector<double> costs(ids.size(), 1.0);
  mass = cells.rebalance(costs, {.always = true}).migrate(mass);  // brings the siblings together

  std::vector<double> family_mass(cells.parents().size());
  cells.reduce_to_parents(mass, family_mass, kinplace::Op::sum);
  for (std::size_t i = 0; i < family_mass.size(); ++i) {
    std::printf("family %d: %.17g\n", static_cast<int>(cells.parents()[i]), family_mass[i]);
  }
  if (const double total = cells.total(mass, kinplace::Op::sum); rank == 0) {
    std::printf("total: %.17g\n", total);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  weigh_families(rank, ranks);
  MPI_Finalize();
}

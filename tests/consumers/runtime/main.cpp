// On two ranks: each has three children of entity 0, and their values cancel but for 2.
#include <vector>

#include <kinplace/runtime.hpp>

namespace {

bool sums_children(int rank) {
  const kinplace::EntityId first = 1 + 3 * rank;
  std::vector<kinplace::EntityId> ids{first, first + 1, first + 2};
  std::vector<double> values{rank == 0 ? 1e100 : -1e100, 0.5, 0.5};
  if (rank == 0) {
    ids.push_back(0);
    values.push_back(0);
  }
  const std::vector<kinplace::Link> links{{first, 0}, {first + 1, 0}, {first + 2, 0}};
  kinplace::Distribution cells(MPI_COMM_WORLD, ids, links);
  std::vector<double> sums(cells.parents().size());
  cells.reduce_to_parents(values, sums, kinplace::Op::sum);
  return sums == std::vector<double>(rank == 0 ? 1 : 0, 2.0);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const bool is_right = sums_children(rank);
  MPI_Finalize();
  return is_right ? 0 : 1;
}

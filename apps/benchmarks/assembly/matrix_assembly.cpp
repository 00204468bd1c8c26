// Times the exact assembly of a matrix from 3 × 3 blocks on triangles, beside PETSc's rounded one.
#include <cstdio>
#include <vector>

#include <petscmat.h>

#include "benchmarks/runtime/timing.hpp"
#include "examples/poisson/mesh.hpp"
#include "parts.hpp"

namespace benchmark {
namespace {

Mat matrix_for(const std::vector<kinplace::Link>& links, PetscInt own_rows) {
  std::vector<PetscInt> rows;
  std::vector<PetscInt> columns;
  for (const kinplace::Link& link : links) {
    rows.push_back(static_cast<PetscInt>(link.from));
    columns.push_back(static_cast<PetscInt>(link.to));
  }
  Mat matrix = nullptr;
  require_petsc(MatCreate(MPI_COMM_WORLD, &matrix));
  require_petsc(MatSetSizes(matrix, own_rows, own_rows, PETSC_DETERMINE, PETSC_DETERMINE));
  require_petsc(MatSetType(matrix, MATAIJ));
  require_petsc(MatSetPreallocationCOO(matrix, std::ssize(links), rows.data(), columns.data()));
  return matrix;
}

void time_matrix_assembly(int side) {
  poisson::Mesh mesh(poisson::MeshSource{side});
  std::vector<kinplace::Link> links;
  std::vector<double> entries;
  for (const poisson::Triangle& triangle : mesh.triangles.values) {
    for (int pair = 0; pair < 9; ++pair) {
      links.push_back({triangle[pair / 3], triangle[pair % 3]});
      entries.push_back(std::sin(links.size()));
    }
  }
  const auto assembly = kinplace::Assembly::to_links(mesh.nodes, links);
  std::vector<double> sums(mesh.nodes.neighbours().positions());
  Mat matrix = matrix_for(links, static_cast<PetscInt>(mesh.points.size()));
  print_contest(
      std::to_string(mesh.nodes.global_count()), 1, 11, [&] { assembly.reduce(entries, sums); },
      [&] { require_petsc(MatSetValuesCOO(matrix, entries.data(), INSERT_VALUES)); });
  double norm = 0;
  require_petsc(MatNorm(matrix, NORM_FROBENIUS, &norm));
  std::ranges::transform(sums, sums, sums.begin(), std::multiplies());
  if (std::abs(std::sqrt(kinplace::exact_sum(MPI_COMM_WORLD, sums)) / norm - 1) > 1e-9) {
    throw std::runtime_error("the assembled matrix and PETSc's disagree");
  }
  require_petsc(MatDestroy(&matrix));
}

}  // namespace

void run_matrix_assembly() {
  if (my_rank() == 0) {
    std::puts("\n| Nodes | Assembly, µs | MatSetValuesCOO, µs | Ratio |\n|--:|--:|--:|--:|");
  }
  time_matrix_assembly(100);
  time_matrix_assembly(500);
}

}  // namespace benchmark

#include "output.hpp"

#include <algorithm>
#include <fstream>
#include <limits>

#include <zlib.h>

namespace heat {

int my_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

Summary summarise(Mesh& mesh) {
  Summary summary{.leaves = std::ssize(mesh.leaves), .fullest = std::ssize(mesh.leaves)};
  std::vector<double> energy_values(mesh.tree.entities().size() * patch_cells);
  const auto energies =
      kinplace::row_major(energy_values, std::ssize(mesh.tree.entities()), patch_cells);
  for (const Leaf& leaf : mesh.leaves) {
    const Patch& patch = mesh.patches[leaf.row];
    const double area = leaf.square.width() * leaf.square.width() / patch_cells;
    std::ranges::transform(patch, &energies(leaf.row, 0), [&](double u) { return u * area; });
    summary.checksum +=
        crc32(leaf.square.id(), reinterpret_cast<const Bytef*>(patch.data()), sizeof(patch));
  }
  summary.energy = mesh.tree.total(energies, kinplace::Op::sum);
  MPI_Allreduce(MPI_IN_PLACE, &summary.leaves, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &summary.fullest, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &summary.checksum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return summary;
}

void write_leaves(const Mesh& mesh, const std::string& prefix) {
  kinplace::collectively(MPI_COMM_WORLD, [&] {
    const std::string path = prefix + "-" + std::to_string(my_rank()) + ".csv";
    std::ofstream file(path);
    file.precision(std::numeric_limits<double>::max_digits10);
    for (const Leaf& leaf : mesh.leaves) {
      file << leaf.square.level << ',' << leaf.square.at[0] << ',' << leaf.square.at[1];
      for (const double temperature : mesh.patches[leaf.row]) {
        file << ',' << temperature;
      }
      file << '\n';
    }
    if (!file.flush()) {
      throw kinplace::OutputError("cannot write " + path + ": check its folder and the free space");
    }
  });
}

}  // namespace heat

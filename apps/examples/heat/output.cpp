#include "output.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <system_error>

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

void write_whole(const std::string& path, const std::function<bool(std::FILE*)>& content) {
  // The temporary file is named like the library's, so that handle_signals() removes it too.
  std::filesystem::path temporary = path;
  temporary.replace_filename(
      temporary.filename().concat(".00000000.tmp").string().insert(0, 1, '.'));
  const auto require = [&](bool has_worked) {
    if (!has_worked) {
      throw kinplace::OutputError("cannot write " + path + ": " +
                                  std::generic_category().message(errno));
    }
  };
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(nullptr, std::fclose);
  try {
    kinplace::collectively(MPI_COMM_WORLD, [&] {
      if (!path.empty()) {
        file.reset(std::fopen(temporary.c_str(), "wb"));
        require(file && content(file.get()) && std::fflush(file.get()) == 0);
      }
    });
    kinplace::collectively(MPI_COMM_WORLD, [&] {
      require(!file || std::rename(temporary.c_str(), path.c_str()) == 0);
    });
  } catch (...) {
    if (file) {
      std::remove(temporary.c_str());
    }
    throw;
  }
}

void write_leaves(const Mesh& mesh, const std::string& prefix) {
  write_whole(prefix + "-" + std::to_string(my_rank()) + ".csv", [&](std::FILE* file) {
    for (const Leaf& leaf : mesh.leaves) {
      std::fprintf(file, "%d,%d,%d", leaf.square.level, leaf.square.at[0], leaf.square.at[1]);
      for (const double temperature : mesh.patches[leaf.row]) {
        std::fprintf(file, ",%.17g", temperature);
      }
      std::fputc('\n', file);
    }
    return std::ferror(file) == 0;
  });
}

}  // namespace heat

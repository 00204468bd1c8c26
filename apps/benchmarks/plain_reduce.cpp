// The baseline for `kinplace-run reduce`: the program that one writes without a planner. Entities
// go to the ranks round-robin, each child takes one BLAS call, and one MPI_Reduce adds up a dense
// result. Its sums are not exact. reduce_benchmark.py starts it.
//
//   plain-reduce HIERARCHY VALUES.npy W.npy WIDTH RESULT

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <cblas.h>
#include <mpi.h>

#include <kinplace/partition.hpp>

namespace {

using kinplace::EntityIndex;
using kinplace::FamilyIndex;

/// Reads a .npy file of doubles in C order, format 1.0.
std::vector<double> read_doubles(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  std::uint16_t header_length = 0;
  file.seekg(8).read(reinterpret_cast<char*>(&header_length), sizeof header_length);
  const std::streamoff start = 10 + header_length;
  std::vector<double> elements((std::filesystem::file_size(path) - start) / sizeof(double));
  file.seekg(start).read(reinterpret_cast<char*>(elements.data()),
                         static_cast<std::streamsize>(elements.size() * sizeof(double)));
  return elements;
}

/// One rank's entities, in their order, with a link to each of their parents.
struct Part {
  struct Link {
    std::size_t row;
    std::size_t family;
  };
  std::vector<double> values;
  std::vector<Link> links;
};

Part take_turns(const kinplace::Hierarchy& hierarchy, std::span<const double> values, int width,
                int rank, int ranks) {
  Part part;
  for (EntityIndex entity = rank; entity < hierarchy.entity_count(); entity += ranks) {
    const auto row = values.subspan(static_cast<std::size_t>(entity) * width, width);
    part.values.insert(part.values.end(), row.begin(), row.end());
  }
  for (FamilyIndex family = 0; family < hierarchy.family_count(); ++family) {
    for (const EntityIndex child : hierarchy.children(family)) {
      if (child % ranks == rank) {
        part.links.push_back(
            {static_cast<std::size_t>(child / ranks), static_cast<std::size_t>(family)});
      }
    }
  }
  std::ranges::stable_sort(part.links, {}, &Part::Link::row);
  return part;
}

void run(std::span<char*> words, int rank, int ranks) {
  const int width = std::stoi(words[4]);
  const std::size_t matrix_size = static_cast<std::size_t>(width) * width;
  const kinplace::Hierarchy hierarchy = kinplace::read_hierarchy(words[1]);
  const Part part = take_turns(hierarchy, read_doubles(words[2]), width, rank, ranks);
  const std::vector<double> matrices = read_doubles(words[3]);
  const std::size_t matrix_stride = matrices.size() == matrix_size ? 0 : matrix_size;
  std::vector<double> sums(static_cast<std::size_t>(hierarchy.family_count()) * width);

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (const auto& [row, family] : part.links) {
    cblas_dgemv(CblasRowMajor, CblasNoTrans, width, width, 1, &matrices[family * matrix_stride],
                width, &part.values[row * width], 1, 1, &sums[family * width], 1);
  }
  const double computed = MPI_Wtime();
  MPI_Reduce(rank == 0 ? MPI_IN_PLACE : sums.data(), rank == 0 ? sums.data() : nullptr,
             static_cast<int>(sums.size()), MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  const double end = MPI_Wtime();

  if (rank == 0) {
    std::ofstream(words[5], std::ios::binary)
        .write(reinterpret_cast<const char*>(sums.data()),
               static_cast<std::streamsize>(sums.size() * sizeof(double)));
    std::cout << R"({"seconds": {"compute": )" << computed - start << R"(, "exchange": )"
              << end - computed << "}}\n";
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  openblas_set_num_threads(1);
  try {
    if (argc != 6) {
      throw std::invalid_argument("usage: plain-reduce HIERARCHY VALUES.npy W.npy WIDTH RESULT");
    }
    run({argv, static_cast<std::size_t>(argc)}, rank, ranks);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}

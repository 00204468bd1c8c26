// Solves Poisson's equation by finite elements. It prints the same lines on any number of ranks.
#include <bit>
#include <fstream>
#include <iostream>
#include <sstream>

#include "solver.hpp"

namespace poisson {
namespace {

struct Options {
  EntityId side = 256;
  bool rebalances = false;
  std::string vtk_path;
  DeviceKind device = DeviceKind::cpu;

  explicit Options(std::span<char*> words) {
    for (std::size_t i = 1; i < words.size(); ++i) {
      const std::string word = words[i];
      std::istringstream value(word != "--rebalance" && ++i < words.size() ? words[i] : "");
      if (word == "--rebalance") {
        rebalances = true;
      } else if (word == "--vtk" && !value.view().empty()) {
        vtk_path = value.str();
      } else if (word == "--device" && (value.view() == "cpu" || value.view() == "cuda")) {
        device = value.view() == "cuda" ? DeviceKind::cuda : DeviceKind::cpu;
      } else if (word != "--side" || !(value >> side) || !value.eof() || side < 2 || side > 40000) {
        throw kinplace::InputError(
            "usage: poisson [--side 2..40000] [--rebalance] [--vtk FILE] [--device cpu|cuda]");
      }
    }
  }
};

void write_vtk(const Mesh& mesh, const std::vector<double>& u, const std::string& path) {
  const auto points = kinplace::gather(mesh.nodes, mesh.points);
  const auto triangles = kinplace::gather(mesh.nodes, mesh.triangles).values;
  const auto values = kinplace::gather(mesh.nodes, u);
  kinplace::collectively(MPI_COMM_WORLD, [&] {
    if (points.empty()) {
      return;
    }
    std::ofstream file(path);
    file.precision(17);
    file << "# vtk DataFile Version 3.0\npoisson\nASCII\nDATASET POLYDATA\n";
    file << "POINTS " << points.size() << " double\n";
    std::ranges::for_each(points, [&](Point at) { file << at[0] << ' ' << at[1] << " 0\n"; });
    file << "POLYGONS " << triangles.size() << ' ' << 4 * triangles.size() << '\n';
    for (const auto& [a, b, c] : triangles) {
      file << "3 " << a << ' ' << b << ' ' << c << '\n';
    }
    file << "POINT_DATA " << values.size() << "\nSCALARS u double\nLOOKUP_TABLE default\n";
    std::ranges::for_each(values, [&](double value) { file << value << '\n'; });
    if (!file.flush()) {
      throw kinplace::OutputError("cannot write " + path);
    }
  });
}

void run(const Options& options) {
  Mesh mesh(MeshSource{options.side});
  mesh.nodes.set_device(kinplace::rank_device(MPI_COMM_WORLD, options.device));
  if (options.rebalances) {
    const auto move = mesh.nodes.rebalance(std::vector(mesh.points.size(), 1.0), {.always = true});
    mesh.points = move.migrate(mesh.points);
    mesh.triangles = move.migrate(mesh.triangles);
  }
  const System system(mesh);
  kinplace::SparseMatrix matrix(mesh.nodes, system.stiffness);
  kinplace::Buffer<double> solution(mesh.nodes.device(), std::ssize(mesh.points));
  const int iterations = solve(mesh.nodes, matrix, system, solution.view(), 1'000'000);
  const std::vector<double> u = solution.to_vector();
  std::vector<double> squares;
  std::vector<std::int64_t> hashes;
  for (Index row = 0; const EntityId id : mesh.nodes.entities()) {
    squares.push_back(std::pow(u[row] - exact_solution(mesh.points[row]), 2));
    hashes.push_back(mix(mix(id) ^ std::bit_cast<std::uint64_t>(u[row++])) >> 32);
  }
  const double error = std::sqrt(mesh.nodes.dot(squares, system.area));
  const std::uint64_t checksum = mix(mesh.nodes.total(hashes, kinplace::Op::sum));
  if (!options.vtk_path.empty()) {
    write_vtk(mesh, u, options.vtk_path);
  }
  if (kinplace::this_rank(MPI_COMM_WORLD) == 0) {
    std::cout << "nodes " << mesh.nodes.global_count() << "\niterations " << iterations
              << "\nerror " << error << "\nchecksum " << std::hex << checksum << '\n';
  }
}

}  // namespace
}  // namespace poisson

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int code = 0;
  try {
    poisson::run(poisson::Options({argv, argv + argc}));
  } catch (const std::exception& error) {
    code = 2;
    if (kinplace::this_rank(MPI_COMM_WORLD) == 0) {
      std::cerr << "poisson: " << error.what() << '\n';
    }
  }
  MPI_Finalize();
  return code;
}

// Linear finite elements for -Δu = f with u = 0 on the boundary, and conjugate gradients.
#pragma once

#include <numbers>

#include "mesh.hpp"

namespace poisson {

using std::numbers::pi;

/// The source f is 5π² times this.
inline double exact_solution(const Point& point) {
  return std::sin(pi * point[0]) * std::sin(2 * pi * point[1]);
}

struct System {
  std::vector<double> stiffness;  ///< A coefficient for each neighbour link.
  // These have a row for each node. A node's area is a third of that of its triangles.
  std::vector<double> diagonal, area, load;

  explicit System(const Mesh& mesh)
      : stiffness(mesh.nodes.neighbours().positions()),
        diagonal(mesh.points.size()),
        area(mesh.points.size()) {
    std::vector<Point> points = mesh.points;
    points.resize(mesh.nodes.row_count());
    kinplace::Halo(mesh.nodes, points).exchange();

    std::vector<std::int32_t> rows;
    std::vector<kinplace::Link> links;
    std::vector<double> thirds;
    std::vector<double> entries;
    for (const Triangle& triangle : mesh.triangles.values) {
      std::array<Point, 3> at{};
      for (int i = 0; i < 3; ++i) {
        at[i] = points[rows.emplace_back(*mesh.nodes.row_of(triangle[i]))];
      }
      const auto edge = [&](int i, int axis) {
        return at[(i + 2) % 3][axis] - at[(i + 1) % 3][axis];
      };
      const double size = std::abs(edge(0, 0) * edge(1, 1) - edge(0, 1) * edge(1, 0)) / 2;
      thirds.insert(thirds.end(), 3, size / 3);
      for (int pair = 0; pair < 9; ++pair) {
        const int i = pair / 3;
        const int j = pair % 3;
        const bool is_cut = i != j && (is_on_boundary(at[i]) || is_on_boundary(at[j]));
        links.push_back({triangle[i], triangle[j]});
        entries.push_back(
            is_cut ? 0 : (edge(i, 0) * edge(j, 0) + edge(i, 1) * edge(j, 1)) / (4 * size));
      }
    }
    kinplace::Assembly::to_rows(mesh.nodes, rows).add(thirds, area);
    kinplace::Assembly::to_links(mesh.nodes, links).add(entries, stiffness);

    const kinplace::Segments neighbours = mesh.nodes.neighbours();
    for (Index row = 0; row < neighbours.count(); ++row) {
      const auto own = std::ranges::find(neighbours.rows.subspan(neighbours.offsets[row]), row);
      diagonal[row] = stiffness[&*own - neighbours.rows.data()];
      const double source = 5 * pi * pi * exact_solution(points[row]);
      load.push_back(is_on_boundary(points[row]) ? 0 : area[row] * source);
    }
  }
};

/// Sets u, which starts as zeros, by conjugate gradients with Jacobi's preconditioner. Returns the
/// count of iterations, which end when the residual has fallen by 10^10, or after `most`.
inline int solve(kinplace::Distribution& nodes, kinplace::SparseMatrix& matrix,
                 const System& system, std::span<double> u, int most) {
  const kinplace::Device& device = nodes.device();
  const kinplace::Buffer diagonal(device, system.diagonal);
  kinplace::Buffer residual(device, system.load);
  kinplace::Buffer<double> work(device, std::ssize(u));  // the scaled residual, then a product
  kinplace::Buffer<double> direction(device, std::ssize(u));
  double first_norm = 0;
  double last_norm = 0;
  for (int iterations = 0;; ++iterations) {
    divide(device, residual.view(), diagonal.view(), work.view());
    const double norm = nodes.dot(residual.view(), work.view());
    first_norm = iterations == 0 ? norm : first_norm;
    if (!(norm > 1e-20 * first_norm) || iterations == most) {
      return iterations;
    }
    axpby(device, 1, work.view(), iterations == 0 ? 0 : norm / last_norm, direction.view());
    matrix.multiply(direction.view(), work.view());
    const double step = norm / nodes.dot(direction.view(), work.view());
    axpby(device, step, direction.view(), 1, u);
    axpby(device, -step, work.view(), 1, residual.view());
    last_norm = norm;
  }
}

}  // namespace poisson

// An unstructured mesh of triangles on the unit square. Its nodes are the entities.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>
#include <vector>

#include <kinplace/runtime.hpp>

namespace poisson {

using kinplace::DeviceKind, kinplace::EntityId, kinplace::Index;
using Point = std::array<double, 2>;
using Triangle = std::array<EntityId, 3>;

inline std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9;
  return bits ^ bits >> 32;
}

inline bool is_on_boundary(const Point& point) {
  return std::ranges::min(point) == 0 || std::ranges::max(point) == 1;
}

/// Stands in for a mesh file: a grid whose nodes are displaced at random, and whose cells are cut
/// along their shorter diagonal. A node then lies in four to eight triangles.
struct MeshSource {
  EntityId side = 0;

  [[nodiscard]] Point point(EntityId id) const {
    const auto coordinate = [&](EntityId step, std::uint64_t seed) {
      const double shift = step % side == 0 ? 0 : (mix(seed) % 1001 - 500.0) / 2200;
      return (step + shift) / side;
    };
    return {coordinate(id % (side + 1), 2 * id), coordinate(id / (side + 1), 2 * id + 1)};
  }

  /// Returns one of the two triangles of a cell.
  [[nodiscard]] Triangle triangle(EntityId number) const {
    const EntityId first = number / 2 + number / 2 / side;
    const std::array corners{first, first + 1, first + side + 2, first + side + 1};
    const auto diagonal = [&](int from) {
      const Point a = point(corners[from]);
      const Point b = point(corners[from + 2]);
      return std::hypot(a[0] - b[0], a[1] - b[1]);
    };
    const EntityId start = 2 * (number % 2) + (diagonal(0) < diagonal(1) ? 0 : 1);
    return {corners[start], corners[(start + 1) % 4], corners[(start + 2) % 4]};
  }
};

/// Returns this rank's even share of the numbers below `count`.
inline std::vector<EntityId> my_share(EntityId count) {
  const int rank = kinplace::this_rank(MPI_COMM_WORLD);
  const int ranks = kinplace::rank_count(MPI_COMM_WORLD);
  std::vector<EntityId> numbers(count * (rank + 1) / ranks - count * rank / ranks);
  std::iota(numbers.begin(), numbers.end(), count * rank / ranks);
  return numbers;
}

struct Mesh {
  kinplace::Distribution nodes;
  std::vector<Point> points;             ///< A row for each own node.
  kinplace::Ragged<Triangle> triangles;  ///< Each lives with its first corner.

  /// Each rank reads a share of the nodes and an unrelated share of the triangles.
  explicit Mesh(const MeshSource& source)
      : nodes(MPI_COMM_WORLD, my_share((source.side + 1) * (source.side + 1))) {
    std::vector<EntityId> corners;
    std::vector<Triangle> copies;
    for (const EntityId number : my_share(2 * source.side * source.side)) {
      const Triangle triangle = source.triangle(number);
      corners.insert(corners.end(), triangle.begin(), triangle.end());
      copies.insert(copies.end(), 3, triangle);
    }
    const kinplace::Ragged<Triangle> around = kinplace::send_to_owners(nodes, corners, copies);
    std::vector<kinplace::Link> links;
    for (Index row = 0; const EntityId id : nodes.entities()) {
      std::set<EntityId> neighbours;  // includes the node itself, for the matrix's diagonal
      for (const Triangle& triangle : around[row++]) {
        neighbours.insert(triangle.begin(), triangle.end());
        triangles.values.insert(triangles.values.end(), triangle[0] == id ? 1 : 0, triangle);
      }
      std::ranges::for_each(neighbours, [&](EntityId other) { links.push_back({id, other}); });
      triangles.offsets.push_back(std::ssize(triangles.values));
      points.push_back(source.point(id));
    }
    (void)nodes.change({.neighbour_links = links});  // no row moves
  }
};

}  // namespace poisson

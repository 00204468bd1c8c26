#include "diffusion.hpp"

#include <algorithm>
#include <cmath>

namespace heat {
namespace {

constexpr double diffusivity = 0.0012;

using Line = std::array<double, patch_side>;
/// The outermost cells on each side of a patch, which are all that its neighbours need.
using Edges = std::array<Line, 4>;
/// The ghost cells just outside each side of a patch, at the patch's own resolution.
using Rim = std::array<Line, 4>;

double cell_width(const Square& square) {
  return square.width() / patch_side;
}

Edges edges_of(const Patch& patch) {
  Edges edges;
  for (std::size_t i = 0; i < patch_side; ++i) {
    edges[west][i] = patch[i * patch_side];
    edges[east][i] = patch[(i + 1) * patch_side - 1];
    edges[south][i] = patch[i];
    edges[north][i] = patch[patch_cells - patch_side + i];
  }
  return edges;
}

/// Returns the heat flow from a coarse cell into the two fine cells beside it, per unit of time and
/// diffusivity. Both leaves use this formula, so heat is conserved between levels. Taking the
/// pair's mean keeps the gradient normal to the face, and so the scheme second-order.
double flow_into_pair(double coarse, const Line& fine, int first) {
  return (coarse - (fine[first] + fine[first + 1]) / 2) * (4.0 / 3);
}

Line rim_on(Side side, const Leaf& leaf, const std::vector<Edges>& edges) {
  constexpr int half = patch_side / 2;
  const Beyond& beyond = leaf.beyond[side];
  const auto facing = [&](int which) { return edges[beyond.rows[which]][opposite(side)]; };
  if (beyond.kind == Beyond::equal) {
    return facing(0);
  }
  const Line& own = edges[leaf.row][side];
  Line rim = own;  // nothing flows through a wall
  if (beyond.kind == Beyond::coarser) {
    const Line coarse = facing(0);
    const int first = leaf.square.half(along(side)) * half;
    for (int i = 0; i < patch_side; ++i) {
      rim[i] += flow_into_pair(coarse[first + i / 2], own, i - i % 2) / 2;
    }
  } else if (beyond.kind == Beyond::finer) {
    const std::array fine{facing(0), facing(1)};
    for (int i = 0; i < patch_side; ++i) {
      rim[i] -= flow_into_pair(own[i], fine[i / half], 2 * (i % half));
    }
  }
  return rim;
}

/// Applies the five-point stencil. `rate` is diffusivity · dt over the area of a cell.
void conduct(Patch& patch, const Rim& rim, double rate) {
  constexpr std::ptrdiff_t stride = patch_side + 2;
  std::array<double, stride * stride> old;  // the patch surrounded by its ghost cells
  for (std::ptrdiff_t i = 0; i < patch_side; ++i) {
    std::copy_n(&patch[i * patch_side], patch_side, &old[(i + 1) * stride + 1]);
    old[(i + 1) * stride] = rim[west][i];
    old[(i + 2) * stride - 1] = rim[east][i];
  }
  std::ranges::copy(rim[south], &old[1]);
  std::ranges::copy(rim[north], &old[(stride - 1) * stride + 1]);
  for (int y = 0; y < patch_side; ++y) {
    const double* u = &old[(y + 1) * stride + 1];
    for (int x = 0; x < patch_side; ++x) {
      const double around = (u[x - 1] + u[x + 1]) + (u[x - stride] + u[x + stride]);
      patch[y * patch_side + x] = u[x] + rate * (around - 4 * u[x]);
    }
  }
}

/// Returns the fraction of the source's power that falls on each column, or row, of a patch.
Line shares_on(int axis, const Square& square, const Source& source) {
  Line shares;
  double below = source.share_below(axis, square.start(axis));
  for (int i = 0; i < patch_side; ++i) {
    const double next = source.share_below(axis, square.start(axis) + (i + 1) * cell_width(square));
    shares[i] = next - below;
    below = next;
  }
  return shares;
}

void warm(Patch& patch, const Square& square, const Source& source, double dt_over_area) {
  const Line columns = shares_on(0, square, source);
  const Line rows = shares_on(1, square, source);
  for (int y = 0; y < patch_side; ++y) {
    for (int x = 0; x < patch_side; ++x) {
      patch[y * patch_side + x] += dt_over_area * rows[y] * columns[x];
    }
  }
}

}  // namespace

int stable_steps(double duration, int level) {
  constexpr double greatest_rate = 0.2;  // the stencil is unstable above 0.25
  const double width = cell_width({.level = level});
  return static_cast<int>(std::ceil(diffusivity * duration / (greatest_rate * width * width)));
}

void diffuse(Mesh& mesh, double start, double dt, int steps) {
  std::vector<Edges> edges(mesh.tree.row_count());
  std::ranges::transform(mesh.patches, edges.begin(), edges_of);
  kinplace::Halo halo(mesh.tree, edges);
  std::vector<Rim> rims(mesh.tree.entities().size());
  for (int step = 0; step < steps; ++step) {
    halo.exchange();
    // All ghost cells are computed first, so that patches and edges can be updated in place.
    for (const Leaf& leaf : mesh.leaves) {
      for (const Side side : sides) {
        rims[leaf.row][side] = rim_on(side, leaf, edges);
      }
    }
    const Source source(start + (step + 0.5) * dt);
    for (const Leaf& leaf : mesh.leaves) {
      const double dt_over_area = dt / (cell_width(leaf.square) * cell_width(leaf.square));
      Patch& patch = mesh.patches[leaf.row];
      conduct(patch, rims[leaf.row], diffusivity * dt_over_area);
      if (source.reaches(leaf.square)) {
        warm(patch, leaf.square, source, dt_over_area);
      }
      edges[leaf.row] = edges_of(patch);
    }
  }
}

std::vector<double> step_costs(const Mesh& mesh, const Source& source) {
  std::vector<double> costs(mesh.tree.entities().size());
  for (const Leaf& leaf : mesh.leaves) {
    costs[leaf.row] = source.reaches(leaf.square) ? 1.5 : 1;
  }
  return costs;
}

}  // namespace heat

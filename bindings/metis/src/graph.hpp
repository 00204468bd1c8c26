// A checked copy of the caller's graph, numbered from 0, and METIS's measures of its partitions.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "indices.hpp"

namespace kinplace::metis {

/// The part of each vertex.
using Parts = std::vector<std::int32_t>;

/// Lists in compressed sparse row (CSR) form.
struct Rows {
  std::vector<std::int64_t> offsets{0};
  std::vector<std::int32_t> members;

  [[nodiscard]] std::int32_t count() const { return static_cast<std::int32_t>(offsets.size() - 1); }
  [[nodiscard]] std::span<const std::int32_t> operator[](std::int32_t row) const {
    return {members.data() + offsets[row], members.data() + offsets[row + 1]};
  }
  void end_row() { offsets.push_back(std::ssize(members)); }
};

/// An empty array of weights or sizes stands for ones.
struct Graph {
  Rows neighbours;
  std::int32_t weight_count = 1;
  std::vector<std::int64_t> weights{};
  /// What each vertex adds to the communication volume for each other part among its neighbours.
  std::vector<std::int64_t> sizes{};
  std::vector<std::int64_t> edge_weights{};

  [[nodiscard]] std::int32_t vertex_count() const { return neighbours.count(); }
  [[nodiscard]] std::int64_t weight(std::int64_t vertex, int which) const {
    return weights.empty() ? 1 : weights[vertex * weight_count + which];
  }
  [[nodiscard]] std::int64_t edge_weight(std::int64_t at) const {
    return edge_weights.empty() ? 1 : edge_weights[at];
  }
};

/// Reads one number of the caller's, which must be from `least` to 2^31 - 2.
[[nodiscard]] std::int32_t read_count(Width width, const void* count, std::int32_t least);

/// Reads `count` rows, whose offsets and members count from `first`. Members take `range` values.
[[nodiscard]] Rows read_rows(Width width, std::int32_t count, const void* offsets,
                             const void* members, std::int32_t range, int first);

/// Reads weights, or none from a null array. None may be negative, and their sum is below 2^62.
[[nodiscard]] std::vector<std::int64_t> read_weights(Width width, const void* weights,
                                                     std::int64_t count);

/// Drops each edge from a vertex to itself, and joins parallel edges. No cut changes by that.
void simplify(Graph& graph);

[[nodiscard]] std::int64_t edge_cut(const Graph& graph, const Parts& parts);
[[nodiscard]] std::int64_t volume(const Graph& graph, const Parts& parts, std::int32_t part_count);
/// Tells whether the vertices of each part are connected.
[[nodiscard]] bool is_contiguous(const Graph& graph, const Parts& parts, std::int32_t part_count);

}  // namespace kinplace::metis

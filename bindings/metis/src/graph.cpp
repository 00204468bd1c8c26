#include "graph.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::metis {
namespace {

constexpr std::int64_t most_items = INT32_MAX - 1;
constexpr std::int64_t most_weight = std::int64_t{1} << 62;

}  // namespace

std::int32_t read_count(Width width, const void* count, std::int32_t least) {
  const std::int64_t value = load(width, count);
  require(value >= least && value <= most_items);
  return static_cast<std::int32_t>(value);
}

Rows read_rows(Width width, std::int32_t count, const void* offsets, const void* members,
               std::int32_t range, int first) {
  Rows rows;
  require(count == 0 || load(width, offsets) == first);
  for (std::int32_t row = 0; row < count; ++row) {
    const std::int64_t end = load(width, offsets, row + 1);
    require(end >= rows.offsets.back() + first && end <= 2 * most_items);
    rows.offsets.push_back(end - first);
  }
  rows.members.reserve(rows.offsets.back());
  for (std::int64_t at = 0; at < rows.offsets.back(); ++at) {
    const std::int64_t member = load(width, members, at);
    require(member >= first && member < range + first);
    rows.members.push_back(static_cast<std::int32_t>(member - first));
  }
  return rows;
}

std::vector<std::int64_t> read_weights(Width width, const void* weights, std::int64_t count) {
  std::vector<std::int64_t> copy(weights == nullptr ? 0 : count);
  std::int64_t total = 0;
  for (std::int64_t at = 0; at < std::ssize(copy); ++at) {
    copy[at] = load(width, weights, at);
    require(copy[at] >= 0 && copy[at] < most_weight - total);
    total += copy[at];
  }
  return copy;
}

void simplify(Graph& graph) {
  const Rows& given = graph.neighbours;
  Rows rows;
  std::vector<std::int64_t> weights;
  std::vector<std::int64_t> last_place(given.count(), -1);
  for (std::int32_t vertex = 0; vertex < given.count(); ++vertex) {
    for (std::int64_t at = given.offsets[vertex]; at < given.offsets[vertex + 1]; ++at) {
      const std::int32_t other = given.members[at];
      if (last_place[other] >= rows.offsets.back()) {
        weights[last_place[other]] += graph.edge_weight(at);
      } else if (other != vertex) {
        last_place[other] = std::ssize(rows.members);
        rows.members.push_back(other);
        weights.push_back(graph.edge_weight(at));
      }
    }
    rows.end_row();
  }
  graph.neighbours = std::move(rows);
  graph.edge_weights = std::move(weights);
}

std::int64_t edge_cut(const Graph& graph, const Parts& parts) {
  const Rows& rows = graph.neighbours;
  std::int64_t from_both_ends = 0;
  for (std::int32_t vertex = 0; vertex < rows.count(); ++vertex) {
    for (std::int64_t at = rows.offsets[vertex]; at < rows.offsets[vertex + 1]; ++at) {
      from_both_ends += parts[rows.members[at]] == parts[vertex] ? 0 : graph.edge_weight(at);
    }
  }
  return from_both_ends / 2;
}

std::int64_t volume(const Graph& graph, const Parts& parts, std::int32_t part_count) {
  std::vector<std::int32_t> last_sender(part_count, -1);
  std::int64_t sum = 0;
  for (std::int32_t vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    const std::int64_t size = graph.sizes.empty() ? 1 : graph.sizes[vertex];
    last_sender[parts[vertex]] = vertex;
    for (const std::int32_t other : graph.neighbours[vertex]) {
      if (std::exchange(last_sender[parts[other]], vertex) != vertex) {
        require(sum <= INT64_MAX - size, METIS_ERROR);
        sum += size;
      }
    }
  }
  return sum;
}

bool is_contiguous(const Graph& graph, const Parts& parts, std::int32_t part_count) {
  std::vector<bool> is_reached(graph.vertex_count(), false);
  std::vector<bool> has_piece(part_count, false);
  std::vector<std::int32_t> stack;
  for (std::int32_t start = 0; start < graph.vertex_count(); ++start) {
    if (is_reached[start]) {
      continue;
    }
    if (has_piece[parts[start]]) {
      return false;
    }
    has_piece[parts[start]] = true;
    for (stack.push_back(start); !stack.empty();) {
      const std::int32_t vertex = stack.back();
      stack.pop_back();
      for (const std::int32_t other : graph.neighbours[vertex]) {
        if (parts[other] == parts[start] && !is_reached[other]) {
          is_reached[other] = true;
          stack.push_back(other);
        }
      }
    }
  }
  return true;
}

}  // namespace kinplace::metis

#include "planning/level.hpp"

#include <algorithm>
#include <numeric>

#include "mpi/all_to_all.hpp"

namespace kinplace::detail {

std::vector<float> sizes_of(const Vertices& vertices, std::span<const Weight> totals) {
  std::vector<float> sizes(vertices.count());
  const auto used = std::ranges::count_if(totals, [](Weight total) { return total > 0; });
  for (int column = 0; column < vertices.column_count(); ++column) {
    const auto values = totals[column] > 0 ? vertices[column] : std::span<const Weight>();
    const float scale = 1 / static_cast<float>(std::max<Weight>(totals[column], 1)) /
                        static_cast<float>(std::max<Index>(used, 1));
    for (std::size_t vertex = 0; vertex < values.size(); ++vertex) {
      sizes[vertex] += static_cast<float>(values[vertex]) * scale;
    }
  }
  return sizes;
}

std::vector<Weight> totals_of(const Communicator& comm, const Vertices& vertices) {
  std::vector<Weight> totals(vertices.column_count());
  for (int column = Vertices::memory; column < vertices.column_count(); ++column) {
    totals[column] = std::reduce(vertices[column].begin(), vertices[column].end());
  }
  combine_all(comm, totals);
  return totals;
}

}  // namespace kinplace::detail

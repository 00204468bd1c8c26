// Calls METIS, or one of the libraries that stand in for it, and measures what they return.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <metis.h>

namespace kinplace::test {

using Numbers = std::vector<std::int64_t>;

/// The arguments of a call. An empty array is passed as null. For a mesh, the rows are elements.
struct MetisCall {
  std::string name = "METIS_PartGraphKway";
  std::int64_t rows = 0;
  Numbers offsets{0};
  Numbers members{};
  std::int64_t parts = 8;
  std::int64_t weight_count = 1;
  Numbers weights{};
  Numbers sizes{};
  Numbers edge_weights{};
  std::vector<real_t> targets{};
  std::vector<real_t> tolerances{};
  std::map<int, std::int64_t> options{};
  std::int64_t nodes = 0;
  std::int64_t common = 1;

  [[nodiscard]] MetisCall with(int option, std::int64_t value) const;
};

/// What a call has not written is `unwritten`.
struct MetisResult {
  static constexpr std::int64_t unwritten = -77;

  int status = 0;
  std::int64_t cost = 0;
  Numbers row_parts;
  Numbers node_parts;

  bool operator==(const MetisResult&) const = default;
};

enum class Library { metis, ours32, ours64 };

/// Returns the address of a function, or null.
[[nodiscard]] void* find_function(Library library, const std::string& name);
/// The inputs lie in read-only memory for our libraries, and end before a page that is closed.
/// The argument at the position `nulled`, if any, is null.
[[nodiscard]] MetisResult call_in(Library library, const MetisCall& call, int nulled = -1);

/// Links points of the unit square that are close, and each point to one before it.
[[nodiscard]] MetisCall random_graph(int vertices, unsigned seed);
/// A grid of squares, some of which are cut into two triangles.
[[nodiscard]] MetisCall random_mesh(int side, unsigned seed);
/// Returns METIS's graph of the mesh, with the mesh's other arguments.
[[nodiscard]] MetisCall graph_of(const MetisCall& mesh);

[[nodiscard]] std::int64_t cut_of(const MetisCall& graph, const Numbers& parts);
[[nodiscard]] std::int64_t volume_of(const MetisCall& graph, const Numbers& parts);
/// Returns the greatest load over its target, as METIS's manual defines it.
[[nodiscard]] double imbalance_of(const MetisCall& graph, const Numbers& parts, int which = 0);
/// Returns the number of connected pieces that the parts have in all.
[[nodiscard]] std::int64_t pieces_of(const MetisCall& graph, const Numbers& parts);

}  // namespace kinplace::test

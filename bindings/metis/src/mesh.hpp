// The graphs of a mesh as METIS defines them, and the partition of its other side.
#pragma once

#include "graph.hpp"
#include "request.hpp"

namespace kinplace::metis {

struct Mesh {
  Mesh(Rows nodes_of_elements, std::int32_t node_count);

  Rows nodes_of;
  Rows elements_of;
};

/// Links two elements that share `common` nodes, or all but one of the nodes of either.
[[nodiscard]] Rows dual_graph(const Mesh& mesh, std::int64_t common);
/// Links two nodes that are in one element.
[[nodiscard]] Rows nodal_graph(const Mesh& mesh);

/// Gives each row the part of one of its members: that of most of them, unless it is full.
[[nodiscard]] Parts follow_members(const Rows& rows, const Parts& member_parts,
                                   const Request& request);

}  // namespace kinplace::metis

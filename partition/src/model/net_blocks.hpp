// Builds one rank's block of a graph or hypergraph from the rows in its part of a file. The calls
// are collective, and are otherwise those of row_blocks.hpp. `entities` describes those of all
// ranks.
#pragma once

#include <vector>

#include "model/row_blocks.hpp"
#include "partition/hierarchy_block.hpp"

namespace kinplace::detail {

/// Each rank keeps the vertices that it has read, which are its block in `firsts`. Both ends list
/// an edge, so none has to be sent.
[[nodiscard]] HierarchyBlock assemble_graph_block(const Peers& peers, Firsts firsts,
                                                  std::vector<RowBlock> rows,
                                                  NumberedEntities entities,
                                                  const DescribeOneWayEdge& describe);

/// The vertices are divided evenly, and each net is sent to the rank of one of its members.
[[nodiscard]] HierarchyBlock assemble_hypergraph_block(const Peers& peers,
                                                       std::vector<RowBlock> rows,
                                                       NumberedEntities entities);

}  // namespace kinplace::detail

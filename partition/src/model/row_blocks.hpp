// Builds the hierarchy of a graph or hypergraph whose entities have numbers instead of names.
//
// The rows (a vertex's neighbours, or a net's members) come in blocks, which threads can fill
// independently. The blocks are copied in parallel to the hierarchy's member list, and are freed
// before its other arrays are allocated, so the peak memory is about that of the result. A 64-bit
// checksum shows that a graph lists each edge at both ends, without a search for any of them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "partition/hierarchy_data.hpp"
#include "partition/parts/peers.hpp"

namespace kinplace::detail {

/// Consecutive rows in compressed sparse row form. Members are in range and count from 0, and
/// weights are finite and not negative.
struct RowBlock {
  std::int64_t first_row = 0;
  /// 32 bits suffice, since a row's members are distinct and a long row ends its block.
  std::vector<std::uint32_t> offsets{0};
  std::vector<EntityIndex> members{};
  /// A weight for each member of a graph, or for each row of a hypergraph. If empty, all are 1.
  std::vector<double> family_weights{};
  /// All weights of some entities, entity after entity. They continue those of the block before.
  std::vector<double> entity_weights{};
  /// The number of a graph's members that are higher than their row's vertex.
  std::int64_t edge_count = 0;
  /// The sum of their edges' hashes, less those of the other members' edges.
  std::uint64_t checksum = 0;

  [[nodiscard]] std::int64_t row_count() const { return std::ssize(offsets) - 1; }

  [[nodiscard]] std::span<const EntityIndex> row(std::int64_t at) const {
    return {members.data() + offsets[at], members.data() + offsets[at + 1]};
  }

  /// Empties the block, but keeps its memory.
  void restart(std::int64_t first);
  /// Ends a graph's row and sorts it. Returns a neighbour that the row lists twice, if any.
  [[nodiscard]] std::optional<EntityIndex> end_vertex();
  /// Ends a hypergraph's row, which must have a member. It sorts the row and drops its repeats.
  void end_net();
};

struct NumberedEntities {
  EntityIndex count = 0;
  /// The number of weights of each entity. If the blocks hold none, there is one, and it is 1.
  int weight_count = 1;
  /// The number that names the first entity.
  int first_number = 1;
};

/// Returns the message for a vertex whose neighbour does not list it with the same weight.
using DescribeOneWayEdge = std::function<std::string(EntityIndex vertex, EntityIndex neighbour)>;

// The next three calls are steps that the blocks of several ranks share, and two are collective.

/// Throws for the least (vertex, neighbour) that the neighbour does not list in turn. `firsts` are
/// the ranks' blocks of vertices, and all ranks call `describe`.
void require_symmetry(const Peers& peers, const Firsts& firsts, const std::vector<RowBlock>& blocks,
                      const DescribeOneWayEdge& describe);
void weigh_entities(const Peers& peers, const std::vector<RowBlock>& blocks,
                    NumberedEntities entities, int threads, HierarchyData& data);
void name_by_number(NumberedEntities entities, HierarchyData& data);

/// Makes a family of each edge, in the order of the lower and then the higher end. The blocks have
/// a row for each entity, and no loops. Throws InputError for the first edge that is listed one
/// way.
[[nodiscard]] Hierarchy assemble_graph(std::vector<RowBlock> blocks, NumberedEntities entities,
                                       int threads, const DescribeOneWayEdge& describe);

/// Makes a family of each row.
[[nodiscard]] Hierarchy assemble_hypergraph(std::vector<RowBlock> blocks, NumberedEntities entities,
                                            int threads);

}  // namespace kinplace::detail

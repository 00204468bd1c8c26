// Makes a Hierarchy from the compressed sparse row (CSR) arrays that METIS and hMETIS take.
// Entities need no names: they are named by their numbers. This plans the path 0 - 1 - 2 for two
// nodes:
//
//   std::vector<std::int64_t> offsets{0, 1, 3, 4};
//   std::vector<EntityIndex> neighbours{1, 0, 2, 1};
//   Plan plan = make_plan(graph_from_csr(offsets, neighbours), Machine::uniform(2));
#pragma once

#include <cstdint>
#include <span>

#include <kinplace/partition/hierarchy.hpp>

namespace kinplace {

/// The optional parts of a graph or hypergraph. Weights are finite and not negative.
struct CsrOptions {
  /// The weights of the first entity, then those of the second, and so on. If empty, each weighs 1.
  std::span<const double> weights{};
  /// The number of weights of each entity, up to max_weights. Plans balance each separately.
  int weight_count = 1;
  /// A weight for each element of a graph's `neighbours`, or for each net. If empty, all are 1.
  std::span<const double> family_weights{};
  /// The number of the first entity and of the first offset: 0, or 1 as in Fortran.
  int first = 0;
  /// The thread count, or 0 for every core that the process may use.
  int threads = 0;
};

/// Makes a family of each edge of an undirected graph. The neighbours of entity i, in any order,
/// are those from offsets[i] up to offsets[i + 1]. Each edge is listed once at each end, with the
/// same weight, and no entity lists itself. The arrays are copied. Throws InputError.
[[nodiscard]] Hierarchy graph_from_csr(std::span<const std::int64_t> offsets,
                                       std::span<const EntityIndex> neighbours,
                                       const CsrOptions& options = {});

/// Makes a family of each net of a hypergraph with `entity_count` entities. The members of net i
/// are those from offsets[i] up to offsets[i + 1]. A repeated member counts once, and an empty net
/// is left out. The arrays are copied. Throws InputError.
[[nodiscard]] Hierarchy hypergraph_from_csr(EntityIndex entity_count,
                                            std::span<const std::int64_t> offsets,
                                            std::span<const EntityIndex> members,
                                            const CsrOptions& options = {});

}  // namespace kinplace

// A reader for each format of docs/formats.md. Each throws InputError.
#pragma once

#include "partition/hierarchy_block.hpp"
#include "partition/parts/shared_file.hpp"

namespace kinplace::detail {

[[nodiscard]] Hierarchy read_hierarchy_csv(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_dot(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_graphml(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_metis_graph(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_hmetis_hypergraph(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_metis_mesh(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_matrix_market(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_edge_list(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_obo(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_ncbi_nodes(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_wfformat(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_dagman(InputFile file, const ReadOptions& options);
[[nodiscard]] Hierarchy read_du_listing(InputFile file, const ReadOptions& options);

// These are collective, and read each rank's block from its part of the file.

[[nodiscard]] HierarchyBlock read_csv_block(SharedFile& file, const ReadOptions& options,
                                            bool with_quantities);
[[nodiscard]] HierarchyBlock read_metis_block(SharedFile& file, const ReadOptions& options);
[[nodiscard]] HierarchyBlock read_hmetis_block(SharedFile& file, const ReadOptions& options);

}  // namespace kinplace::detail

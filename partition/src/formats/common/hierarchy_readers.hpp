// A reader for each format of docs/formats.md. Each throws InputError.
#pragma once

#include "partition/text/input_file.hpp"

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

}  // namespace kinplace::detail

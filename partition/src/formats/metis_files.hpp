#pragma once

#include <filesystem>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

// In both formats, vertices become entities named 1 to n, and every failure is an InputError.

/// Reads a METIS graph. Each edge becomes a family of two with no parent.
[[nodiscard]] Hierarchy read_metis_graph(const std::filesystem::path& path,
                                         const ReadOptions& options);

/// Reads an hMETIS hypergraph. Each net becomes a family with no parent.
[[nodiscard]] Hierarchy read_hmetis_hypergraph(const std::filesystem::path& path);

}  // namespace kinplace::detail

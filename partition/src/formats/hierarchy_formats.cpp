#include "formats/hierarchy_formats.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/writers/document.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

constexpr auto formats = std::to_array<HierarchyFormat>({
    {"csv", "CSV", ".csv", read_hierarchy_csv, write_csv},
    {"dot", "DOT", ".dot .gv", read_dot, write_dot},
    {"graphml", "GraphML", ".graphml", read_graphml, write_graphml},
    {"metis", "METIS", ".graph", read_metis_graph, write_metis_graph},
    {"hmetis", "hMETIS", ".hgr", read_hmetis_hypergraph, write_hmetis_hypergraph},
    {"mesh", "METIS mesh", ".mesh", read_metis_mesh, nullptr},
    {"mtx", "Matrix Market", ".mtx", read_matrix_market, nullptr},
    {"edges", "edge list", ".edges .edgelist", read_edge_list, nullptr},
    {"obo", "OBO", ".obo", read_obo, nullptr},
    {"ncbi", "NCBI taxonomy", ".dmp", read_ncbi_nodes, nullptr},
    {"wfformat", "WfFormat", ".json", read_wfformat, nullptr},
    {"dagman", "DAGMan", ".dag", read_dagman, nullptr},
    {"du", "du", ".du", read_du_listing, nullptr},
});

std::string format_names(bool only_writable) {
  std::string names;
  for (const HierarchyFormat& format : formats) {
    if (!only_writable || format.write != nullptr) {
      names.append(names.empty() ? "" : ", ").append(format.name);
    }
  }
  return names;
}

/// Tells whether the name is one that MPAS gives a METIS graph: x1.2562.graph.info, or that and a
/// date.
bool is_mpas_graph(const std::filesystem::path& path) {
  const std::string name = lower_case((is_named_compressed(path) ? path.stem() : path).native());
  return name.substr(0, name.find_last_not_of(".0123456789") + 1).ends_with("graph.info");
}

}  // namespace

const HierarchyFormat& format_named(std::string_view name) {
  const std::string plain = lower_case(name.substr(name.starts_with('.') ? 1 : 0));
  const auto* found = std::ranges::find_if(formats, [&](const HierarchyFormat& format) {
    return plain == format.name || is_among("." + plain, format.extensions);
  });
  if (found == formats.end()) {
    throw InputError(
        fmt::format("{} is no format; the formats are {}", in_quotes(name), format_names(false)));
  }
  return *found;
}

const HierarchyFormat* format_of_path(const std::filesystem::path& path) {
  const std::string extension = is_mpas_graph(path) ? ".graph" : format_extension(path);
  const auto* found = std::ranges::find_if(formats, [&](const HierarchyFormat& format) {
    return is_among(extension, format.extensions);
  });
  return found == formats.end() ? nullptr : found;
}

std::string writable_format_names() {
  return format_names(true);
}

}  // namespace kinplace::detail

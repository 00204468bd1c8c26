// The limits on what is read, which docs/formats.md lists. A release may raise one, but must not
// lower it: that would refuse files that were read before.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace kinplace::detail {

// Limits on what a file contains literally.

/// The most bytes in a line or CSV row, or in a word or XML tag if one line may hold a graph.
inline constexpr std::size_t max_line_size = std::size_t{16} << 20;
/// The most bytes in the name of an entity or a node.
inline constexpr std::size_t max_id_size = std::size_t{64} << 10;
/// The most bytes in a name in a host list, as in DNS.
inline constexpr std::size_t max_host_name_size = 253;
/// The most bytes in an XML namespace or a GraphML key's name, which are scanned at every use.
inline constexpr std::size_t max_xml_name_size = std::size_t{1} << 10;
inline constexpr std::size_t max_columns = std::size_t{1} << 20;
/// The most entities, links or families in a hierarchy.
inline constexpr std::int64_t max_count = std::numeric_limits<std::int32_t>::max() - 1;
/// The most rows or links in a file. Each may introduce two entities.
inline constexpr std::int64_t max_rows = max_count / 2;
/// The deepest nesting of DOT subgraphs, XML elements or JSON values.
inline constexpr std::size_t max_nesting = 200'000;
/// The deepest nesting of spliced or included DAG files.
inline constexpr std::size_t max_include_depth = 256;
/// The most entities that a DTD may declare, since XML parsers expand nested ones by recursion.
inline constexpr int max_xml_entities = 1000;

// Limits on what a few bytes may expand to. Each amount is checked before it is allocated.

/// The most vertices of an hMETIS file, or rows of a matrix, that no line can name.
inline constexpr std::int64_t max_unmentioned_vertices = 1 << 20;
/// The most nodes that host ranges and slot counts may expand to.
inline constexpr std::int64_t max_listed_nodes = 1 << 20;
/// The most links from statements that join each of several entities to each of several others.
inline constexpr std::int64_t max_crossed_links = 50'000'000;
/// The most splices and includes in a DAG, counted through all its levels.
inline constexpr std::int64_t max_includes = 1 << 18;

/// A limit on expansion that grows with the size of the input: base + factor * input size.
struct GrowthLimit {
  std::int64_t base = 0;
  std::int64_t factor = 0;

  /// Tells whether `given` may expand to `made`. Doubles keep products of counts from overflowing.
  [[nodiscard]] constexpr bool allows(double made, double given) const {
    return made <= static_cast<double>(base) + static_cast<double>(factor) * given;
  }
};

/// Limits the output of every prefix of a gzip or xz file, relative to that prefix's bytes.
inline constexpr GrowthLimit max_decompressed{64 << 20, 250};
/// Limits a text's bytes after splices, includes, defaults or ranges are expanded.
inline constexpr GrowthLimit max_written_out{256 << 20, 100};
/// Limits the bytes that a DTD's entities or default attributes add, relative to the document.
inline constexpr GrowthLimit max_from_dtd{8 << 20, 10};
/// Limits the link ends that subgraphs or splices expand to, relative to the names in the file.
inline constexpr GrowthLimit max_link_ends{8'000'000, 10};
/// Limits the pairs of elements that meet at the nodes of a mesh, relative to its corners.
inline constexpr GrowthLimit max_element_pairs{10'000'000, 50};

/// Describes a limit on bytes for a message, as in "over 64 MiB plus 250 times its size".
[[nodiscard]] std::string past(const GrowthLimit& limit);

/// Throws InputError if `id` has more than `most` bytes.
void require_short_id(std::string_view id, std::string_view file_name, std::int64_t line,
                      std::size_t most = max_id_size);

/// Throws InputError if what opens on `line`, inside `depth` others, is nested too deeply.
void require_shallow(std::size_t depth, std::string_view file_name, std::int64_t line);

}  // namespace kinplace::detail

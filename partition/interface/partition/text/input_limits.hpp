// The limits on what is read, which docs/formats.md lists. A release may raise one, but must not
// lower it: that would refuse files that were read before.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace kinplace::detail {

// What a file spells out.

/// Bytes of a line or CSV row. Where one line may hold a whole graph, of a word or XML tag.
inline constexpr std::size_t max_line_size = std::size_t{16} << 20;
/// Bytes of the name of an entity or a node.
inline constexpr std::size_t max_id_size = std::size_t{64} << 10;
/// Bytes of a name in a host list, as in the domain name system.
inline constexpr std::size_t max_host_name_size = 253;
/// Bytes of an XML namespace or of the name of a GraphML key, which are read anew at every use.
inline constexpr std::size_t max_xml_name_size = std::size_t{1} << 10;
inline constexpr std::size_t max_columns = std::size_t{1} << 20;
/// The entities, links or families of a hierarchy.
inline constexpr std::int64_t max_count = std::numeric_limits<std::int32_t>::max() - 1;
/// The rows or links of a file, each of which may bring two entities.
inline constexpr std::int64_t max_rows = max_count / 2;
/// DOT subgraphs, XML elements or JSON values within each other.
inline constexpr std::size_t max_nesting = 200'000;
/// DAG files that are spliced or included within each other.
inline constexpr std::size_t max_include_depth = 256;
/// An XML parser follows an entity that names another by recursion.
inline constexpr int max_xml_entities = 1000;

// What a few bytes can stand for. Each is counted before it is made.

/// A vertex on no net takes no room in an hMETIS file without vertex weights.
inline constexpr std::int64_t max_unmentioned_vertices = 1 << 20;
/// Nodes from ranges of hosts and counts of slots.
inline constexpr std::int64_t max_listed_nodes = 1 << 20;
/// Rank 0 keeps some hundred bytes for each.
inline constexpr std::int64_t max_array_jobs = 10'000'000;
/// Links from statements that join each of several entities to each of several.
inline constexpr std::int64_t max_crossed_links = 50'000'000;
/// How often a DAG splices or includes, through all its levels.
inline constexpr std::int64_t max_includes = 1 << 18;
/// Linux takes no more for all the arguments of a program.
inline constexpr std::size_t max_macro_size = std::size_t{2} << 20;
/// Macros that are replaced to make one value.
inline constexpr int max_macro_uses = 10'000;

/// A limit that grows with what the file really holds.
struct GrowthLimit {
  std::int64_t base = 0;
  std::int64_t factor = 0;

  /// Products of counts may pass any integer, so these are doubles.
  [[nodiscard]] constexpr bool allows(double made, double given) const {
    return made <= static_cast<double>(base) + static_cast<double>(factor) * given;
  }
};

/// Bytes from any start of a gzip or xz file, for the bytes of that start.
inline constexpr GrowthLimit max_decompressed{64 << 20, 250};
/// Bytes of a text with its splices, includes, defaults or ranges written out, for its own.
inline constexpr GrowthLimit max_written_out{256 << 20, 100};
/// Bytes that the entities, or the default attributes, of a DTD make, for the document's.
inline constexpr GrowthLimit max_from_dtd{8 << 20, 10};
/// Entities that subgraphs or splices stand for as the ends of links, for the names in the file.
inline constexpr GrowthLimit max_link_ends{8'000'000, 10};

/// "over 64 MiB plus 250 times its size", for a message about a limit on bytes.
[[nodiscard]] std::string past(const GrowthLimit& limit);

/// Throws InputError if `id` has more than `most` bytes.
void require_short_id(std::string_view id, std::string_view file_name, std::int64_t line,
                      std::size_t most = max_id_size);

/// Throws InputError if what opens on `line`, inside `depth` others, is nested too deeply.
void require_shallow(std::size_t depth, std::string_view file_name, std::int64_t line);

}  // namespace kinplace::detail

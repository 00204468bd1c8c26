#include <algorithm>
#include <charconv>
#include <span>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "formats/plans/plan_files.hpp"
#include "model/machine_data.hpp"
#include "partition/hierarchy_block.hpp"
#include "partition/plan_checks.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/output_file.hpp"

namespace kinplace {
namespace {

/// Formats nodes as CSV fields: by name, or by number if `nodes` is empty.
class NodeFields {
 public:
  NodeFields(std::span<const Node> nodes, bool is_raw) {
    for (const Node& node : nodes) {
      detail::append_csv_field(fields_.emplace_back(), node.name, is_raw);
      longest_ = std::max(longest_, fields_.back().size());
    }
  }

  [[nodiscard]] std::size_t longest() const { return longest_; }

  /// Writes the node's field at `at`, and returns the position after it.
  char* write(NodeId node, char* at) const {
    return fields_.empty() ? std::to_chars(at, at + longest_, node).ptr
                           : std::ranges::copy(fields_[node], at).out;
  }

 private:
  std::vector<std::string> fields_;
  std::size_t longest_ = 10;
};

struct RowStyle {
  bool has_ids;
  bool has_raw_ids;
  char delimiter;
};

/// Puts the rows of the entities [begin, end) in `rows`, whose storage is reused. Returns how many
/// ids got an apostrophe.
std::int64_t format_rows(const detail::HierarchyData& data, const Plan& plan, EntityIndex begin,
                         EntityIndex end, RowStyle style, const NodeFields& nodes,
                         std::string& rows) {
  const std::string_view names(
      data.name_arena.data() + data.name_offsets[begin],
      data.name_arena.data() + data.name_offsets[style.has_ids ? end : begin]);
  const bool is_plain = detail::is_plain_throughout(names);
  constexpr std::size_t marks = 5;  // two quotes, an apostrophe, a comma and a line feed
  rows.resize((is_plain ? 1 : 2) * names.size() + (end - begin) * (nodes.longest() + marks));
  char* at = rows.data();
  std::string quoted;
  std::int64_t marked = 0;
  for (EntityIndex entity = begin; entity < end; ++entity) {
    if (style.has_ids) {
      std::string_view field = data.name(entity);
      if (!is_plain || detail::is_formula(field)) {
        quoted.clear();
        marked += detail::append_csv_field(quoted, field, style.has_raw_ids) ? 1 : 0;
        field = quoted;
      }
      at = std::ranges::copy(field, at).out;
      *at++ = style.delimiter;
    }
    at = nodes.write(plan.node_of[entity], at);
    *at++ = '\n';
  }
  rows.resize(at - rows.data());
  return marked;
}

/// Passes the rows of a valid plan to `take` in pieces, and returns how many ids got an apostrophe.
template <class Take>
std::int64_t format_pieces(const std::filesystem::path& path, const Hierarchy& hierarchy,
                           const Machine& machine, const Plan& plan, const WriteOptions& options,
                           const Take& take) {
  const bool has_ids = !detail::is_partition_file(path);
  const detail::HierarchyData& data = hierarchy.data();
  const NodeFields nodes(has_ids ? machine.data().nodes : std::span<const Node>(), options.raw_ids);
  const RowStyle style{has_ids, options.raw_ids, detail::delimiter_for(path)};
  constexpr std::size_t chunk_bytes = 1 << 17;
  const auto chunk_rows = static_cast<EntityIndex>(chunk_bytes / nodes.longest() + 1);
  std::string rows;
  std::int64_t marked = 0;
  for (EntityIndex begin = 0, end = 0; begin < data.entity_count(); begin = end) {
    end = begin + std::min(chunk_rows, data.entity_count() - begin);
    marked += format_rows(data, plan, begin, end, style, nodes, rows);
    take(rows);
  }
  return marked;
}

std::string header_for(const std::filesystem::path& path) {
  return detail::is_partition_file(path) ? "" : detail::plan_header(path);
}

}  // namespace

std::int64_t write_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                        const Machine& machine, const Plan& plan, const WriteOptions& options) {
  detail::require_valid_plan(hierarchy, machine, plan);
  detail::OutputFile file(path);
  file.write(header_for(path));
  const std::int64_t marked = format_pieces(path, hierarchy, machine, plan, options,
                                            [&file](std::string_view rows) { file.write(rows); });
  file.commit();
  return marked;
}

detail::PlanText detail::format_plan(const std::filesystem::path& path, const Hierarchy& block,
                                     const Machine& machine, const Plan& plan,
                                     const WriteOptions& options, bool is_first) {
  require_valid_plan(block, machine, plan);
  PlanText part{is_first ? header_for(path) : ""};
  part.text.reserve(block.data().name_arena.size() + 8 * plan.node_of.size());
  part.marked_ids = format_pieces(path, block, machine, plan, options,
                                  [&part](std::string_view rows) { part.text += rows; });
  return part;
}

}  // namespace kinplace

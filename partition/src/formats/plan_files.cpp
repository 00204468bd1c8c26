#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/files.hpp>

#include "formats/csv_header.hpp"
#include "formats/fields.hpp"
#include "formats/id_field.hpp"
#include "formats/output_file.hpp"
#include "formats/warnings.hpp"
#include "formats/word_reader.hpp"
#include "model/hierarchy_data.hpp"
#include "model/messages.hpp"
#include "model/names.hpp"
#include "model/plan_check.hpp"

namespace kinplace {
namespace {

using detail::in_quotes;

constexpr NodeId unplaced = -1;

/// Whether the name ends in .part, or in .part.K as those of gpmetis and hMETIS do.
bool is_partition_file(const std::filesystem::path& path) {
  const std::filesystem::path plain = detail::is_named_compressed(path) ? path.stem() : path;
  const std::string extension = detail::format_extension(plain);
  const bool ends_in_count = !extension.empty() && detail::parse_whole_number(extension.substr(1));
  return (ends_in_count ? detail::format_extension(plain.stem()) : extension) == ".part";
}

/// Numerical tools write node 3 as 3.0 or 3.000e+00.
std::optional<std::int64_t> parse_node_number(std::string_view text) {
  if (const auto digits = detail::parse_whole_number(text)) {
    return digits;
  }
  const std::optional<double> value = detail::parse_number(text);
  if (value && *value >= 0 && *value < 1e15 && std::floor(*value) == *value) {
    return static_cast<std::int64_t>(*value);
  }
  return std::nullopt;
}

template <class Reader>
NodeId parse_node(const Reader& reader, std::string_view text, std::string_view entity,
                  const Machine& machine) {
  const std::optional<std::int64_t> node = parse_node_number(text);
  const NodeId last = machine.node_count() - 1;
  if (!node) {
    reader.fail(fmt::format("the node of {} is {}; it must be a whole number from 0 to {}",
                            in_quotes(entity), in_quotes(text), last));
  }
  if (*node > last) {
    reader.fail(fmt::format(
        "{} is on node {}, but the nodes are 0 to {}; the plan is for another node count",
        in_quotes(entity), *node, last));
  }
  return static_cast<NodeId>(*node);
}

void require_all_placed(const Plan& plan, const Hierarchy& hierarchy, std::string_view file_name) {
  const auto first = std::ranges::find(plan.node_of, unplaced);
  if (first != plan.node_of.end()) {
    throw InputError(fmt::format(
        "{}: {}{} has no node; the plan is cut short or for another hierarchy, so plan again",
        file_name,
        in_quotes(hierarchy.name(static_cast<EntityIndex>(first - plan.node_of.begin()))),
        detail::and_more(std::ranges::count(plan.node_of, unplaced))));
  }
}

Plan read_plan_csv(const std::filesystem::path& path, const Hierarchy& hierarchy,
                   const Machine& machine, const ReadOptions& options) {
  detail::CsvReader reader(path);
  detail::CsvHeader header(reader);
  constexpr std::string_view example = "id,node (a file of bare nodes is named *.part)";
  const std::size_t id_column = header.require("id", example);
  const std::size_t node_column = header.require("node", example);
  detail::warn(options, header.unclaimed_warning("id and node"));

  Plan plan{.node_of = std::vector<NodeId>(hierarchy.entity_count(), unplaced)};
  detail::EntityLookup lookup(hierarchy);
  while (reader.next()) {
    header.require_fit(reader);
    const std::string_view id = reader.field(id_column);
    const std::optional<EntityIndex> entity = detail::find_by_field(lookup, id);
    if (!entity) {
      reader.fail(fmt::format(
          "the hierarchy has no entity {}; the plan is for another, so plan again", in_quotes(id)));
    }
    if (plan.node_of[*entity] != unplaced) {
      reader.fail(fmt::format("{} is placed a second time; keep one of its rows", in_quotes(id)));
    }
    plan.node_of[*entity] = parse_node(reader, reader.field(node_column), id, machine);
  }
  require_all_placed(plan, hierarchy, reader.source().file_name());
  return plan;
}

Plan read_partition(const std::filesystem::path& path, const Hierarchy& hierarchy,
                    const Machine& machine) {
  detail::WordReader reader(path);
  Plan plan{.node_of = std::vector<NodeId>(hierarchy.entity_count(), unplaced)};
  for (EntityIndex entity = 0; reader.next_filled_line(); ++entity) {
    if (entity == hierarchy.entity_count()) {
      reader.fail(fmt::format(
          "the hierarchy has only {} entities; the plan is for another, so plan again", entity));
    }
    plan.node_of[entity] =
        parse_node(reader, reader.word("a node"), hierarchy.name(entity), machine);
    reader.require_line_end("a line of a partition file holds one node");
  }
  require_all_placed(plan, hierarchy, reader.source().file_name());
  return plan;
}

/// The rows of entities [begin, end), in `rows`, whose storage is reused.
void format_rows(const detail::HierarchyData& data, const Plan& plan, EntityIndex begin,
                 EntityIndex end, bool has_ids, std::string& rows) {
  const std::string_view names(data.name_arena.data() + data.name_offsets[begin],
                               data.name_arena.data() + data.name_offsets[end]);
  const bool is_plain = detail::is_plain_throughout(names);
  constexpr std::size_t node_digits = 10;
  constexpr std::size_t marks = 5;  // two quotes, an apostrophe, a comma and a line feed
  rows.resize((is_plain ? 1 : 2) * names.size() + (end - begin) * (node_digits + marks));
  char* at = rows.data();
  std::string quoted;
  for (EntityIndex entity = begin; entity < end; ++entity) {
    if (has_ids) {
      std::string_view field = data.name(entity);
      if (!is_plain || detail::is_formula(field)) {
        quoted.clear();
        detail::append_csv_field(quoted, field);
        field = quoted;
      }
      at = std::ranges::copy(field, at).out;
      *at++ = ',';
    }
    at = std::to_chars(at, at + node_digits, plan.node_of[entity]).ptr;
    *at++ = '\n';
  }
  rows.resize(at - rows.data());
}

}  // namespace

Plan read_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
               const Machine& machine, const ReadOptions& options) {
  return is_partition_file(path) ? read_partition(path, hierarchy, machine)
                                 : read_plan_csv(path, hierarchy, machine, options);
}

void write_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                const Machine& machine, const Plan& plan) {
  detail::require_valid_plan(hierarchy, machine, plan);
  const bool has_ids = !is_partition_file(path);
  const detail::HierarchyData& data = hierarchy.data();
  constexpr EntityIndex chunk_rows = 1 << 13;

  detail::OutputFile file(path);
  file.write(has_ids ? "id,node\n" : "");
  std::string rows;
  for (EntityIndex begin = 0, end = 0; begin < data.entity_count(); begin = end) {
    end = begin + std::min(chunk_rows, data.entity_count() - begin);
    format_rows(data, plan, begin, end, has_ids, rows);
    file.write(rows);
  }
  file.commit();
}

}  // namespace kinplace

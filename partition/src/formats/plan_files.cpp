#include <algorithm>
#include <string>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/files.hpp>

#include "formats/csv_header.hpp"
#include "formats/fields.hpp"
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

template <class Reader>
NodeId parse_node(const Reader& reader, std::string_view text, std::string_view entity,
                  const Machine& machine) {
  const std::optional<std::int64_t> node = detail::parse_whole_number(text);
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
    const std::optional<EntityIndex> entity = lookup.find(id);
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
  constexpr std::size_t chunk_size = std::size_t{1} << 17;

  detail::OutputFile file(path);
  std::string chunk = has_ids ? "id,node\n" : "";
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    if (has_ids) {
      detail::append_csv_field(chunk, data.name(entity));
      chunk += ',';
    }
    const fmt::format_int node(plan.node_of[entity]);
    chunk.append(node.data(), node.size()) += '\n';
    if (chunk.size() >= chunk_size) {
      file.write(chunk);
      chunk.clear();
    }
  }
  file.write(chunk);
  file.commit();
}

}  // namespace kinplace

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/files.hpp>

#include "formats/plans/plan_files.hpp"
#include "model/machine_data.hpp"
#include "partition/entity_rows.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "text/unicode.hpp"
#include "text/word_reader.hpp"

namespace kinplace {
namespace {

using detail::and_more;
using detail::in_quotes;

constexpr NodeId unplaced = OldPlan::new_entity;

/// Parses a node number. Numerical tools write node 3 as 3.0 or 3.000e+00.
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

/// Finds the nodes that a plan names. A number is taken as a node's index, as in a plan made for a
/// bare node count, unless some of the machine's nodes have numbers as names.
class NodeLookup {
 public:
  NodeLookup(const Machine& machine, bool takes_names)
      : machine_(machine.data()),
        takes_names_(takes_names),
        has_names_(takes_names && !machine_.nodes.empty()) {
    const auto is_number = [](const Node& node) {
      return parse_node_number(node.name).has_value();
    };
    has_positions_ = !has_names_ || std::ranges::none_of(machine_.nodes, is_number);
  }

  [[nodiscard]] std::optional<NodeId> find(std::string_view text) const {
    if (const std::optional<NodeId> node = has_names_ ? find_named(text) : std::nullopt) {
      return node;
    }
    const std::optional<std::int64_t> number = parse_node_number(text);
    if (has_positions_ && number && *number < machine_.node_count) {
      return static_cast<NodeId>(*number);
    }
    return std::nullopt;
  }

  /// Finds a node whose host's slot count changed: a sole slot is "h", the first of several "h/0".
  [[nodiscard]] std::optional<NodeId> find_renamed(std::string_view text) const {
    if (!has_names_) {
      return std::nullopt;
    }
    return text.ends_with("/0") ? find_named(text.substr(0, text.size() - 2))
                                : find_named(std::string(text) + "/0");
  }

  /// Tells whether `text` could name a node of another machine.
  [[nodiscard]] bool could_be_node(std::string_view text) const {
    return takes_names_ ? !text.empty() : parse_node_number(text).has_value();
  }

  /// Returns the error message for an `entity` whose node, `text`, is not in the machine.
  [[nodiscard]] std::string fault(std::string_view text, std::string_view entity) const {
    const NodeId last = machine_.node_count - 1;
    if (has_names_) {
      return fmt::format(
          "{} is on node {}, but the nodes are {}{}; the plan is for another machine",
          in_quotes(entity), in_quotes(text), in_quotes(machine_.name(0)), and_more(last + 1));
    }
    if (const std::optional<std::int64_t> number = parse_node_number(text)) {
      return fmt::format(
          "{} is on node {}, but the nodes are 0 to {}; the plan is for another node count",
          in_quotes(entity), *number, last);
    }
    return fmt::format(
        "the node of {} is {}; it must be a whole number from 0 to {}, or a name in a machine file",
        in_quotes(entity), in_quotes(text), last);
  }

 private:
  [[nodiscard]] std::optional<NodeId> find_named(std::string_view text) const {
    const auto node = machine_.find(detail::unmarked(text));
    return node ? node : machine_.find(detail::whole_part(text));
  }

  const detail::MachineData& machine_;
  bool takes_names_;
  bool has_names_;
  bool has_positions_;
};

/// The entities or the nodes that a plan file names, but that no longer exist.
struct Strangers {
  std::int64_t count = 0;
  std::string first{};
  /// A name and its line for each lookalike_key. The empty key has a name that is not UTF-8.
  detail::NameMap<std::pair<std::string, std::int64_t>> by_key{};

  void add(std::string_view name, std::int64_t line) {
    first = count++ == 0 ? in_quotes(name) : first;
    by_key.try_emplace(detail::is_utf8(name) ? detail::lookalike_key(name) : "", name, line);
  }

  /// Throws if `new_name` may be one of these names in another spelling or encoding.
  void require_unlike(std::string_view new_name, std::string_view file_name) const {
    auto found = by_key.find(detail::lookalike_key(new_name));
    found = found == by_key.end() && !detail::is_ascii(new_name) ? by_key.find("") : found;
    if (found != by_key.end()) {
      detail::refuse_line(file_name, found->second.second,
                          fmt::format("{} may be gone, or be today's {}; spell them alike or name "
                                      "the file's --encoding, or give --literal if it is gone",
                                      in_quotes(found->second.first), in_quotes(new_name)));
    }
  }
};

/// A plan file matched to the current entities and nodes.
struct MatchedPlan {
  /// Whether this is an old plan, which may name entities and nodes that no longer exist.
  bool is_old = false;
  std::vector<NodeId> node_of{};
  std::string file_name{};
  Strangers gone_entities{};
  Strangers lost_nodes{};
};

template <class Reader>
NodeId match_node(const Reader& reader, std::string_view text, std::string_view entity,
                  const NodeLookup& nodes, MatchedPlan& plan) {
  if (const std::optional<NodeId> node = nodes.find(text)) {
    return *node;
  }
  if (!plan.is_old || !nodes.could_be_node(text)) {
    reader.fail(nodes.fault(text, entity));
  }
  if (const std::optional<NodeId> node = nodes.find_renamed(text)) {
    return *node;
  }
  plan.lost_nodes.add(text, reader.line());
  return OldPlan::lost_node;
}

void read_plan_csv(const std::filesystem::path& path, const Hierarchy& hierarchy,
                   const Machine& machine, ReadOptions options, MatchedPlan& plan) {
  constexpr detail::ColumnRole node{"node", "nodeid nodename | rank part partition block"};
  detail::InputFile file = detail::open_own_format(path, detail::plan_header(path), options);
  detail::CsvTable table(
      std::move(file), options,
      {{node}, {detail::column::id}, "id,node (a file of bare nodes is named *.part)"});
  plan.file_name = table.file_name();
  const std::size_t node_column = table.require(node);
  const NodeLookup nodes(machine, true);
  for (detail::EntityRows rows(table, detail::require_id_column(table), hierarchy); rows.next();) {
    if (rows.entity() == detail::not_found && plan.is_old && !rows.id().empty()) {
      plan.gone_entities.add(rows.id(), table.line());
      continue;
    }
    rows.require_entity("correct the id, or plan again");
    if (plan.node_of[rows.entity()] != unplaced) {
      table.fail(
          fmt::format("{} is placed a second time; keep one of its rows", in_quotes(rows.id())));
    }
    plan.node_of[rows.entity()] =
        match_node(table, table.field(node_column), rows.id(), nodes, plan);
  }
}

void read_partition(const std::filesystem::path& path, const Hierarchy& hierarchy,
                    const Machine& machine, const ReadOptions& options, MatchedPlan& plan) {
  detail::WordReader reader(detail::InputFile(path, options));
  plan.file_name = reader.file_name();
  const NodeLookup nodes(machine, false);
  for (EntityIndex entity = 0; reader.next_line(); ++entity) {
    if (entity == hierarchy.entity_count()) {
      reader.fail(fmt::format(
          "the hierarchy has only {} entities; the plan is for another, so plan again", entity));
    }
    plan.node_of[entity] =
        match_node(reader, reader.word("a node"), hierarchy.name(entity), nodes, plan);
    reader.require_line_end("a line of a partition file holds one node");
  }
}

/// Describes the entities that the plan lacks, if any, as in "'a' (and 3 more)".
std::optional<std::string> unplaced_entities(const MatchedPlan& plan, const Hierarchy& hierarchy) {
  const auto first = std::ranges::find(plan.node_of, unplaced);
  if (first == plan.node_of.end()) {
    return std::nullopt;
  }
  return in_quotes(hierarchy.name(static_cast<EntityIndex>(first - plan.node_of.begin()))) +
         and_more(std::ranges::count(plan.node_of, unplaced));
}

MatchedPlan match_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                       const Machine& machine, const ReadOptions& options, bool is_old) {
  MatchedPlan plan{is_old, std::vector<NodeId>(hierarchy.entity_count(), unplaced)};
  const bool has_ids = !detail::is_partition_file(path);
  if (has_ids) {
    read_plan_csv(path, hierarchy, machine, options, plan);
  } else {
    read_partition(path, hierarchy, machine, options, plan);
  }
  if (const auto missing = unplaced_entities(plan, hierarchy); missing && !(is_old && has_ids)) {
    throw InputError(fmt::format(
        "{}: {} has no node; the plan is cut short or for another hierarchy, so plan again",
        plan.file_name, *missing));
  }
  return plan;
}

void require_some_match(const MatchedPlan& plan) {
  if (plan.node_of.empty() || std::ranges::max(plan.node_of) >= 0) {
    return;
  }
  if (plan.lost_nodes.count == 0) {
    throw InputError(fmt::format(
        "{}: none of its ids is in the hierarchy; give an earlier plan of this hierarchy, or plan "
        "afresh",
        plan.file_name));
  }
  throw InputError(fmt::format(
      "{}: the machine has none of its nodes, such as {}; name the nodes as before, or plan afresh",
      plan.file_name, plan.lost_nodes.first));
}

}  // namespace

Plan read_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
               const Machine& machine, const ReadOptions& options) {
  return {.node_of = match_plan(path, hierarchy, machine, options, false).node_of,
          .machine = machine};
}

OldPlan read_old_plan(const std::filesystem::path& path, const Hierarchy& hierarchy,
                      const Machine& machine, const ReadOptions& options) {
  MatchedPlan plan = match_plan(path, hierarchy, machine, options, true);
  for (EntityIndex entity = 0;
       plan.gone_entities.count > 0 && !options.literal && entity < hierarchy.entity_count();
       ++entity) {
    if (plan.node_of[entity] == unplaced) {
      plan.gone_entities.require_unlike(hierarchy.name(entity), plan.file_name);
    }
  }
  require_some_match(plan);
  for (NodeId node = 0;
       plan.lost_nodes.count > 0 && !options.literal && node < machine.node_count(); ++node) {
    plan.lost_nodes.require_unlike(machine.data().name(node), plan.file_name);
  }
  if (const Strangers& gone = plan.gone_entities; gone.count > 0) {
    detail::warn(options, fmt::format("{}: {}{} is no longer in the hierarchy", plan.file_name,
                                      gone.first, and_more(gone.count)));
  }
  if (const auto added = unplaced_entities(plan, hierarchy)) {
    detail::warn(options, fmt::format("{}: {} is new since this plan", plan.file_name, *added));
  }
  if (const Strangers& lost = plan.lost_nodes; lost.count > 0) {
    detail::warn(options,
                 fmt::format("{}: {} {} on nodes that the machine lacks, such as {}, and must move",
                             plan.file_name, lost.count,
                             lost.count == 1 ? "entity was" : "entities were", lost.first));
  }
  return {.node_of = std::move(plan.node_of)};
}

}  // namespace kinplace

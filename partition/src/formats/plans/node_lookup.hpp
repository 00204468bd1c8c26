#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "model/machine_data.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {

/// Parses a node number. Numerical tools write node 3 as 3.0 or 3.000e+00.
[[nodiscard]] inline std::optional<std::int64_t> parse_node_number(std::string_view text) {
  if (const auto digits = parse_whole_number(text)) {
    return digits;
  }
  const std::optional<double> value = parse_number(text);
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
    const auto node = machine_.find(unmarked(text));
    return node ? node : machine_.find(whole_part(text));
  }

  const MachineData& machine_;
  bool takes_names_;
  bool has_names_;
  bool has_positions_;
};

}  // namespace kinplace::detail

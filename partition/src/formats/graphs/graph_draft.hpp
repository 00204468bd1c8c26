#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "formats/common/entity_names.hpp"
#include "formats/common/link_lines.hpp"
#include "formats/common/unused.hpp"
#include "formats/graphs/attributes.hpp"
#include "model/draft.hpp"

namespace kinplace::detail {

/// What the DOT and GraphML readers collect: nodes with attributes, links, and families with no
/// parent. Every failure is an InputError.
class GraphDraft {
 public:
  /// A text that was given to an attribute. A default gives one to many nodes.
  using ValueIndex = std::int32_t;
  static constexpr ValueIndex no_value = -1;

  /// A value for each Attribute.
  struct Values {
    Values() { by_attribute.fill(no_value); }
    /// Takes those that `other` has.
    void override_with(const Values& other);

    std::array<ValueIndex, attributes.size()> by_attribute{};
  };

  GraphDraft(std::string file_name, ReadOptions options);

  [[nodiscard]] EntityIndex find(std::string_view name) const { return entities_.find(name); }
  /// Also finds a node whose name is in another Unicode form, unless the file is read literally.
  [[nodiscard]] EntityIndex find_in_any_form(std::string_view name) const {
    return options_.literal ? find(name) : entities_.find_in_any_form(name);
  }
  [[nodiscard]] const NameList& names() const { return entities_.list(); }
  /// `name` is new.
  EntityIndex add_node(std::string_view name, const Values& defaults, std::int64_t line);
  [[nodiscard]] Values& values_of(EntityIndex node) { return node_values_[node]; }

  /// Puts a node attribute into `values` if it counts, and otherwise notes that it is ignored.
  void set(Values& values, std::string_view name, std::string_view text, std::int64_t line);

  /// Whether an attribute of that name weighs an edge with no direction.
  [[nodiscard]] static bool is_edge_weight(std::string_view name);
  [[nodiscard]] double parse_edge_weight(std::string_view text, std::int64_t line) const;
  /// Notes an attribute of an edge that does not count. Throws for the weight of a directed one.
  void ignore_edge_attribute(std::string_view name, std::string_view text, std::int64_t line);
  /// Throws for a hard constraint on `owner`, such as "an edge": only nodes can have one.
  void refuse_constraint(std::string_view owner, std::string_view name, std::string_view text,
                         std::int64_t line) const;

  [[nodiscard]] LinkLines& links() { return links_; }
  void add_family(std::span<const EntityIndex> members, double weight) {
    draft_.add_group(members, weight);
  }
  [[nodiscard]] Unused& unused() { return unused_; }
  [[nodiscard]] const ReadOptions& options() const { return options_; }
  [[nodiscard]] const std::string& file_name() const { return file_name_; }

  [[nodiscard]] Hierarchy finish() &&;

 private:
  /// What the name of a node attribute stands for.
  struct Meaning {
    std::optional<Attribute> attribute{};
    /// Set where the attribute is not read, but may be meant as this one.
    std::optional<Attribute> suspected{};
    std::string unit{};
  };

  [[nodiscard]] const Meaning& meaning_of(std::string_view name);
  /// A default is one text, but is read anew for every node that has it.
  void require_bounded_defaults() const;
  void apply(Attribute attribute);
  void apply_number(EntityIndex node, Attribute attribute, std::string_view text,
                    std::int64_t line);
  /// `node` is not_found for an edge.
  [[nodiscard]] double parse_weight(std::string_view text, EntityIndex node,
                                    std::int64_t line) const;

  std::string file_name_;
  ReadOptions options_;
  HierarchyDraft draft_;
  EntityNames entities_;
  LinkLines links_;
  std::vector<Values> node_values_;
  NameList value_texts_;
  std::vector<std::int64_t> value_lines_;
  bool has_weights_ = false;
  NameMap<Meaning> meanings_;
  /// The error for the first number that may be a weight. It counts if no node has a real one.
  std::string weight_doubt_;
  Unused unused_;
  /// The ignored attributes that are not the usual ones of a drawing.
  Unused unknown_;
};

}  // namespace kinplace::detail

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

/// Collects the nodes, attributes, links and parentless families that the DOT and GraphML readers
/// find, and builds the hierarchy. Every failure is an InputError.
class GraphDraft {
 public:
  /// The index of an attribute's text. Nodes that use the same default share one index.
  using ValueIndex = std::int32_t;
  static constexpr ValueIndex no_value = -1;

  /// A value for each Attribute.
  struct Values {
    Values() { by_attribute.fill(no_value); }
    /// Overwrites each value that `other` has set.
    void override_with(const Values& other);

    std::array<ValueIndex, attributes.size()> by_attribute{};
    ValueIndex caption = no_value;
    /// The values of the further weights. Those past the end have none.
    std::vector<ValueIndex> further_weights{};
  };

  GraphDraft(std::string file_name, ReadOptions options);

  [[nodiscard]] EntityIndex find(std::string_view name) const { return entities_.find(name); }
  /// Finds a node by its name in any Unicode form, or only exactly if the file is read literally.
  [[nodiscard]] EntityIndex find_in_any_form(std::string_view name) const {
    return options_.literal ? find(name) : entities_.find_in_any_form(name);
  }
  [[nodiscard]] const NameList& names() const { return entities_.list(); }
  /// Adds a node, whose name must be new.
  EntityIndex add_node(std::string_view name, const Values& defaults, std::int64_t line);
  [[nodiscard]] Values& values_of(EntityIndex node) { return node_values_[node]; }

  /// Stores a node attribute in `values` if Kinplace uses it, and otherwise notes it as ignored.
  void set(Values& values, std::string_view name, std::string_view text, std::int64_t line);

  /// Tells whether an attribute of this name is the weight of an undirected edge.
  [[nodiscard]] static bool is_edge_weight(std::string_view name);
  [[nodiscard]] double parse_edge_weight(std::string_view text, std::int64_t line) const;
  /// Notes an edge attribute as ignored. Throws for a directed edge whose weight is not 1.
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
  /// The interpretation of a node attribute's name.
  struct Meaning {
    std::optional<Attribute> attribute{};
    /// The Attribute that an unrecognised name may have been meant as.
    std::optional<Attribute> suspected{};
    std::string unit{};
    /// The position of the name among ReadOptions::further_weight_columns.
    std::optional<std::size_t> further_weight{};
  };

  [[nodiscard]] const Meaning& meaning_of(std::string_view name);
  /// Throws if the defaults, which are parsed once for every node, exceed max_written_out.
  void require_bounded_defaults() const;
  void apply(Attribute attribute);
  void apply_captions();
  void apply_further_weight(std::size_t which);
  void apply_number(EntityIndex node, Attribute attribute, std::string_view text,
                    std::int64_t line);
  /// Parses the weight of `node`, or of an edge if `node` is not_found.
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
  /// The error about the first number that may be a weight. It is thrown if no node has a weight.
  std::string weight_doubt_;
  Unused unused_;
  /// The ignored attributes that are not the usual ones of a drawing.
  Unused unknown_;
};

}  // namespace kinplace::detail

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <kinplace/partition/files.hpp>

#include "model/draft.hpp"

namespace kinplace::detail {

/// Collects the records of a taxonomy, each with an id and parents that later records may define.
class NamedLinks {
 public:
  /// In a tree, the records with one id must agree on its parent.
  NamedLinks(std::string file_name, bool is_tree)
      : file_name_(std::move(file_name)), is_tree_(is_tree) {}

  /// Adds a parent to the record that the next call of end_record() ends.
  void add_parent(std::string_view parent, std::int64_t line);
  /// Adds another id by which links may name that record, unless some record has it as its own.
  void add_alias(std::string_view alias);
  /// Gives that record a text for the report.
  void set_caption(std::string caption);
  /// Ends a record. Records with one id are merged.
  void end_record(std::string_view id, std::int64_t line);

  [[nodiscard]] bool has_records() const { return ids_.size() > 0; }

  /// Builds the hierarchy, in which every entity weighs 1. Parents without a record come last, with
  /// a warning. Throws InputError for a cycle.
  [[nodiscard]] Hierarchy finish(const ReadOptions& options) &&;

 private:
  /// Resolves the parents that are no record's id: each is an alias, or else a new entity.
  void add_implied_parents(const std::vector<EntityIndex>& entity_of_record,
                           const ReadOptions& options, HierarchyDraft& draft) const;
  void require_single_parents(const HierarchyDraft& draft) const;

  std::string file_name_;
  bool is_tree_;
  NameList ids_;
  std::vector<std::string> captions_;
  /// Each link's parent, record and line.
  NameList parents_;
  std::vector<EntityIndex> link_records_;
  std::vector<std::int64_t> link_lines_;
  NameMap<EntityIndex> record_of_alias_;
};

}  // namespace kinplace::detail

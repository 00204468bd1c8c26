#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/common/name_directory.hpp"
#include "formats/csv/hierarchy_rows.hpp"

namespace kinplace::detail {

/// The parents that have no row, numbered from 0 by their first mention in any Unicode form. All
/// calls from number() on are collective.
class ImpliedParents {
 public:
  explicit ImpliedParents(const HierarchyRows& rows) : rows_(rows), peers_(rows.peers) {}

  /// Notes a mention, and returns the name's position among those of this rank.
  EntityIndex add(std::string_view name, std::int64_t line);
  [[nodiscard]] bool is_empty() const { return lines_.empty(); }

  /// Ends the mentions, and returns the number for each position.
  [[nodiscard]] std::vector<EntityIndex> number();
  [[nodiscard]] const Firsts& firsts() const { return directory_->firsts(); }
  /// Returns the parents that are first mentioned on this rank.
  [[nodiscard]] const NameList& names() const { return names_; }

  /// Refuses a file whose parents match another column better than they match the id column.
  /// `ids_as_parents` counts the runs of parent cells that are ids.
  void refuse_other_id_column(std::int64_t ids_as_parents) const;
  /// Refuses a parent that may be a slip for another one, or for one of any rank's `ids`.
  void refuse_lookalikes(const NameList& ids) const;
  [[noreturn]] void refuse(EntityIndex number, std::string_view cause) const;

 private:
  [[nodiscard]] bool may_hold_ids(std::size_t column, std::int64_t ids_as_parents,
                                  Guesses& parents) const;
  void refuse_among_themselves(std::span<const EntityIndex> key_numbers) const;

  const HierarchyRows& rows_;
  const Peers& peers_;
  EntityNames seen_;
  /// The names as first spelled, their composed forms, and the lines of their first mentions.
  NameList names_;
  NameList forms_;
  std::vector<std::int64_t> lines_;
  std::optional<NameDirectory> directory_;
};

}  // namespace kinplace::detail

// Reads a table whose rows refer to the entities of a hierarchy: values, constraints or a plan.
// Each rank reads a part of the rows, and the ranks then look up all ids at once.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "partition/entity_lookup.hpp"
#include "partition/hierarchy_block.hpp"
#include "partition/parts/table_parts.hpp"
#include "partition/tables/row_lines.hpp"

namespace kinplace::detail {

/// Claims and returns a table's id column, by any name that a hierarchy's id column may have.
[[nodiscard]] std::size_t require_id_column(CsvTable& table);

/// Collective. Returns the entity that each of `names` is, in any Unicode form, or not_found.
[[nodiscard]] std::vector<EntityIndex> find_entities(const EntityBlocks& blocks,
                                                     const Hierarchy& block, const NameList& names);

/// An id may be in any Unicode form, and may have the apostrophe that append_csv_field puts before
/// a formula. A row of totals that is no entity is skipped. Every failure is an InputError.
class EntityTable {
 public:
  struct Steps {
    /// Claims the columns, forgets any rows that were read before, and returns the id column. It
    /// may be called several times, and is called at least once on every rank.
    std::function<std::size_t(CsvTable&)> claim;
    /// Reads the table's current row, and may throw. The entity is not_found unless this rank is
    /// alone, since it is not known yet.
    std::function<void(CsvTable&, std::string_view id, EntityIndex entity)> read_row;
    /// The advice in the error for an id that is no entity.
    std::string_view advice = "correct the id, or remove the row";
    bool allows_unknown_ids = false;
  };

  enum class Repeat : char { none, same, different };

  /// `block` holds this rank's entities. The file must outlive this.
  EntityTable(SharedFile& file, Hierarchy block, const ReadOptions& options, TableLayout layout);
  EntityTable(const EntityTable&) = delete;
  EntityTable& operator=(const EntityTable&) = delete;
  ~EntityTable();

  /// Collective. Reads this rank's rows and finds their entities. A fault in a row ends the part,
  /// of which it is the last row, and waits for finish(), so that earlier faults can be added.
  void read(const Steps& steps);

  /// These describe this rank's rows. An entity is a global number, or not_found.
  [[nodiscard]] const std::vector<EntityIndex>& entities() const { return entities_; }
  [[nodiscard]] std::string_view id(EntityIndex row) const;
  [[nodiscard]] const RowLines& lines() const { return lines_; }
  [[nodiscard]] CsvTable& table() { return parts_.table(); }
  [[nodiscard]] const EntityBlocks& blocks() const { return blocks_; }

  /// Collective. Tells for each row whether an earlier one has its entity, and whether the first
  /// such row has the same digest. With no digests on any rank, every repeat is different.
  [[nodiscard]] std::vector<Repeat> find_repeats(std::vector<std::uint64_t> digests = {}) const;
  /// Notes a fault in a row. It replaces one that was noted for the same row.
  void refuse(EntityIndex row, std::string_view cause) { parts_.refuse(lines_.line(row), cause); }
  /// Collective. Passes on the warnings, and throws the first fault of all ranks.
  void finish() { parts_.finish(); }

 private:
  class Finder;

  void read_rows(CsvTable& table, const Steps& steps);
  void refuse_titles(const CsvTable& table);
  void refuse_unknown_id(const Steps& steps);

  Hierarchy block_;
  EntityBlocks blocks_;
  TableParts parts_;
  std::unique_ptr<Finder> finder_;
  std::size_t id_column_ = 0;
  std::vector<EntityIndex> entities_;
  RowLines lines_;
  /// The id of each row. A rank that is alone keeps only those that are not their entity's name.
  NameList ids_;
  std::map<EntityIndex, std::string> odd_ids_;
};

}  // namespace kinplace::detail

#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <kinplace/partition/hierarchy.hpp>

#include "formats/csv/csv_rows.hpp"
#include "model/names.hpp"

namespace kinplace::detail {

/// Streams a CSV file with an id and numbers for every entity, in any order. Every failure is an
/// InputError.
class ValuesCsv {
 public:
  ValuesCsv(const std::filesystem::path& path, const Hierarchy& hierarchy,
            const ReadOptions& options);

  /// The columns of numbers.
  [[nodiscard]] std::vector<std::string> names() const;

  /// Fills `row` from the next record and returns its entity. At the end it returns nothing, or
  /// throws if an entity had no record.
  [[nodiscard]] std::optional<EntityIndex> next(std::span<double> row);

 private:
  /// Moves to the next record of an entity, if there is one.
  [[nodiscard]] std::optional<EntityIndex> next_entity();
  void require_all_seen() const;

  const Hierarchy& hierarchy_;
  CsvReader reader_;
  CsvHeader header_;
  std::size_t id_column_;
  CsvRows rows_;
  std::vector<std::size_t> columns_;
  std::vector<std::size_t> unnamed_columns_;
  EntityLookup lookup_;
  std::vector<bool> seen_;
};

}  // namespace kinplace::detail

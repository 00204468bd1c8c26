#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/library.hpp"
#include "partition/entity_rows.hpp"

namespace kinplace::app {

/// Streams a CSV file with an id and numbers for every entity, in any order. Only a parent that has
/// no row in the hierarchy may lack one here. Every failure is an InputError.
class ValuesCsv {
 public:
  ValuesCsv(const std::filesystem::path& path, const Hierarchy& hierarchy,
            const ReadOptions& options);

  /// The names of the columns of numbers.
  [[nodiscard]] std::vector<std::string> names() const;
  /// For each of those columns: whether all its cells so far are written as whole numbers.
  [[nodiscard]] const std::vector<bool>& whole_columns() const { return is_whole_; }

  /// Fills `row` from the next record and returns its entity. At the end it returns nothing.
  [[nodiscard]] std::optional<EntityIndex> next(std::span<double> row);

 private:
  void read_numbers(std::span<double> row);
  void require_all_seen() const;

  std::filesystem::path path_;
  const Hierarchy& hierarchy_;
  CsvTable table_;
  std::optional<EntityRows> rows_;
  std::vector<std::size_t> columns_;
  std::vector<bool> is_whole_;
  std::vector<bool> seen_;
  /// By entity, a hash of its values. Only a file with a row for each link has it, and may repeat
  /// them.
  std::vector<std::uint64_t> hashes_;
};

}  // namespace kinplace::app

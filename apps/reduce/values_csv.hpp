#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/library.hpp"
#include "partition/entity_rows.hpp"

namespace kinplace::app {

/// Streams a CSV file with an id and numbers for every entity, in any order. Only a parent with no
/// row in the hierarchy's file may be left out. Every failure is an InputError.
class ValuesCsv {
 public:
  ValuesCsv(const std::filesystem::path& path, const Hierarchy& hierarchy,
            const ReadOptions& options);

  [[nodiscard]] std::vector<std::string> names() const;
  /// Returns, for each column of numbers, whether all its cells so far are whole numbers.
  [[nodiscard]] const std::vector<bool>& whole_columns() const { return is_whole_; }

  /// Fills `row` from the next record and returns its entity, or nullopt at the end of the file.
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
  /// A hash of each entity's values, kept only if the file has a row per link and may repeat them.
  std::vector<std::uint64_t> hashes_;
};

}  // namespace kinplace::app

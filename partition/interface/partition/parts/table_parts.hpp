// Reads a CSV table on all ranks, with the results, warnings and first fault of a serial read.
//
// Every rank parses the header for itself, and then reads its own part with a CsvTable that knows
// the true lines. A few things depend on earlier parts, such as a decimal mark that the first rows
// do not show. A rank guesses those, and reads its part again if it guessed wrongly.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "partition/parts/delivery.hpp"
#include "partition/parts/shared_file.hpp"
#include "partition/tables/csv_table.hpp"

namespace kinplace::detail {

class TableParts {
 public:
  struct Steps {
    /// Claims the columns, calls start_rows(), and forgets any rows that were read before.
    std::function<void(CsvTable&)> claim;
    /// Reads the rows of the part.
    std::function<void(CsvTable&)> read;
    /// Collective. Checks the caller's own guesses, and returns whether to read the part again.
    std::function<bool()> revise;
  };

  /// The file must outlive this.
  TableParts(SharedFile& file, ReadOptions options, TableLayout layout);
  TableParts(const TableParts&) = delete;
  TableParts& operator=(const TableParts&) = delete;

  /// Collective. Reads the parts. A fault in the header is thrown, and one in a row ends the part
  /// and is kept for report().
  void read(const Steps& steps);
  [[nodiscard]] CsvTable& table() { return *table_; }

  /// Notes a fault, unless this rank knows one on an earlier line.
  void refuse(std::int64_t line, std::string_view cause);
  /// Collective. Passes on the warnings up to the first fault of all ranks, and throws that fault.
  void report();
  /// Collective. Calls report(), and then CsvTable::finish() for the whole table.
  void finish();

 private:
  void claim(const Steps& steps);
  void read_part(const Steps& steps);
  /// Collective. Learns the decimal mark of earlier parts, and returns whether to read again.
  [[nodiscard]] bool revise_decimal_mark();
  void drop_repeated_warnings();

  SharedFile& file_;
  const Peers& peers_;
  ReadOptions options_;
  TableLayout layout_;
  std::optional<CsvTable> table_;
  DecimalChoice earlier_mark_;
  std::vector<Sighting> warnings_;
  std::optional<Sighting> fault_;
};

}  // namespace kinplace::detail

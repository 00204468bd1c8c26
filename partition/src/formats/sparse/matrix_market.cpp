// Reads the pattern of a sparse matrix, whose rows are the entities. A square matrix becomes the
// graph of A + Aᵀ. A rectangular one becomes a family for each column, which is the column-net
// model of Çatalyürek and Aykanat.
#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/common/numbered.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "text/word_reader.hpp"

namespace kinplace::detail {
namespace {

struct MatrixHeader {
  /// The number of words that an entry's value takes.
  int value_words = 0;
  bool is_general = true;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
};

/// An entry as its column and its row, or an edge as its lesser and its greater end.
using MatrixEntry = std::pair<EntityIndex, EntityIndex>;

MatrixHeader read_banner(InputFile& file) {
  std::string_view start = file.start();
  start = trimmed(start.substr(start.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  const std::string banner = lower_case(take_line(start));
  const std::vector<std::string_view> words = split_words(banner);
  if (words.size() != 5 || !is_among(words[0], "%%matrixmarket %matrixmarket") ||
      words[1] != "matrix" || !is_among(words[2], "coordinate array") ||
      !is_among(words[3], "pattern real double integer unsigned-integer complex") ||
      !is_among(words[4], "general symmetric skew-symmetric hermitian")) {
    refuse_line(file.name(), 1,
                fmt::format("the file starts with {}; it needs a banner such as '%%MatrixMarket "
                            "matrix coordinate real general'",
                            in_quotes(banner)));
  }
  if (words[2] == "array") {
    refuse_line(file.name(), 1,
                "a dense array has no pattern to plan for; save the matrix in coordinate form");
  }
  return {.value_words = words[3] == "pattern"   ? 0
                         : words[3] == "complex" ? 2
                                                 : 1,
          .is_general = words[4] == "general"};
}

void read_matrix_size(WordReader& reader, MatrixHeader& header) {
  if (!reader.next_line()) {
    reader.fail("the file ends before the line 'rows columns entries'");
  }
  header.rows = reader.whole_number("the row count", 1, max_count);
  header.columns = reader.whole_number("the column count", 1, max_count);
  header.entries = reader.whole_number("the entry count", 0, max_rows);
  reader.require_line_end("this line is 'rows columns entries'");
  if (!header.is_general && header.rows != header.columns) {
    reader.fail("only a square matrix has a symmetry; write 'general' in the banner");
  }
  if (header.rows > 2 * header.entries + max_unmentioned_vertices) {
    reader.fail(fmt::format("over {} of the {} rows would be empty; check the counts",
                            max_unmentioned_vertices, header.rows));
  }
}

/// Returns the distinct entries in order. Those of a square matrix are edges, without the diagonal.
std::vector<MatrixEntry> read_matrix_entries(WordReader& reader, const MatrixHeader& header) {
  std::vector<MatrixEntry> entries;
  for (std::int64_t entry = 0; entry < header.entries; ++entry) {
    if (!reader.next_line()) {
      reader.fail(fmt::format("the file ends after {} of the {} entries that it promises", entry,
                              header.entries));
    }
    const auto row = static_cast<EntityIndex>(reader.whole_number("the row", 1, header.rows) - 1);
    const auto column =
        static_cast<EntityIndex>(reader.whole_number("the column", 1, header.columns) - 1);
    for (int word = 0; word < header.value_words; ++word) {
      std::ignore = reader.word("the value that the banner promises");
    }
    reader.require_line_end("check that the banner says pattern, real or complex as it should");
    if (header.rows != header.columns) {
      entries.emplace_back(column, row);
    } else if (row != column) {
      entries.emplace_back(std::minmax(row, column));
    }
  }
  if (reader.next_line()) {
    reader.fail(fmt::format(
        "this entry is more than the {} that the file promises; check the count", header.entries));
  }
  std::ranges::sort(entries);
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  return entries;
}

}  // namespace

Hierarchy read_matrix_market(InputFile file, const ReadOptions& options) {
  MatrixHeader header = read_banner(file);
  WordReader reader(std::move(file));
  read_matrix_size(reader, header);
  const std::vector<MatrixEntry> entries = read_matrix_entries(reader, header);
  if (header.value_words > 0) {
    warn(options, reader.file_name() + ": ignoring the values, since only the pattern is planned");
  }

  HierarchyDraft draft;
  draft.weights.assign(header.rows, 1);
  std::vector<EntityIndex> rows;
  for (std::size_t at = 0; at < entries.size(); ++at) {
    const auto [column, row] = entries[at];
    if (header.rows == header.columns) {
      draft.add_group(std::array{column, row}, 1);
      continue;
    }
    rows.push_back(row);
    if (at + 1 == entries.size() || entries[at + 1].first != column) {
      draft.add_group(rows, 1);
      rows.clear();
    }
  }
  return name_and_assemble(std::move(draft));
}

}  // namespace kinplace::detail

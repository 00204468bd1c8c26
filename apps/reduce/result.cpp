#include <algorithm>
#include <array>
#include <optional>

#include <fmt/compile.h>
#include <fmt/format.h>

#include "partition/text/fields.hpp"
#include "partition/text/input_file.hpp"
#include "partition/text/output_file.hpp"
#include "reduce/npy_file.hpp"
#include "reduce/steps.hpp"

namespace kinplace::app {
namespace {

constexpr Index elements_per_write = 1 << 17;

/// The result file, which rank 0 writes in chunks of rows.
class ResultFile {
 public:
  ResultFile(const std::filesystem::path& path, const Hierarchy& hierarchy, Index rows, Index cols,
             std::span<const std::string> names, bool has_raw_ids)
      : file_(path),
        hierarchy_(hierarchy),
        cols_(cols),
        is_npy_(format_extension(path) == ".npy"),
        delimiter_(delimiter_for(path)),
        has_raw_ids_(has_raw_ids) {
    file_.write(is_npy_ ? make_npy_header(rows, cols) : csv_header(names));
  }

  /// Writes the rows from `first` on. `numbered` holds them in any order, each after its number.
  void write(Index first, std::span<const double> numbered) {
    std::vector<const double*> rows(numbered.size() / (cols_ + 1));
    for (Index at = 0; at < std::ssize(numbered); at += cols_ + 1) {
      rows[static_cast<Index>(numbered[at]) - first] = &numbered[at + 1];
    }
    text_.clear();
    for (Index i = 0; i < std::ssize(rows); ++i) {
      if (is_npy_) {
        text_.append(reinterpret_cast<const char*>(rows[i]), cols_ * sizeof(double));
      } else {
        append_csv_row(static_cast<FamilyIndex>(first + i), std::span(rows[i], cols_));
      }
    }
    file_.write(text_);
  }

  void commit() { file_.commit(); }
  [[nodiscard]] std::int64_t marked_ids() const { return marked_ids_; }

 private:
  [[nodiscard]] std::string csv_header(std::span<const std::string> names) const {
    std::string header = "id";
    for (Index col = 0; col < cols_; ++col) {
      header += delimiter_;
      append_csv_field(header, names.empty() ? fmt::format("v{}", col) : names[col]);
    }
    return header + '\n';
  }

  void append_csv_row(FamilyIndex family, std::span<const double> values) {
    marked_ids_ +=
        append_csv_field(text_, hierarchy_.name(*hierarchy_.parent(family)), has_raw_ids_) ? 1 : 0;
    for (const double value : values) {
      std::array<char, 32> digits{delimiter_};
      text_.append(digits.data(), fmt::format_to(&digits[1], FMT_COMPILE("{}"), value));
    }
    text_ += '\n';
  }

  OutputFile file_;
  const Hierarchy& hierarchy_;
  Index cols_;
  bool is_npy_;
  char delimiter_;
  bool has_raw_ids_;
  std::int64_t marked_ids_ = 0;
  std::string text_;
};

}  // namespace

std::int64_t write_result(const PlannedShare& share, const std::filesystem::path& path,
                          const Table& result, std::span<const std::string> names,
                          bool has_raw_ids) {
  const Communicator& comm = share.comm;
  const std::vector<std::int64_t> numbers = share.parent_positions();
  const Index parent_count = share.parent_count;
  std::optional<ResultFile> file;
  DeferredError error;
  if (comm.is_root()) {
    error.attempt([&] {
      file.emplace(path, *share.hierarchy, parent_count, result.cols(), names, has_raw_ids);
    });
  }
  const Index chunk_rows = std::max(elements_per_write / (result.cols() + 1), Index{1});
  for (Index first = 0, row = 0; first < parent_count; first += chunk_rows) {
    std::vector<double> own;
    error.attempt([&] {
      for (; row < result.rows() && numbers[row] < first + chunk_rows; ++row) {
        own.push_back(static_cast<double>(numbers[row]));
        own.insert(own.end(), result.row(row).begin(), result.row(row).end());
      }
    });
    error.raise_everywhere(comm.get());
    const std::vector<double> chunk = comm.gather(own, error);
    if (file) {
      error.attempt([&] { file->write(first, chunk); });
    }
  }
  if (file) {
    error.attempt([&] { file->commit(); });
  }
  error.raise_everywhere(comm.get());
  return file ? file->marked_ids() : 0;
}

}  // namespace kinplace::app

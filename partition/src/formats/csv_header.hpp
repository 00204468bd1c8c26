#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv_reader.hpp"

namespace kinplace::detail {

/// The first record of a CSV file, which names its columns. Names are asked for in lower case and
/// match in any case, with a space or hyphen for an underscore.
class CsvHeader {
 public:
  /// Reads the record. Throws InputError if the file has none.
  explicit CsvHeader(CsvReader& reader);

  /// As the file spells them.
  [[nodiscard]] std::span<const std::string> names() const { return names_; }

  /// Claims the column of that name, or else the unclaimed one with one of `other_names`, which
  /// stand between spaces. Throws InputError if there are two.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name,
                                                std::string_view other_names = {});
  /// The same, and throws if there is none. `example` is a header that would do.
  [[nodiscard]] std::size_t require(std::string_view name, std::string_view example,
                                    std::string_view other_names = {});

  /// A warning that names the columns that were not claimed, if any. `known` lists those that
  /// count.
  [[nodiscard]] std::optional<std::string> unclaimed_warning(std::string_view known) const;

  /// Throws InputError if the reader's record has a value past the last column.
  void require_fit(const CsvReader& reader) const {
    if (reader.fields().size() > names_.size()) {
      require_empty_surplus(reader);
    }
  }

 private:
  void require_empty_surplus(const CsvReader& reader) const;

  std::string location_;
  std::vector<std::string> names_;
  std::vector<bool> claimed_;
};

}  // namespace kinplace::detail

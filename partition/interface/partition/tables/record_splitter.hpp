#pragma once

#include <array>
#include <cstdint>
#include <forward_list>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace kinplace::detail {

/// Splits CSV text into fields after RFC 4180. Lines end in LF, CRLF or CR, and blanks around a
/// field are dropped unless they are in quotes.
class RecordSplitter {
 public:
  enum class Outcome { complete, open_quote, text_after_quote, too_wide };

  explicit RecordSplitter(char separator = ',');

  /// Splits the record that starts at `at`, and moves `at` past its line end. `*end` must be '\n'.
  Outcome split(const char*& at, const char* end);

  /// Follows the quotes through whole `lines`, much faster than split() would, and returns whether
  /// they end inside quotes. It calls `on_outside` with each stretch that is not in quotes.
  bool follow_quotes(std::string_view lines, bool is_quoted,
                     const std::function<void(std::string_view)>& on_outside = {}) const;

  char delimiter;
  /// The fields of the last record. They point into the text, and are valid until the next split.
  std::vector<std::string_view> fields;
  std::vector<std::size_t> quoted_columns;
  std::int64_t line_count = 0;

 private:
  [[nodiscard]] const char* skip_blanks(const char* at, const char* end) const;
  /// Returns the position of the first quote from `at` on that opens a field, or npos.
  [[nodiscard]] std::size_t find_opening_quote(std::string_view lines, std::size_t at) const;
  /// Adds the quoted field at `at`. Returns the position after it, or null if it never closes.
  const char* add_quoted(const char* at, const char* end);

  std::array<bool, 256> ends_field_{};
  /// For each byte, whether a field that starts or ends with it may need unquoting or trimming.
  std::array<bool, 256> needs_care_{};
  /// Storage for the unescaped text of fields that had doubled quotes.
  std::forward_list<std::string> unquoted_;
};

}  // namespace kinplace::detail

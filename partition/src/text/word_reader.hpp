#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "partition/text/input_file.hpp"

namespace kinplace::detail {

/// Reads lines of numbers between blanks, as METIS and hMETIS write them. A line may have any
/// length, and one that starts with % is a comment. Every failure is an InputError.
class WordReader {
 public:
  explicit WordReader(InputFile file);
  /// Reads a part of a file that follows `lines_before` lines. `text` must outlive the reader.
  WordReader(std::string file_name, std::string_view text, std::int64_t lines_before);
  WordReader(const WordReader&) = delete;
  WordReader& operator=(const WordReader&) = delete;

  /// Moves to the next line that is not a comment and, unless `may_be_blank`, has a word. Returns
  /// false at the end of the file.
  [[nodiscard]] bool next_line(bool may_be_blank = false);
  [[nodiscard]] bool has_word() const { return !words_.empty(); }
  /// Takes the next word, or throws an error that says that `what` is missing.
  [[nodiscard]] std::string_view word(std::string_view what);
  /// Takes the next word, which must be a whole number in [least, most].
  [[nodiscard]] std::int64_t whole_number(std::string_view what, std::int64_t least,
                                          std::int64_t most) {
    const Digits digits = leading_digits();
    if (digits.count == 0 || digits.value < least || digits.value > most) {
      refuse_whole_number(what, least, most);
    }
    skip_word(digits.count);
    return digits.value;
  }
  /// Takes the next word, which must be a finite number, 0 or more.
  [[nodiscard]] double weight(std::string_view what);
  /// Throws if the line has another word.
  void require_line_end(std::string_view advice);

  /// Returns the text after the current line.
  [[nodiscard]] std::string_view later_lines() const { return lines_; }
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] const std::string& file_name() const { return file_name_; }
  /// Throws the InputError "file:line: cause".
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  struct Digits {
    std::int64_t value = 0;
    std::size_t count = 0;
  };

  [[nodiscard]] static bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

  /// Parses the next word if it has 1 to 18 digits and nothing else. Otherwise the count is 0.
  [[nodiscard]] Digits leading_digits() const {
    // Up to seven digits are parsed at once, from eight bytes that may reach into later lines.
    if (std::endian::native == std::endian::little && lines_.size() >= 8) {
      std::uint64_t bytes = 0;
      std::memcpy(&bytes, words_.data(), sizeof bytes);
      bytes ^= 0x3030303030303030;
      const std::uint64_t others = ((bytes + 0x7676767676767676) | bytes) & 0x8080808080808080;
      const std::size_t count = std::countr_zero(others) / 8;
      if (count > 0 && count < 8 && (count == words_.size() || is_blank(words_[count]))) {
        bytes <<= 64 - 8 * count;
        bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FF;
        bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFF;
        return {static_cast<std::uint32_t>(bytes * 10000 + (bytes >> 32)), count};
      }
    }
    return digits_one_by_one();
  }
  [[nodiscard]] Digits digits_one_by_one() const;

  void skip_word(std::size_t size) {
    while (size < words_.size() && is_blank(words_[size])) {
      ++size;
    }
    words_.remove_prefix(size);
  }

  [[noreturn]] void refuse_whole_number(std::string_view what, std::int64_t least,
                                        std::int64_t most);

  std::string file_name_;
  std::string text_;
  std::string_view lines_;
  /// Whether some line ends in a carriage return. If none does, lines are found faster.
  bool has_returns_ = lines_.find('\r') != std::string_view::npos;
  /// The unread part of the current line. It starts with a word, or is empty.
  std::string_view words_;
  std::int64_t line_ = 0;
};

}  // namespace kinplace::detail

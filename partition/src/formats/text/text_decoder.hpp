#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

/// A text file as UTF-8, with no byte-order mark at its start. The file is in UTF-8, UTF-16 with or
/// without a mark, or Windows-1252, which shows only at the first bytes that are not ASCII.
class TextDecoder {
 public:
  /// Throws InputError.
  explicit TextDecoder(InputFile file);

  /// Fills `buffer`, or less of it where the text ends. Throws InputError.
  [[nodiscard]] std::size_t read(std::span<char> buffer);

  [[nodiscard]] const InputFile& file() const { return file_; }
  /// Whether any byte so far was taken for Windows-1252, which is a guess.
  [[nodiscard]] bool has_guessed() const { return stray_bytes_ > 0; }

 private:
  enum class Encoding { utf8, windows_1252, utf16_little, utf16_big };

  void find_encoding();
  /// These turn `undecoded_` into `decoded_`, but for a character that is cut off.
  void decode();
  void decode_utf8();
  void decode_utf16();

  InputFile file_;
  Encoding encoding_ = Encoding::utf8;
  std::string undecoded_;
  std::string decoded_;
  std::size_t delivered_ = 0;
  bool has_ended_ = false;
  /// Of what is not ASCII: the valid UTF-8 characters, and the bytes that are part of none.
  std::int64_t sequences_ = 0;
  std::int64_t stray_bytes_ = 0;
};

/// The Windows-1252 bytes that TextDecoder reads as `text`, or `text` itself if there are none.
[[nodiscard]] std::string to_windows_1252(std::string_view text);

}  // namespace kinplace::detail

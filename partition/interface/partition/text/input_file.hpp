#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <kinplace/partition/files.hpp>

namespace kinplace::detail {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Reads a file or pipe from start to end. It decompresses gzip and xz, and converts to UTF-8 where
/// an encoding is set. Every failure is an InputError that names the file.
class InputFile {
 public:
  /// Opens `path`, or standard input for "-". It uses only the options `encoding` and `on_input`.
  explicit InputFile(const std::filesystem::path& path, const ReadOptions& options = {});

  /// Text that comes from elsewhere than a path, such as a part of a file.
  struct Source {
    std::string name;
    /// Fills a buffer and returns the count of bytes, which is less only at the end.
    std::function<std::size_t(std::span<char>)> read{};
    std::string encoding{};
    std::int64_t size = 0;
    std::int64_t first_line = 1;
  };
  explicit InputFile(Source source);

  [[nodiscard]] const std::string& encoding() const { return encoding_; }
  /// Sets the encoding, named as in ReadOptions::encoding, unless one is set already.
  void set_encoding(const std::string& encoding);

  /// Returns about the first 64 KiB without consuming them. Call it only before read().
  [[nodiscard]] std::string_view start();
  /// Fills `buffer` and returns the bytes read, which are fewer only at the end of the file.
  [[nodiscard]] std::size_t read(std::span<char> buffer);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Returns the path as messages show it.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Returns the size of an uncompressed regular file, and otherwise 0.
  [[nodiscard]] std::int64_t known_size() const { return known_size_; }

 private:
  /// Replaces `ready_` with the next piece of the file.
  void refill();
  /// Converts `stored_` to UTF-8 in `ready_`, leaving behind an incomplete last character.
  void convert();

  std::filesystem::path path_;
  std::string name_;
  std::int64_t known_size_ = 0;
  /// Fills a buffer with decompressed bytes, and returns their count.
  std::function<std::size_t(std::span<char>)> read_stored_;
  std::string encoding_;
  std::shared_ptr<void> converter_;
  std::string stored_;
  std::string ready_;
  std::size_t delivered_ = 0;
  std::int64_t line_ = 1;
  bool has_ended_ = false;
};

/// Opens a file that Kinplace itself may have written. If it is UTF-8 and starts with exactly
/// `own_header`, it is read unconverted, and the encoding and decimal mark in `options`, which were
/// meant for the user's own files, are overridden.
[[nodiscard]] InputFile open_own_format(const std::filesystem::path& path,
                                        std::string_view own_header, ReadOptions& options);

/// Returns the extension that shows a file's format, in lower case: ".csv" for "Cells.CSV.gz".
[[nodiscard]] std::string format_extension(const std::filesystem::path& path);

/// Tells whether the file's name ends in .gz or .xz.
[[nodiscard]] bool is_named_compressed(const std::filesystem::path& path);

/// Returns the delimiter for a table that is written to `path`.
[[nodiscard]] inline char delimiter_for(const std::filesystem::path& path) {
  return format_extension(path) == ".tsv" ? '\t' : ',';
}

}  // namespace kinplace::detail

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
  /// "-" is standard input. Of the options, `encoding` and `on_input` count.
  explicit InputFile(const std::filesystem::path& path, const ReadOptions& options = {});

  /// Sets the encoding, by a name that ReadOptions::encoding takes, unless the file has one
  /// already.
  void set_encoding(const std::string& encoding);

  /// Returns about the first 64 KiB, which read() will still give. It must not follow read().
  [[nodiscard]] std::string_view start();
  /// Fills `buffer`, or less of it where the file ends.
  [[nodiscard]] std::size_t read(std::span<char> buffer);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The path as messages show it.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// The size of an uncompressed regular file, and otherwise 0.
  [[nodiscard]] std::int64_t known_size() const { return known_size_; }

 private:
  /// Replaces `ready_` with the next piece of the file.
  void refill();
  /// Moves `stored_` to `ready_`, but for a character that is cut off at its end.
  void convert();

  std::filesystem::path path_;
  std::string name_;
  std::int64_t known_size_ = 0;
  /// Fills a buffer with decompressed bytes, or less of it at the end.
  std::function<std::size_t(std::span<char>)> read_stored_;
  std::string encoding_;
  std::shared_ptr<void> converter_;
  std::string stored_;
  std::string ready_;
  std::size_t delivered_ = 0;
  std::int64_t line_ = 1;
  bool has_ended_ = false;
};

/// Opens a file that Kinplace itself may have written. One that is UTF-8 and starts with exactly
/// `own_header` is read as it was written, and `options` lose the encoding and the decimal mark
/// that were meant for the user's files.
[[nodiscard]] InputFile open_own_format(const std::filesystem::path& path,
                                        std::string_view own_header, ReadOptions& options);

/// The extension that tells a file's format, in lower case: ".csv" for "Cells.CSV.gz".
[[nodiscard]] std::string format_extension(const std::filesystem::path& path);

/// Whether the name ends in .gz or .xz.
[[nodiscard]] bool is_named_compressed(const std::filesystem::path& path);

/// What stands between the cells of a table that is written to `path`.
[[nodiscard]] inline char delimiter_for(const std::filesystem::path& path) {
  return format_extension(path) == ".tsv" ? '\t' : ',';
}

}  // namespace kinplace::detail

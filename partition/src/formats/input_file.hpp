#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace kinplace::detail {

/// The bytes of a file or pipe, from start to end. What starts like gzip or xz is decompressed.
/// Every failure is an InputError that names the file.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Fills `buffer`, or less of it where the file ends.
  [[nodiscard]] std::size_t read(std::span<char> buffer);

  /// The path as messages show it.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// The size of a plain file. 0 where only reading would tell.
  [[nodiscard]] std::int64_t known_size() const { return known_size_; }

  class Source;

 private:
  std::string name_;
  std::int64_t known_size_ = 0;
  std::unique_ptr<Source> source_;
};

/// The extension that tells a file's format, in lower case: ".csv" for "Cells.CSV.gz".
[[nodiscard]] std::string format_extension(const std::filesystem::path& path);

/// Whether the name ends in .gz or .xz.
[[nodiscard]] bool is_named_compressed(const std::filesystem::path& path);

}  // namespace kinplace::detail

#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace kinplace::detail {

/// The bytes of a file or pipe, from start to end. What starts like gzip or xz is decompressed.
/// Every failure is an InputError that names the file.
class InputFile {
 public:
  /// "-" is standard input. It converts, so that a reader takes a path or a file that is open.
  InputFile(const std::filesystem::path& path);
  InputFile(InputFile&& other) noexcept;
  InputFile& operator=(InputFile&& other) noexcept;
  ~InputFile();

  /// The first 64 KiB, or all of a shorter file, which read() will still give. It must not follow
  /// read().
  [[nodiscard]] std::string_view start();

  /// Fills `buffer`, or less of it where the file ends.
  [[nodiscard]] std::size_t read(std::span<char> buffer);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The path as messages show it.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// The size of a plain file. 0 where only reading would tell.
  [[nodiscard]] std::int64_t known_size() const { return known_size_; }

  class Source;

 private:
  std::filesystem::path path_;
  std::string name_;
  std::string ahead_;
  std::int64_t known_size_ = 0;
  std::unique_ptr<Source> source_;
};

/// The extension that tells a file's format, in lower case: ".csv" for "Cells.CSV.gz".
[[nodiscard]] std::string format_extension(const std::filesystem::path& path);

/// Whether the name ends in .gz or .xz.
[[nodiscard]] bool is_named_compressed(const std::filesystem::path& path);

}  // namespace kinplace::detail

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "formats/descriptor.hpp"

namespace kinplace::detail {

/// A file that appears whole or not at all: it is written under another name beside its target,
/// and renamed by commit(). A symbolic link is followed, and an older file's mode is kept.
/// What cannot be replaced (a device, a pipe, /dev/stdout) is written directly, in order.
class OutputFile {
 public:
  /// Throws InputError if nothing can be written at `path`.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes the temporary file unless it was committed.
  ~OutputFile();

  /// Appends, with no buffer of its own. Throws OutputError.
  void write(std::string_view bytes);
  /// Other writers must have closed the temporary file. Throws OutputError.
  void commit();

  /// The absolute path at which other processes can write ranges. Empty where the target is
  /// written directly.
  [[nodiscard]] const std::filesystem::path& temporary_path() const { return temporary_; }
  [[nodiscard]] int descriptor() const { return descriptor_.get(); }

 private:
  void create_temporary();
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Descriptor descriptor_;
};

}  // namespace kinplace::detail

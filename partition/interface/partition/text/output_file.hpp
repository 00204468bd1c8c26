#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "partition/text/descriptor.hpp"

namespace kinplace::detail {

/// A file that appears whole or not at all: it is written beside its target, and renamed by
/// commit(). Where the file system allows, it has no name until then, so a killed process leaves
/// nothing. A symbolic link is followed, and an older file's mode is kept. What cannot be replaced
/// (a device, a pipe, /dev/stdout) is written directly, in order. A name that ends in .gz or .xz
/// gets that compression.
class OutputFile {
 public:
  /// Throws InputError if nothing can be written at `path`, or if its name asks for a format that
  /// Kinplace never writes, such as .parquet.
  explicit OutputFile(const std::filesystem::path& path);

  struct Shared {};
  /// Opens a regular file that several processes write, under the name temporary(). It removes the
  /// temporary files of writers that were killed, and commit() also syncs the folder.
  OutputFile(const std::filesystem::path& path, Shared);

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Removes the temporary file unless it was committed.
  ~OutputFile();

  /// Appends `bytes`, unbuffered except by a compressor. Throws OutputError.
  void write(std::string_view bytes);
  /// Closes the file and renames it to its target. Throws OutputError.
  void commit();

  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }
  /// Returns a path by which other processes may write the file's bytes before commit(). It is
  /// empty for what must be written in order, and it is in /proc for a file with no name yet.
  [[nodiscard]] std::string shared_path() const;

 private:
  struct Compressor;

  void store(std::string_view bytes);
  void create_temporary();
  void create_named_temporary();
  /// Tries random hidden names until `create` succeeds with one, which becomes temporary().
  void name_temporary(const std::function<bool(const char*)>& create);
  [[noreturn]] void fail() const;

  std::string name_;
  std::unique_ptr<Compressor> compressor_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  bool is_unnamed_ = false;
  bool is_shared_ = false;
  Descriptor descriptor_;
};

/// Throws InputError if no file can be written at `path`, and changes nothing. Call it before
/// long work.
void require_writable(const std::filesystem::path& path);

}  // namespace kinplace::detail

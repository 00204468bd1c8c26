#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/library.hpp"
#include "partition/journal.hpp"
#include "partition/text/descriptor.hpp"

namespace kinplace::app {

/// A journal of job attempts, locked so that only this run appends to it.
class JournalFile {
 public:
  /// Creates the file, or truncates an incomplete last line. Throws OutputError, or InputError if
  /// the file is not a journal or another run holds it.
  explicit JournalFile(const std::filesystem::path& path);

  /// Hands over the entries that the file held when it was opened.
  [[nodiscard]] Journal take_earlier() { return std::move(earlier_); }
  /// Returns a warning if the file system has no locks, and otherwise "".
  [[nodiscard]] const std::string& lock_warning() const { return lock_warning_; }

  /// Appends an entry, which then survives a crash of this process. Throws OutputError.
  void add(const JournalEntry& entry);
  /// Flushes the entries to disk, so that they survive a crash of the host. Throws OutputError.
  void sync();

 private:
  void lock();
  void append(std::string_view bytes);
  [[noreturn]] void fail() const;

  std::string name_;
  Descriptor file_;
  Journal earlier_;
  std::string lock_warning_;
  bool is_synced_ = true;
};

/// Returns `text` with control characters, % and the characters of `more` encoded as %XX.
[[nodiscard]] std::string percent_encoded(std::string_view text, std::string_view more = {});

}  // namespace kinplace::app

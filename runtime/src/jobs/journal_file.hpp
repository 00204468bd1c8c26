#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "formats/text/descriptor.hpp"
#include "formats/workflows/journal.hpp"

namespace kinplace::detail {

/// A journal that this run alone adds to.
class JournalFile {
 public:
  /// Creates the file, or cuts off its torn last line. Throws InputError if it is no journal or
  /// another run keeps it, or OutputError.
  explicit JournalFile(const std::filesystem::path& path);

  /// As it was found.
  [[nodiscard]] const Journal& earlier() const { return earlier_; }

  /// The entry survives the death of this process. Throws OutputError.
  void add(const JournalEntry& entry) { append(journal_line(entry)); }
  /// Makes the entries survive that of the host too. Throws OutputError.
  void sync();

 private:
  void lock() const;
  void append(std::string_view bytes);
  [[noreturn]] void fail() const;

  std::string name_;
  Descriptor file_;
  Journal earlier_;
  bool is_synced_ = true;
};

/// Makes the next run wait for as long as the result lives, so that it starts no job whose earlier
/// attempt is still ending. It does nothing where this host cannot open or lock the file.
[[nodiscard]] Descriptor hold_journal(const std::string& path);

}  // namespace kinplace::detail

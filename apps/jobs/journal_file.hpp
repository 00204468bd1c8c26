#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/library.hpp"
#include "partition/journal.hpp"
#include "partition/text/descriptor.hpp"

namespace kinplace::app {

/// A journal that this run alone adds to.
class JournalFile {
 public:
  /// Creates the file, or cuts off its torn last line. Throws InputError if it is no journal or
  /// another run keeps it, or OutputError.
  explicit JournalFile(const std::filesystem::path& path);

  /// As it was found.
  [[nodiscard]] const Journal& earlier() const { return earlier_; }

  /// The entry survives the death of this process. Throws OutputError.
  void add(const JournalEntry& entry);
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

/// `text` with control characters, % and the characters of `more` as %XX.
[[nodiscard]] std::string percent_encoded(std::string_view text, std::string_view more = {});

}  // namespace kinplace::app

// The record of a run of jobs. docs/formats.md describes the format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "partition/text/input_file.hpp"

namespace kinplace::detail {

inline constexpr std::string_view journal_header =
    "# kinplace journal 1\nid\tstate\tnode\thost\tseconds\tweight\tcommand\n";

enum class JobEvent {
  succeeded,
  failed,
  /// A job that had succeeded began again, so its earlier results may be half overwritten.
  restarted
};

/// One line of a journal.
struct JournalEntry {
  std::string id{};
  JobEvent event = JobEvent::failed;
  std::string node{};
  /// As the system names it, whatever the machine says.
  std::string host{};
  double seconds = 0;
  /// The seconds times the node's speed.
  double weight = 0;
  /// A checksum of the job's commands.
  std::string command{};
};

struct Journal {
  std::vector<JournalEntry> entries{};
  /// The bytes before a torn last line; 0 if the header is torn.
  std::size_t sound_size = 0;
};

/// Throws InputError if the file is no journal, or is damaged before its last line.
[[nodiscard]] Journal read_journal(InputFile file);

}  // namespace kinplace::detail

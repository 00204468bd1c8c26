// Reads the journal, the log of a run of jobs. docs/formats.md describes its format.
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

struct JournalEntry {
  std::string id{};
  JobEvent event = JobEvent::failed;
  std::string node{};
  /// The host's name according to the operating system, which may differ from the machine file.
  std::string host{};
  double seconds = 0;
  /// The run time in seconds, multiplied by the node's speed.
  double weight = 0;
  /// A checksum of the job's commands.
  std::string command{};
};

struct Journal {
  std::vector<JournalEntry> entries{};
  /// The file's size in bytes without an incomplete last line, or 0 if the header is incomplete.
  std::size_t sound_size = 0;
};

/// Reads a journal. Throws InputError if the file is not one, or is damaged before its last line.
[[nodiscard]] Journal read_journal(InputFile file);

}  // namespace kinplace::detail

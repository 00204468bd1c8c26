// Works out which successes in a journal still count.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "jobs/run_jobs.hpp"
#include "partition/journal.hpp"

namespace kinplace::app {

/// The last line about each job in a journal.
class History {
 public:
  struct Line {
    JournalEntry entry;
    /// The line's position among all, from 1. A higher one is later.
    std::int64_t position = 0;
  };
  /// The position of a line that is still to be written.
  static constexpr std::int64_t future = std::numeric_limits<std::int64_t>::max();

  void add(JournalEntry entry);
  [[nodiscard]] std::int64_t size() const { return size_; }
  /// Returns the job's last line if that shows `event`, and otherwise null.
  [[nodiscard]] const Line* find(const std::string& id, JobEvent event) const;
  /// Returns the successes of the hierarchy's jobs, and warns of lines about other jobs.
  [[nodiscard]] std::vector<const Line*> successes_in(const Hierarchy& hierarchy,
                                                      const JobOptions& options) const;
  /// Returns the entries that pass each success on to the line of `list` that now has its command.
  [[nodiscard]] std::vector<JournalEntry> moves_in(const Workflow& list,
                                                   std::string_view folder) const;

 private:
  std::unordered_map<std::string, Line> last_;
  std::int64_t size_ = 0;
};

/// For each job, the line of its success, or null.
using Successes = std::vector<const History::Line*>;

/// Returns the working folder as seen from the journal's, which stays the same if both are moved.
[[nodiscard]] std::string folder_for_checksums(const JobOptions& options);

/// What a resumed workflow knows about each of its jobs.
struct Resumption {
  /// Whether the job's success no longer counts.
  std::vector<bool> is_outdated{};
  /// The position of the latest success among the job's ancestors, or History::future.
  std::vector<std::int64_t> newest_above{};
};

/// Drops the success of each job whose command has changed, or that has an ancestor which has run
/// since or is still to run. Successes up to the position `start` are dropped too.
[[nodiscard]] Resumption drop_outdated(Successes& successes, const Workflow& workflow,
                                       std::int64_t start, const JobOptions& options);

/// Returns `plan`, adjusted if needed so that its constraints hold with the finished jobs where
/// they really ran. `hosts` has each node's real host name. Throws ConflictError.
[[nodiscard]] Plan plan_around(const Successes& successes, const Hierarchy& hierarchy,
                               const Machine& machine, std::span<const std::string> hosts,
                               Plan plan);

/// Warns that the first of `ids`, and the others, have the `fault`.
void warn_of_entries(const JobOptions& options, const std::vector<std::string_view>& ids,
                     std::string_view fault);

}  // namespace kinplace::app

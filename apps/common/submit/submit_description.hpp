// Parses HTCondor submit descriptions, which consist of macro assignments and queue statements.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/library.hpp"
#include "partition/job_request.hpp"

namespace kinplace::app {

struct SubmitAssignment {
  /// The macro's name in lower case, with a leading + replaced by "my.".
  std::string name{};
  std::string value{};
  /// The name as written, if the assignment comes from a DAG's VARS line.
  std::string spelling{};
};

/// Returns `name` in lower case, with a leading + replaced by "my.".
[[nodiscard]] std::string submit_name(std::string_view name);

struct SubmitDescription {
  /// The assignments before the first queue statement, in order.
  std::vector<SubmitAssignment> assignments{};
  /// The text after the word `queue` in each queue statement.
  std::vector<std::string> queues{};
  /// The first line of any other kind, such as `if`. If there is one, `assignments` may be wrong.
  std::string other_line{};
};

[[nodiscard]] SubmitDescription parse_submit_description(std::string_view text);

/// The macros of one job, under names normalised by submit_name().
class SubmitMacros {
 public:
  /// Sets a macro. $(name) in its own value stands for the previous value. Throws InputError,
  /// without a file or line, if that makes the value too long.
  void set(const SubmitAssignment& assignment);

  /// Returns the unexpanded values.
  [[nodiscard]] const std::map<std::string, std::string>& all() const { return values_; }

  /// Returns `text` with $(name), $(name:default) and $ENV(name) replaced. Throws InputError,
  /// without a file or line, for $$(attribute), any other $FUNCTION(), and endless expansion.
  [[nodiscard]] std::string expand(std::string_view text) const;
  /// Returns the cores, memory, GPUs and time that the job requests, under any spelling. A command
  /// whose value is an expression counts as absent, or as one GPU, and its name goes to `unread`.
  [[nodiscard]] JobRequest request(std::set<std::string>* unread = nullptr) const;
  /// Returns the expanded value of `name`, or "" if it is not set.
  [[nodiscard]] std::string value(const std::string& name) const;

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace kinplace::app

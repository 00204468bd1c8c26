// What condor_submit reads: assignments to macros, and a queue statement.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kinplace::app {

struct SubmitAssignment {
  /// In lower case, with "my." for a leading +.
  std::string name{};
  std::string value{};
  /// For a variable of VARS, the name as it is spelt there.
  std::string spelling{};
};

/// `name` as a SubmitAssignment has it.
[[nodiscard]] std::string submit_name(std::string_view name);

struct SubmitDescription {
  /// Those before the first queue statement, in order.
  std::vector<SubmitAssignment> assignments{};
  /// What follows the word in each queue statement.
  std::vector<std::string> queues{};
  /// The first line that is neither, such as an `if` or an `include`. Where there is one, the
  /// assignments may not be those that count.
  std::string other_line{};
};

[[nodiscard]] SubmitDescription parse_submit_description(std::string_view text);

/// The macros of one job. Names are as a SubmitAssignment has them.
class SubmitMacros {
 public:
  /// $(name) in its own value stands for the value before. Throws InputError, with a cause but no
  /// place, if that makes it too long.
  void set(const SubmitAssignment& assignment);

  /// The values as they were written.
  [[nodiscard]] const std::map<std::string, std::string>& all() const { return values_; }

  /// `text` with $(name), $(name:default) and $ENV(name) replaced. Throws InputError, with a cause
  /// but no place, for $$(attribute), any other $FUNCTION(), and macros that never end.
  [[nodiscard]] std::string expand(std::string_view text) const;
  /// Tells whether the job requests a GPU, under any spelling of that command.
  [[nodiscard]] bool requests_gpu() const;
  /// The expanded value of `name`; empty where it is not set.
  [[nodiscard]] std::string value(const std::string& name) const;

 private:
  std::map<std::string, std::string> values_;
};

}  // namespace kinplace::app

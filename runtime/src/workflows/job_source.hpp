#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/hierarchy.hpp>

namespace kinplace::detail {

/// One process to start.
struct Command {
  /// The program comes first. One with no / is looked for on the PATH.
  std::vector<std::string> arguments{};
  /// NAME=value, on top of the rank's environment. The last of a name counts.
  std::vector<std::string> environment{};
  /// Where empty, the rank's working folder.
  std::string folder{};
  /// Files, relative to the folder. Where empty: no input, and the job's log.
  std::string input{};
  std::string output{};
  std::string error{};
};

/// How a command ended. It travels as bytes.
struct Exit {
  enum class Kind : int {
    exited,
    signalled,
    timed_out,
    not_started,
    /// The rank can no longer run jobs.
    lost
  };

  Kind kind = Kind::exited;
  /// The status or the signal.
  int code = 0;
  double seconds = 0;
  std::int64_t peak_memory = 0;
  /// For not_started and lost.
  std::array<char, 232> cause{};

  [[nodiscard]] bool is_success() const { return kind == Kind::exited && code == 0; }
};

struct JobTraits {
  std::optional<int> retries{};
  /// A status after which the job is not tried again.
  std::optional<int> final_status{};
  /// Jobs with a higher one go first, whatever their paths.
  int priority = 0;
  bool is_done = false;
};

/// What the jobs of a workflow run.
class JobSource {
 public:
  virtual ~JobSource() = default;

  [[nodiscard]] virtual EntityIndex job_count() const = 0;
  /// The next command of an attempt, given how those `before` it ended. Where there is none, the
  /// attempt has ended as its last command did, or succeeded if it had none.
  [[nodiscard]] virtual std::optional<Command> command(EntityIndex job, int retry,
                                                       std::span<const Exit> before) const = 0;
  [[nodiscard]] virtual JobTraits traits(EntityIndex /*job*/) const { return {}; }
};

/// The characters that need no quotes in a shell's arguments.
inline constexpr std::string_view plain_in_shell =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";

/// The commands of a job whose first attempt goes well, as one line for a POSIX shell.
[[nodiscard]] std::string shell_line(const JobSource& source, EntityIndex job);

}  // namespace kinplace::detail

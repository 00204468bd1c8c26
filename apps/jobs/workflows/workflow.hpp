// A workflow is a hierarchy of jobs, with the commands that each of them runs.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <kinplace/partition/files.hpp>
#include <kinplace/partition/hierarchy.hpp>

namespace kinplace::app {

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
  /// Whether the arguments are /bin/sh, -c and a line, which is given to bash where there is one.
  bool is_shell_line = false;
  /// Whether it is a PRE or POST script. This and the next member do not travel to other ranks.
  bool is_script = false;
  bool needs_gpu = false;
};

[[nodiscard]] inline Command shell_line_command(std::string line) {
  return {.arguments = {"/bin/sh", "-c", std::move(line)}, .is_shell_line = true};
}

/// One try at a job, with the facts of the run that its command may mention.
struct Attempt {
  EntityIndex job = 0;
  int retry = 0;
  /// When it starts. Where absent, the command leaves out all that differs from run to run.
  std::optional<std::time_t> time{};
  EntityIndex failed_jobs = 0;
};

/// How a command ended. It travels as bytes.
struct Exit {
  enum class Kind : int {
    exited,
    signalled,
    timed_out,
    /// It exited with 0, but processes of its group were still at work.
    unfinished,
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

  /// The next command of an attempt, given how those `before` it ended. Where there is none, the
  /// attempt has ended as its last command did, or succeeded if it had none. Throws InputError if
  /// the command stands in a file that cannot be used.
  [[nodiscard]] virtual std::optional<Command> command(const Attempt& attempt,
                                                       std::span<const Exit> before) const = 0;
  [[nodiscard]] virtual JobTraits traits(EntityIndex /*job*/) const { return {}; }
};

/// The characters that need no quotes in a shell's arguments.
inline constexpr std::string_view plain_in_shell =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";

/// The commands of an attempt that goes well, as one line for a POSIX shell. `shell` is shown as
/// the program that runs shell lines.
[[nodiscard]] std::string shell_line(const JobSource& source, const Attempt& attempt,
                                     std::string_view shell = "/bin/sh");

/// Tells whether a job's commands have changed since a journal recorded them. It depends neither on
/// the time nor on whether a host has bash.
[[nodiscard]] std::string job_checksum(const JobSource& source, EntityIndex job);

/// Jobs: entities with commands, each of which runs after its parents.
struct Workflow {
  /// It may be replaced by one with the same entities, as from read_constraints or read_weights.
  Hierarchy hierarchy;
  std::shared_ptr<const JobSource> source;
};

/// Reads a hierarchy CSV with a `command` column, or a DAGMan file with its submit descriptions.
/// Throws InputError, also to name the DAGMan features that cannot be honoured.
[[nodiscard]] Workflow read_workflow(const std::filesystem::path& path,
                                     const ReadOptions& options = {});

/// A job for each of `values`: numbers and ranges as in "1-500,600-700:10", or "@FILE" for the
/// lines of a file. It runs `command` with no shell, and with its value for each {} and its Nth
/// field for each {N}. Throws InputError.
[[nodiscard]] Workflow array_workflow(std::string_view values, std::vector<std::string> command,
                                      const ReadOptions& options = {});

}  // namespace kinplace::app

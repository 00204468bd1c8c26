#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <ctime>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <kinplace/partition/files.hpp>
#include <kinplace/partition/hierarchy.hpp>

#include "common/library.hpp"
#include "jobs/policy/precedence.hpp"
#include "partition/job_request.hpp"

namespace kinplace::app {

/// The files that HTCondor would copy to a command's scratch folder and back.
struct Transfers {
  std::vector<std::string> inputs{};
  std::vector<std::string> outputs{};
  /// The outputs that get another name or place, and those names.
  std::vector<std::string> old_names{};
  std::vector<std::string> new_names{};
  /// If false, the outputs are all new or changed files at the top of the scratch folder.
  bool lists_outputs = false;
  bool copies_program = false;
  /// Whether relative paths are kept, rather than only their last parts.
  bool keeps_paths = false;
  bool only_on_success = false;

  [[nodiscard]] std::string remapped(const std::string& name) const {
    const auto found = std::ranges::find(old_names, name);
    return found == old_names.end() ? name : new_names[found - old_names.begin()];
  }
};

/// One process to start.
struct Command {
  /// The program and its arguments. A program with no / is looked up on the PATH.
  std::vector<std::string> arguments{};
  /// NAME=value entries added to the rank's environment. The last entry for a name wins.
  std::vector<std::string> environment{};
  /// The working folder, or empty for the rank's own.
  std::string folder{};
  /// The standard streams' files, relative to `folder`. The defaults are no input and the log.
  std::string input{};
  std::string output{};
  std::string error{};
  /// Whether the arguments are /bin/sh, -c and a line, which is given to bash where there is one.
  bool is_shell_line = false;
  /// If set, the command runs in a scratch folder, and `folder` is where its files are kept.
  std::optional<Transfers> transfers{};
  /// Whether this is a PRE or POST script. Neither this nor `request` is sent to other ranks.
  bool is_script = false;
  /// What the command asks for. A submit file may have changed that since the workflow was read.
  JobRequest request{};
};

[[nodiscard]] inline Command shell_line_command(std::string line) {
  return {.arguments = {"/bin/sh", "-c", std::move(line)}, .is_shell_line = true};
}

/// One attempt at a job, with the facts about the run that its command may refer to.
struct Attempt {
  EntityIndex job = 0;
  int retry = 0;
  /// The start time. If absent, the command omits everything that differs from run to run.
  std::optional<std::time_t> time{};
  /// How many jobs of its own workflow have failed, and whether one has aborted it as a failure.
  EntityIndex failed_jobs = 0;
  bool is_aborted = false;
};

/// How a command ended. It is sent between processes as raw bytes.
struct Exit {
  enum class Kind : int {
    exited,
    signalled,
    timed_out,
    /// The command exited with 0, but left processes running in the background.
    unfinished,
    /// The command could not start, or its files could not be transferred.
    not_run,
    /// The rank can no longer run jobs.
    lost
  };

  std::int32_t tag = 0;
  Kind kind = Kind::exited;
  /// The exit status or the signal number.
  int code = 0;
  double seconds = 0;
  std::int64_t peak_memory = 0;
  /// The error message for not_run and lost, as a C string.
  std::array<char, 232> cause{};

  [[nodiscard]] bool is_success() const { return has_status(0); }
  [[nodiscard]] bool has_status(std::optional<int> status) const {
    return kind == Kind::exited && status == code;
  }
};

struct JobTraits {
  std::optional<int> retries{};
  /// An exit status after which the job is not retried.
  std::optional<int> no_retry_status{};
  /// An exit status of the PRE script with which the job succeeds without running.
  std::optional<int> skip_status{};
  /// An exit status that ends the job's workflow, and the status that the workflow then has.
  std::optional<int> abort_status{};
  int status_after_abort = 0;
  Precedence precedence{};
  bool is_done = false;
  JobRequest request{};
};

class JobSource;

/// A hierarchy of jobs with their commands. Each job runs after its parents.
struct Workflow {
  /// The jobs. Any hierarchy with the same entities may replace it, as from read_constraints.
  Hierarchy hierarchy;
  std::shared_ptr<const JobSource> source;
  /// Whether the jobs are the processes of one `queue` statement, which are retried as a whole.
  bool is_queue = false;
  /// Whether the jobs are independent and named by their line numbers, which an edit may shift.
  bool is_list = false;
  /// The names and needs of the jobs in inner workflows, as far as their files exist yet.
  std::vector<std::pair<std::string, Resources>> inner_demands{};
};

/// A part of an attempt: one process, or an inner workflow such as a SUBDAG.
using Step = std::variant<Command, Workflow>;

/// Supplies the commands that a workflow's jobs run.
class JobSource {
 public:
  virtual ~JobSource() = default;

  /// Returns the attempt's next step, given how those `before` it ended. After nullopt, the
  /// attempt's outcome is its last step's, or success if it had none. Throws InputError if the
  /// step comes from a file that cannot be used.
  [[nodiscard]] virtual std::optional<Step> step(const Attempt& attempt,
                                                 std::span<const Exit> before) const = 0;
  [[nodiscard]] virtual JobTraits traits(EntityIndex /*job*/) const { return {}; }
};

/// The characters that need no quotes in a shell's arguments.
inline constexpr std::string_view plain_in_shell =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";

/// Returns the commands of a successful attempt as one POSIX shell line, with `shell` as the shell.
[[nodiscard]] std::string shell_line(const JobSource& source, const Attempt& attempt,
                                     std::string_view shell = "/bin/sh");

/// Returns a checksum of the job's commands and transfers and of the `folder` that they run in, by
/// which a journal detects changes. It depends neither on the time nor on whether a host has bash.
/// With no folder it covers only the commands, as in the first journals.
[[nodiscard]] std::string job_checksum(const JobSource& source, EntityIndex job,
                                       std::string_view folder);

/// Reads a hierarchy CSV with a `command` column, or a DAGMan file with its submit descriptions.
/// Throws InputError, also to name the DAGMan features that cannot be honoured.
[[nodiscard]] Workflow read_workflow(const std::filesystem::path& path,
                                     const ReadOptions& options = {});

/// Reads a file with a shell line on each line, but for blank ones and comments. A job's id is the
/// number of its line. Throws InputError.
[[nodiscard]] Workflow read_command_list(const std::filesystem::path& path,
                                         const ReadOptions& options = {});

/// Returns a job for each of `values`: numbers and ranges as in "1-500,600-700:10", or "@FILE" for
/// a file's lines. Each runs `command` without a shell, with {} replaced by its value and {N} by
/// the value's Nth field. Throws InputError.
[[nodiscard]] Workflow array_workflow(std::string_view values, std::vector<std::string> command,
                                      const ReadOptions& options = {});

}  // namespace kinplace::app

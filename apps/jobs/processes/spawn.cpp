#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/library.hpp"
#include "jobs/processes/launch.hpp"
#include "partition/text/descriptor.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

/// The prefixes of the variables that Open MPI, PMIx, Hydra and srun set for a rank.
constexpr auto launcher_variables = std::to_array<std::string_view>({"HYDI_",
                                                                     "MPI_LOCALNRANKS=",
                                                                     "MPI_LOCALRANKID=",
                                                                     "OMPI_APP_CTX_",
                                                                     "OMPI_ARGV=",
                                                                     "OMPI_COMMAND=",
                                                                     "OMPI_COMM_WORLD_",
                                                                     "OMPI_FILE_LOCATION=",
                                                                     "OMPI_FIRST_RANKS=",
                                                                     "OMPI_MCA_ess",
                                                                     "OMPI_MCA_initial_wdir=",
                                                                     "OMPI_MCA_mpi_oversubscribe=",
                                                                     "OMPI_MCA_num_procs=",
                                                                     "OMPI_MCA_orte_",
                                                                     "OMPI_MCA_pmix",
                                                                     "OMPI_MCA_shmem_RUNTIME_",
                                                                     "OMPI_NUM_APP_CTX=",
                                                                     "OMPI_UNIVERSE_SIZE=",
                                                                     "OMPI_WORLD_",
                                                                     "ORTE_",
                                                                     "PMIX_",
                                                                     "PMI_",
                                                                     "PRTE_LAUNCHED=",
                                                                     "SLURM_GTIDS=",
                                                                     "SLURM_LOCALID=",
                                                                     "SLURM_MPI_TYPE=",
                                                                     "SLURM_PMI",
                                                                     "SLURM_PROCID=",
                                                                     "SLURM_STEP"});

bool is_from_launcher(std::string_view variable) {
  return !variable.starts_with("PMIX_MCA_") &&
         std::ranges::any_of(launcher_variables,
                             [&](std::string_view start) { return variable.starts_with(start); });
}

/// Returns an environment array for exec, in which `own` overrides `base`.
std::vector<char*> variable_list(const std::vector<std::string>& base,
                                 const std::vector<std::string>& own) {
  std::vector<char*> list;
  list.reserve(base.size() + own.size() + 1);
  for (const std::string& variable : base) {
    list.push_back(const_cast<char*>(variable.c_str()));
  }
  for (const std::string& variable : own) {
    const std::string_view name = std::string_view(variable).substr(0, variable.find('=') + 1);
    std::erase_if(list, [&](std::string_view other) { return other.starts_with(name); });
    list.push_back(const_cast<char*>(variable.c_str()));
  }
  list.push_back(nullptr);
  return list;
}

std::vector<char*> argument_list(std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
  return list;
}

/// The state of a vfork child, which shares the parent's memory until it calls exec or exits.
struct Child {
  const Command& command;
  char** arguments;
  /// The words of a plain shell line, or empty. If exec fails, the shell runs and reports why.
  char** without_shell;
  /// The bash call for a shell line, or empty. Without bash, `arguments` are run instead.
  char** with_bash;
  int log;
  /// The step that failed and its target, for the parent's error message.
  const char* volatile verb = "";
  const char* volatile object = "";
  volatile int error = 0;

  void require(bool has_worked, const char* tried, const char* target) {
    if (!has_worked) {
      error = errno;
      verb = tried;
      object = target;
      ::_exit(127);
    }
  }

  void open_as(int stream, const char* path) {
    const bool reads = stream == STDIN_FILENO;
    const int file =
        ::open(path, O_CLOEXEC | (reads ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC), 0666);
    require(file >= 0 && ::dup2(file, stream) >= 0, reads ? "read" : "write", path);
  }

  [[noreturn]] void become_command() {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    const char* folder = command.folder.c_str();
    require(command.folder.empty() || ::chdir(folder) == 0, "enter", folder);
    ::dup2(log, STDOUT_FILENO);
    ::dup2(log, STDERR_FILENO);
    open_as(STDIN_FILENO, command.input.empty() ? "/dev/null" : command.input.c_str());
    if (!command.output.empty()) {
      open_as(STDOUT_FILENO, command.output.c_str());
    }
    if (!command.error.empty() && command.error == command.output) {
      ::dup2(STDOUT_FILENO, STDERR_FILENO);
    } else if (!command.error.empty()) {
      open_as(STDERR_FILENO, command.error.c_str());
    }
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    if (without_shell[0] != nullptr) {
      ::execvp(without_shell[0], without_shell);
    }
    if (with_bash[0] != nullptr) {
      ::execv("/bin/bash", with_bash);
      ::execvp(with_bash[0], with_bash);
    }
    ::execvp(arguments[0], arguments);
    require(false, "run", arguments[0]);
    __builtin_unreachable();
  }
};

/// Uses vfork, since posix_spawn can neither set PR_SET_PDEATHSIG nor tell which step failed.
[[gnu::noinline]] pid_t start_child(Child& child) {
  const pid_t process = ::vfork();  // NOLINT(bugprone-unsafe-functions)
  if (process == 0) {
    child.become_command();
  }
  return process;
}

/// Throws the cause of a failed start, and writes it to the log, which error messages point to.
[[noreturn]] void refuse_start(std::string_view verb, std::string_view object, int error,
                               const Descriptor& log) {
  const std::string cause = fmt::format("could not {} {}: {}", verb, in_quotes(object),
                                        std::generic_category().message(error));
  if (log.is_open()) {
    ::dprintf(log.get(), "kinplace: %s\n", cause.c_str());
  }
  throw std::runtime_error(cause);
}

}  // namespace

std::vector<std::string> environment_for_jobs() {
  std::vector<std::string> kept;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!is_from_launcher(*variable) && !std::string_view(*variable).starts_with("PWD=")) {
      kept.emplace_back(*variable);
    }
  }
  // Set PWD to the real working folder, as a shell would.
  if (char* folder = ::get_current_dir_name()) {
    kept.push_back(std::string("PWD=") + folder);
    std::free(folder);
  }
  return kept;
}

pid_t spawn(Launch launch, const std::vector<std::string>& environment) {
  const Descriptor log(::open(
      launch.log.c_str(),
      O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (launch.continues_log ? 0 : O_TRUNC), 0666));
  if (!log.is_open()) {
    refuse_start("write", launch.log, errno, log);
  }
  Command& command = launch.command;
  if (!command.folder.empty()) {
    // Strip trailing slashes: a shell would keep them, and a script's ${PWD##*/} would be empty.
    const std::size_t end = std::max<std::size_t>(command.folder.find_last_not_of('/') + 1, 1);
    command.environment.push_back("PWD=" + command.folder.substr(0, end));
  }
  std::vector<std::string> plain_words;
  std::vector<std::string> bash_words;
  if (command.is_shell_line) {
    plain_words = words_of_plain_line(command.arguments.back());
    // Under sshd, as on most hosts of a run, bash would read ~/.bashrc even with -c.
    bash_words = {"bash", "--norc", "-c", command.arguments.back()};
  }
  std::vector<char*> with_bash = argument_list(bash_words);
  std::vector<char*> arguments = argument_list(command.arguments);
  std::vector<char*> without_shell = argument_list(plain_words);
  std::vector<char*> variables = variable_list(environment, command.environment);

  Child child{command, arguments.data(), without_shell.data(), with_bash.data(), log.get()};
  char** const own_variables = std::exchange(environ, variables.data());  // for the job's own PATH
  const pid_t process = start_child(child);
  environ = own_variables;
  if (process < 0) {
    refuse_start("start", arguments[0], errno, log);
  }
  if (child.error != 0) {
    refuse_start(child.verb, child.object, child.error, log);
  }
  return process;
}

}  // namespace kinplace::app

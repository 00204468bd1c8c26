#include "jobs/processes/spawn.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <stdexcept>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "jobs/processes/environment.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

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

/// The state of a vfork child, which shares the parent's memory until it calls exec or exits.
struct Child {
  const Command& command;
  std::vector<char*> arguments;
  /// The words of a plain shell line, or empty. If exec fails, the shell runs and reports why.
  std::vector<char*> without_shell;
  /// The bash call for a shell line, or empty. Without bash, `arguments` are run instead.
  std::vector<char*> with_bash;
  std::vector<cpu_set_t> cpus;
  const std::array<Descriptor, 2>& lifeline;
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
    for (const Descriptor& end : lifeline) {
      ::fcntl(end.get(), F_SETOWN, -::getpid());
    }
    // Where each rank has a control group of its own, this may fail and leave the rank's cores.
    ::sched_setaffinity(0, std::span(cpus).size_bytes(), cpus.data());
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
      // execvp would give a script with no #! line to /bin/sh, where bash runs it itself.
      (std::strchr(without_shell[0], '/') != nullptr ? ::execv : ::execvp)(without_shell[0],
                                                                           without_shell.data());
    }
    if (with_bash[0] != nullptr) {
      ::execv("/bin/bash", with_bash.data());
      ::execvp(with_bash[0], with_bash.data());
    }
    ::execvp(arguments[0], arguments.data());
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

[[noreturn]] void refuse_start(std::string_view verb, std::string_view object, int error) {
  throw std::runtime_error(fmt::format("could not {} {}: {}", verb, in_quotes(object),
                                       std::generic_category().message(error)));
}

/// Returns the bit mask that sched_setaffinity takes, for any number of CPUs.
std::vector<cpu_set_t> mask_of(const std::vector<int>& cpus) {
  std::vector<cpu_set_t> mask;
  for (const int cpu : cpus) {
    mask.resize(std::max<std::size_t>(mask.size(), cpu / CPU_SETSIZE + 1));
    CPU_SET(cpu % CPU_SETSIZE, &mask[cpu / CPU_SETSIZE]);
  }
  return mask;
}

}  // namespace

std::vector<char*> exec_list(std::vector<std::string>& words) {
  std::vector<char*> list(words.size() + 1);
  std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
  return list;
}

Spawner::Spawner(std::vector<std::string> environment) : environment_(std::move(environment)) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::runtime_error(last_system_error());
  }
  for (const int end : {0, 1}) {
    lifeline_[end] = Descriptor(ends[end]);
    ::fcntl(ends[end], F_SETSIG, SIGKILL);
    ::fcntl(ends[end], F_SETFL, O_ASYNC);
  }
}

pid_t Spawner::spawn(Launch launch, const Descriptor& log) const {
  Command& command = launch.command;
  std::vector<std::string> own = core_variables(launch);
  own.insert(own.end(), command.environment.begin(), command.environment.end());
  if (!command.folder.empty()) {
    // Strip trailing slashes: a shell would keep them, and a script's ${PWD##*/} would be empty.
    const std::size_t end = std::max<std::size_t>(command.folder.find_last_not_of('/') + 1, 1);
    own.push_back("PWD=" + command.folder.substr(0, end));
  }
  std::vector<std::string> plain_words;
  std::vector<std::string> bash_words;
  if (command.is_shell_line) {
    plain_words = words_of_plain_line(command.arguments.back());
    // Under sshd, as on most hosts of a run, bash would read ~/.bashrc even with -c.
    bash_words = {"bash", "--norc", "-c", command.arguments.back()};
  }
  std::vector<char*> variables = variable_list(environment_, own);
  Child child{command,
              exec_list(command.arguments),
              exec_list(plain_words),
              exec_list(bash_words),
              mask_of(launch.cpus),
              lifeline_,
              log.get()};
  char** const own_variables = std::exchange(environ, variables.data());  // for the job's own PATH
  const pid_t process = start_child(child);
  environ = own_variables;
  if (process < 0) {
    refuse_start("start", command.arguments[0], errno);
  }
  if (child.error != 0) {
    refuse_start(child.verb, child.object, child.error);
  }
  return process;
}

}  // namespace kinplace::app

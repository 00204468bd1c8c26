#include "jobs/processes/supervisor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <map>
#include <stdexcept>

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "jobs/processes/launch.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::app {
namespace {

/// The time that background processes get to finish, and the delay from SIGTERM to SIGKILL.
constexpr double grace_seconds = 2;

std::vector<int> numbers_in(const char* path) {
  std::vector<int> numbers;
  if (DIR* folder = ::opendir(path)) {
    while (const dirent* entry = ::readdir(folder)) {
      if (const auto number = parse_whole_number(entry->d_name)) {
        numbers.push_back(static_cast<int>(*number));
      }
    }
    ::closedir(folder);
  }
  return numbers;
}

/// Returns the parent of `process`, or 0 if the process is gone.
pid_t parent_of(pid_t process) {
  const std::string path = "/proc/" + std::to_string(process) + "/stat";
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> bytes{};
  if (::read(file.get(), bytes.data(), bytes.size() - 1) <= 0) {
    return 0;
  }
  // The file reads "PID (NAME) STATE PARENT ...", and the name may contain any character.
  const std::string_view text = bytes.data();
  const std::size_t at = std::min(text.rfind(')') + 3, text.size());
  return static_cast<pid_t>(std::strtol(bytes.data() + at, nullptr, 10));
}

/// Lists all descendants, parents first. A process group would miss those that have left it.
std::vector<pid_t> descendants() {
  std::multimap<pid_t, pid_t> children;
  for (const pid_t process : numbers_in("/proc")) {
    children.emplace(parent_of(process), process);
  }
  std::vector<pid_t> found{::getpid()};
  for (std::size_t at = 0; at < found.size(); ++at) {
    while (const auto child = children.extract(found[at])) {
      found.push_back(child.mapped());
    }
  }
  return {found.begin() + 1, found.end()};
}

/// Signals parents before their children, so that no shell goes on to its next command.
void signal_descendants(int signal) {
  for (const pid_t process : descendants()) {
    ::kill(process, signal);
  }
}

}  // namespace

Supervisor::Supervisor(int rank_socket)
    : rank_socket_(rank_socket), environment_(environment_for_jobs()) {
  // Leave the rank's session to escape terminal and launcher signals, and adopt orphaned processes.
  ::setsid();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_NAME, "kinplace-keeper");
  for (const int file : numbers_in("/proc/self/fd")) {
    if (file > STDERR_FILENO && file != rank_socket) {
      ::close(file);
    }
  }
  for (int signal = 1; signal < NSIG; ++signal) {
    std::signal(signal, SIG_DFL);
  }
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  child_signals_ = Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!child_signals_.is_open()) {
    throw std::runtime_error(last_system_error());
  }
}

Exit Supervisor::run(Launch launch) {
  const double timeout = launch.timeout > 0 ? launch.timeout : HUGE_VAL;
  const Stopwatch watch;
  exit_ = {};
  try {
    process_ = spawn(std::move(launch), environment_);
  } catch (const std::exception& error) {
    return exit_because(Exit::Kind::not_started, error.what());
  }
  for (bool is_abandoned = false; process_ != 0 && !is_abandoned && watch.seconds() < timeout;) {
    is_abandoned = pause(timeout - watch.seconds(), rank_socket_);
    reap();
  }
  const bool has_ended = process_ == 0;
  if (has_ended && exit_.is_success() && !await_background_work()) {
    exit_.kind = Exit::Kind::unfinished;
  }
  exit_.seconds = watch.seconds();
  end_descendants();
  exit_.kind = has_ended ? exit_.kind : Exit::Kind::timed_out;
  return exit_;
}

bool Supervisor::await_background_work() {
  const auto is_work = [](pid_t process) { return ::getsid(process) == ::getpid(); };
  // Poll, because a grandchild's exit sends this process no SIGCHLD.
  constexpr double poll_seconds = 0.02;
  for (const Stopwatch watch; reap() && std::ranges::any_of(descendants(), is_work);) {
    if (watch.seconds() >= grace_seconds || pause(poll_seconds, rank_socket_)) {
      return false;
    }
  }
  return true;
}

bool Supervisor::reap() {
  int status = 0;
  rusage usage{};
  pid_t child = 0;
  while ((child = ::wait4(-1, &status, WNOHANG, &usage)) > 0) {
    if (child == process_) {
      process_ = 0;
      exit_.kind = WIFEXITED(status) ? Exit::Kind::exited : Exit::Kind::signalled;
      exit_.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
      exit_.peak_memory = std::int64_t{usage.ru_maxrss} * 1024;
    }
  }
  return child == 0;
}

bool Supervisor::pause(double seconds, int also) {
  std::array<pollfd, 2> watched{{{child_signals_.get(), POLLIN, 0}, {also, POLLIN, 0}}};
  ::poll(watched.data(), watched.size(),
         static_cast<int>(std::ceil(std::clamp(seconds, 0.0, 3600.0) * 1000)));
  signalfd_siginfo signal{};
  [[maybe_unused]] const ssize_t drained = ::read(child_signals_.get(), &signal, sizeof signal);
  return watched[1].revents != 0;
}

void Supervisor::end_descendants() {
  if (!reap()) {
    return;
  }
  const Stopwatch watch;
  signal_descendants(SIGTERM);
  while (reap() && watch.seconds() < grace_seconds) {
    pause(grace_seconds - watch.seconds());
  }
  // Another user's process, or one stuck in the kernel, must not hold up the run for ever.
  while (reap() && watch.seconds() < 5 * grace_seconds) {
    signal_descendants(SIGKILL);
    pause(0.05);
  }
}

}  // namespace kinplace::app

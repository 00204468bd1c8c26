#include "jobs/processes/supervisor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <stdexcept>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "jobs/processes/descendants.hpp"
#include "jobs/processes/sandbox.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

/// The time that background processes get to finish, and the delay from SIGTERM to SIGKILL.
constexpr double grace_seconds = 2;

/// Signals parents before their children, so that no shell goes on to its next command.
void signal_descendants(int signal) {
  for (const pid_t process : descendants()) {
    ::kill(process, signal);
  }
}

}  // namespace

Supervisor::Supervisor(int rank_socket, std::vector<std::string> environment)
    : rank_socket_(rank_socket), spawner_(std::move(environment)) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  child_signals_ = Descriptor(::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!child_signals_.is_open()) {
    throw std::runtime_error(last_system_error());
  }
}

Exit Supervisor::run(Launch launch) {
  const Descriptor log(::open(
      launch.log.c_str(),
      O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (launch.continues_log ? 0 : O_TRUNC), 0666));
  if (!log.is_open()) {
    return exit_because(
        Exit::Kind::not_run,
        fmt::format("could not write {}: {}", in_quotes(launch.log), last_system_error()));
  }
  try {
    std::optional<Sandbox> sandbox;
    if (launch.command.transfers) {
      sandbox.emplace().receive(launch.command);
    }
    const Exit exit = watch(std::move(launch), log);
    if (sandbox && exit.kind != Exit::Kind::timed_out) {
      sandbox->deliver(exit.is_success());
    }
    return exit;
  } catch (const std::exception& error) {
    // Messages about a failed job point to its log.
    ::dprintf(log.get(), "kinplace: %s\n", error.what());
    return exit_because(Exit::Kind::not_run, error.what());
  }
}

Exit Supervisor::watch(Launch launch, const Descriptor& log) {
  const double timeout = launch.timeout > 0 ? launch.timeout : HUGE_VAL;
  const Stopwatch clock;
  exit_ = {};
  process_ = spawner_.spawn(std::move(launch), log);
  for (bool is_abandoned = false; process_ != 0 && !is_abandoned && clock.seconds() < timeout;) {
    is_abandoned = pause(timeout - clock.seconds(), rank_socket_);
    reap();
  }
  const bool has_ended = process_ == 0;
  if (has_ended && exit_.is_success() && !await_background_work()) {
    exit_.kind = Exit::Kind::unfinished;
  }
  exit_.seconds = clock.seconds();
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

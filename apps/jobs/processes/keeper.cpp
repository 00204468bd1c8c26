#include "jobs/processes/keeper.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <stdexcept>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <kinplace/partition/errors.hpp>

#include "jobs/processes/descendants.hpp"
#include "jobs/processes/environment.hpp"
#include "jobs/processes/supervisor.hpp"

namespace kinplace::app {
namespace {

/// Calls `move` until all bytes are transferred. Returns false if the other end has closed.
template <class Byte, class Move>
bool move_all(Byte* bytes, std::size_t size, Move move) {
  while (size > 0) {
    const ssize_t count = move(bytes, size);
    if (count > 0) {
      bytes += count;
      size -= count;
    } else if (count == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool send_all(int socket, const void* bytes, std::size_t size) {
  return move_all(static_cast<const char*>(bytes), size,
                  [socket](const char* at, std::size_t left) {
                    return ::send(socket, at, left, MSG_NOSIGNAL);
                  });
}

bool receive_all(int socket, void* bytes, std::size_t size) {
  return move_all(static_cast<char*>(bytes), size,
                  [socket](char* at, std::size_t left) { return ::recv(socket, at, left, 0); });
}

/// Sends the size and the bytes in one message, so that the keeper wakes only once.
bool send_parcel(int socket, const Parcel& parcel) {
  Parcel message;
  message.put(parcel.bytes);
  return send_all(socket, message.bytes.data(), message.bytes.size());
}

std::optional<Parcel> receive_parcel(int socket) {
  std::size_t size = 0;
  if (!receive_all(socket, &size, sizeof size)) {
    return std::nullopt;
  }
  Parcel parcel{std::vector<char>(size)};
  return receive_all(socket, parcel.bytes.data(), size) ? std::optional(parcel) : std::nullopt;
}

/// Leaves the rank's session to escape the signals of terminals and launchers, adopts orphaned
/// processes, and drops what jobs should not inherit from the rank.
void detach_from_rank() {
  ::setsid();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::prctl(PR_SET_NAME, std::string(keeper_name).c_str());
  for (const int file : numbers_in("/proc/self/fd")) {
    if (file > STDERR_FILENO) {
      ::close(file);
    }
  }
  for (int signal = 1; signal < NSIG; ++signal) {
    std::signal(signal, SIG_DFL);
  }
}

/// Starts a keeper with all signals blocked and `socket` as its standard input. Returns an errno.
int spawn_keeper(pid_t& process, int socket) {
  std::vector<std::string> arguments{std::string(keeper_name)};
  // The first entry for a name counts. This one keeps OpenBLAS from starting threads as it loads.
  std::vector<std::string> variables{"OPENBLAS_NUM_THREADS=1"};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    variables.emplace_back(*variable);
  }
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  const int error = ::posix_spawn(&process, "/proc/self/exe", &actions, &attributes,
                                  exec_list(arguments).data(), exec_list(variables).data());
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  return error;
}

/// Kills the processes that this one has adopted from a dead keeper.
void kill_orphans(std::span<const pid_t> spared) {
  // Another user's process, or one stuck in the kernel, must not hold up the run for ever.
  constexpr double patience = 10;
  const Stopwatch clock;
  for (std::vector<pid_t> left;
       !(left = descendants(spared)).empty() && clock.seconds() < patience;) {
    for (const pid_t process : left) {
      ::kill(process, SIGKILL);
      ::waitpid(process, nullptr, WNOHANG);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void require_keeper(bool is_there) {
  if (!is_there) {
    throw std::runtime_error("the process that runs a rank's jobs, kinplace-keeper, has died");
  }
}

}  // namespace

int run_keeper() {
  constexpr int socket = STDIN_FILENO;
  detach_from_rank();
  try {
    Parcel setup = receive_parcel(socket).value();
    // This lock makes the next run wait, so that it starts no job whose earlier attempt is still
    // ending. It does nothing where this host cannot open or lock the journal.
    const Descriptor journal(
        ::open(setup.take<std::string>().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    ::flock(journal.get(), LOCK_SH | LOCK_NB);
    Supervisor supervisor(socket, setup.take<std::vector<std::string>>());
    while (std::optional<Parcel> parcel = receive_parcel(socket)) {
      Launch launch = decode_launch(std::move(*parcel));
      const std::int32_t tag = launch.tag;
      Exit exit = supervisor.run(std::move(launch));
      exit.tag = tag;
      send_all(socket, &exit, sizeof exit);
    }
  } catch (const std::exception&) {
    return 1;
  }
  return 0;
}

Keepers::Keepers(const std::string& journal, int slots) : spared_(descendants()) {
  constexpr int spare_files = 4;
  if (const auto room =
          ::sysconf(_SC_OPEN_MAX) - std::ssize(numbers_in("/proc/self/fd")) - spare_files;
      slots > room) {
    throw InputError(fmt::format(
        "the limit on open files leaves room for {} slots; give fewer, or raise it with ulimit -n",
        room));
  }
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  setup_.put_all(journal, environment_for_jobs());
}

Keepers::~Keepers() {
  for (const Keeper& keeper : keepers_) {
    ::shutdown(keeper.socket.get(), SHUT_RDWR);
  }
  bool has_any_died = false;
  for (const Keeper& keeper : keepers_) {
    int status = 0;
    while (::waitpid(keeper.process, &status, 0) < 0 && errno == EINTR) {
    }
    has_any_died = has_any_died || status != 0;
  }
  if (has_any_died) {
    kill_orphans(spared_);
  }
}

Keepers::Keeper& Keepers::add_keeper() {
  std::array<int, 2> ends{-1, -1};
  const bool has_socket = ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
  Keeper keeper{Descriptor(ends[0])};
  const Descriptor other_end(ends[1]);
  if (const int error = has_socket ? spawn_keeper(keeper.process, ends[1]) : errno; error != 0) {
    throw std::runtime_error("cannot start a process for the jobs: " +
                             std::generic_category().message(error));
  }
  keepers_.push_back(std::move(keeper));
  require_keeper(send_parcel(ends[0], setup_));
  return keepers_.back();
}

void Keepers::start(const Parcel& launch) {
  const auto idle = std::ranges::find(keepers_, false, &Keeper::is_busy);
  Keeper& keeper = idle != keepers_.end() ? *idle : add_keeper();
  keeper.is_busy = true;
  require_keeper(send_parcel(keeper.socket.get(), launch));
}

std::optional<Exit> Keepers::wait(double seconds, int also) {
  std::vector<pollfd> watched(keepers_.size() + 1, {also, POLLIN, 0});
  std::ranges::transform(keepers_, watched.begin(), [](const Keeper& keeper) {
    return pollfd{keeper.socket.get(), POLLIN, 0};
  });
  const auto nanoseconds = static_cast<std::int64_t>(seconds * 1e9);
  const timespec limit{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  const int ready = ::ppoll(watched.data(), watched.size(), &limit, nullptr);
  if (ready <= (watched.back().revents != 0 ? 1 : 0)) {
    return std::nullopt;
  }
  std::size_t& at = last_heard_;
  do {
    at = (at + 1) % keepers_.size();
  } while (watched[at].revents == 0);
  Exit exit;
  require_keeper(receive_all(watched[at].fd, &exit, sizeof exit));
  keepers_[at].is_busy = false;
  return exit;
}

std::ptrdiff_t Keepers::busy_count() const {
  return std::ranges::count(keepers_, true, &Keeper::is_busy);
}

}  // namespace kinplace::app

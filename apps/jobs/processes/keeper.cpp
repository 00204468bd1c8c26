#include "jobs/processes/keeper.hpp"

#include <array>
#include <csignal>
#include <stdexcept>

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>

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

/// Runs the keeper process. It never returns to the rank's code, and runs no exit handlers.
[[noreturn]] void keep(int socket, const std::string& journal) {
  try {
    Supervisor supervisor(socket);
    // This lock makes the next run wait, so that it starts no job whose earlier attempt is still
    // ending. It does nothing where this host cannot open or lock the journal.
    const Descriptor held(::open(journal.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    ::flock(held.get(), LOCK_SH | LOCK_NB);
    for (std::size_t size = 0; receive_all(socket, &size, sizeof size);) {
      std::string launch(size, '\0');
      if (receive_all(socket, launch.data(), size)) {
        const Exit exit = supervisor.run(decode_launch(launch));
        send_all(socket, &exit, sizeof exit);
      }
    }
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

void require_keeper(bool is_there) {
  if (!is_there) {
    throw std::runtime_error("the process that runs a rank's jobs, kinplace-keeper, has died");
  }
}

}  // namespace

Keeper::Keeper(const std::string& journal) {
  std::array<int, 2> ends{-1, -1};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    process_ = ::fork();
    if (process_ == 0) {
      ::close(ends[0]);
      keep(ends[1], journal);
    }
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor other_end(ends[1]);
  if (process_ < 0) {
    throw std::runtime_error("cannot start a process for the jobs: " + last_system_error());
  }
}

Keeper::~Keeper() {
  ::shutdown(socket_.get(), SHUT_RDWR);
  while (::waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Keeper::start(std::string_view launch) {
  const std::size_t size = launch.size();
  // Send the size and the launch in one message, so that the keeper wakes only once.
  const std::string message =
      std::string(reinterpret_cast<const char*>(&size), sizeof size).append(launch);
  require_keeper(send_all(socket_.get(), message.data(), message.size()));
}

std::optional<Exit> Keeper::wait(double seconds) {
  pollfd watched{socket_.get(), POLLIN, 0};
  const auto nanoseconds = static_cast<std::int64_t>(seconds * 1e9);
  const timespec limit{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  if (::ppoll(&watched, 1, &limit, nullptr) <= 0) {
    return std::nullopt;
  }
  Exit exit;
  require_keeper(receive_all(socket_.get(), &exit, sizeof exit));
  return exit;
}

}  // namespace kinplace::app

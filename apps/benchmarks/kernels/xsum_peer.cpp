#include "xsum_peer.hpp"

#include <array>
#include <cstdint>
#include <stdexcept>
#include <system_error>

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace benchmark {

XsumPeer::XsumPeer(const std::string& python) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot talk to " + python);
  }
  socket_ = ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::array<std::string, 2> words{python, XSUM_SCRIPT};
  const std::array<char*, 3> arguments{words[0].data(), words[1].data(), nullptr};
  const int error =
      posix_spawnp(&process_, python.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) {
    close(socket_);
    throw std::system_error(error, std::generic_category(), "cannot start " + python);
  }
}

XsumPeer::~XsumPeer() {
  close(socket_);
  waitpid(process_, nullptr, 0);
}

double XsumPeer::sum(std::span<const double> values) const {
  const auto sent = [&](const void* data, std::size_t size) {
    return size == 0 || send(socket_, data, size, MSG_NOSIGNAL) == static_cast<ssize_t>(size);
  };
  const std::int64_t count = std::ssize(values);
  double answer = 0;
  if (!sent(&count, sizeof count) || !sent(values.data(), values.size_bytes()) ||
      recv(socket_, &answer, sizeof answer, MSG_WAITALL) != sizeof answer) {
    throw std::runtime_error("xsum gave no answer; install it with: pip install numpy xsum");
  }
  return answer;
}

}  // namespace benchmark

#include "jobs/doorbell.hpp"

#include <random>

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace kinplace::app {
namespace {

/// Returns an address in Linux's abstract namespace, which starts with a NUL and leaves no file.
sockaddr_un bell_address(std::uint64_t run, int rank) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  fmt::format_to(&address.sun_path[1], "kinplace-{:x}-{}", run, rank);
  return address;
}

std::uint64_t random_run_number() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

}  // namespace

Doorbell::Doorbell(const Communicator& comm)
    : run_(comm.broadcast(random_run_number())),
      socket_(::socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  const sockaddr_un own = bell_address(run_, comm.rank());
  const bool is_bound =
      ::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&own), sizeof own) == 0;
  const auto holds_for_all = [&comm](bool is_true) {
    return comm.combine(std::int64_t{is_true ? 1 : 0}, MPI_MIN) == 1;
  };
  const bool reaches_root = holds_for_all(is_bound) && ring(0);
  is_reliable_ = holds_for_all(reaches_root) || (reaches_root && !comm.is_root());
}

bool Doorbell::ring(int rank) const {
  const sockaddr_un address = bell_address(run_, rank);
  // A full queue means that the bell rings already.
  return ::sendto(socket_.get(), "", 1, 0, reinterpret_cast<const sockaddr*>(&address),
                  sizeof address) == 1 ||
         errno == EAGAIN;
}

void Doorbell::clear() const {
  for (char byte = 0; ::recv(socket_.get(), &byte, 1, 0) > 0;) {
  }
}

}  // namespace kinplace::app

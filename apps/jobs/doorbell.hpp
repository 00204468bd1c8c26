#pragma once

#include <cstdint>

#include "common/library.hpp"
#include "partition/text/descriptor.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// Wakes a sleeping rank on the same host when it has been sent a message. MPI offers nothing to
/// sleep on, and polling often enough for short jobs would take a tenth of a core from them.
class Doorbell {
 public:
  /// Collective.
  explicit Doorbell(const Communicator& comm);

  /// Returns whether the rank could be reached. If not, it has to find its message by polling.
  bool ring(int rank) const;
  /// Tells whether all ranks that send to this one can ring. Rank 0 hears all, and they hear it.
  [[nodiscard]] bool is_reliable() const { return is_reliable_; }
  /// Returns a descriptor that is readable from a ring until clear().
  [[nodiscard]] int descriptor() const { return socket_.get(); }
  void clear() const;

 private:
  /// A random number that sets this run's sockets apart from those of other runs.
  std::uint64_t run_;
  Descriptor socket_;
  bool is_reliable_ = false;
};

}  // namespace kinplace::app

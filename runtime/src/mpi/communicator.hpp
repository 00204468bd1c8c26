#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include <mpi.h>

#include "mpi/errors.hpp"
#include "mpi/requests.hpp"

namespace kinplace::detail {

[[nodiscard]] int rank_in(MPI_Comm comm);
[[nodiscard]] int size_of(MPI_Comm comm);

/// A communicator of our own, whose errors become exceptions, with messages of any length.
class Communicator {
 public:
  /// A message travels in pieces of at most this many bytes, which fit an MPI count and `sink_`.
  static constexpr std::size_t default_piece = std::size_t{4} << 20;

  /// Collective. `piece` is a multiple of 8.
  static Communicator duplicate(MPI_Comm comm, std::size_t piece = default_piece);
  /// Collective. The ranks of `comm` on this rank's host.
  static Communicator on_host(MPI_Comm comm);

  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  [[nodiscard]] MPI_Comm get() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// Starts sending one message, which may be empty.
  template <class T>
  void send(int destination, const std::vector<T>& message, Requests& requests) const {
    send_bytes(destination, std::as_bytes(std::span(message)), requests);
  }

  /// Appends the next message from `source` to `into`. After an error, or if memory runs out, the
  /// message is dropped instead, so that its sender never hangs.
  template <class T>
  void receive(int source, std::vector<T>& into, DeferredError& error) const {
    static_assert(8 % sizeof(T) == 0, "pieces must hold whole elements");
    const auto extend = [&into](std::size_t bytes) -> void* {
      const std::size_t held = into.size();
      into.resize(held + bytes / sizeof(T));
      return into.data() + held;
    };
    receive_bytes(source, std::ref(extend), error);
  }

  /// Collective. Rank 0's value, on every rank.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] T broadcast(T value) const {
    broadcast_bytes(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  void broadcast_bytes(std::span<std::byte> bytes) const;

  /// Collective. Rank 0 passes a message for each rank, and each rank gets its own.
  template <class T>
  [[nodiscard]] std::vector<T> scatter(const std::vector<std::vector<T>>& messages,
                                       DeferredError& error) const {
    Requests requests;
    for (int destination = 0; is_root() && destination < size_; ++destination) {
      send(destination, messages[destination], requests);
    }
    std::vector<T> own;
    receive(0, own, error);
    requests.wait();
    return own;
  }

  /// Collective. Rank 0 gets the messages of all ranks, joined in the order of the ranks.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const std::vector<T>& message, DeferredError& error) const {
    Requests requests;
    send(0, message, requests);
    std::vector<T> all;
    for (int source = 0; is_root() && source < size_; ++source) {
      receive(source, all, error);
    }
    requests.wait();
    return all;
  }

 private:
  Communicator(MPI_Comm owned, std::size_t piece);

  void send_bytes(int destination, std::span<const std::byte> bytes, Requests& requests) const;
  void receive_bytes(int source, const std::function<void*(std::size_t)>& extend,
                     DeferredError& error) const;

  MPI_Comm comm_;
  int rank_;
  int size_;
  std::size_t piece_;
  /// Takes the pieces that are dropped. Open MPI overruns a buffer that is too short for a message.
  std::unique_ptr<std::byte[]> sink_;
};

}  // namespace kinplace::detail

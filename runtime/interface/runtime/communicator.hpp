#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <mpi.h>

#include "runtime/errors.hpp"
#include "runtime/requests.hpp"

namespace kinplace::detail {

/// Throws InputError, on this rank alone, for a caller's communicator that MPI would abort on.
void require_communicator(MPI_Comm comm);

[[nodiscard]] int rank_in(MPI_Comm comm);
[[nodiscard]] int size_of(MPI_Comm comm);

/// MPI keeps the order of one rank's messages to another, so two tags serve all messages but those
/// that are sent in one call and received in a later one. See Communicator::next_tag.
inline constexpr int plain_tag = 0;
/// For messages whose receives are posted with their sends.
inline constexpr int transfer_tag = 1;

/// A communicator of our own, whose errors become exceptions, with messages of any length.
class Communicator {
 public:
  /// A message travels in pieces of at most this many bytes, which fit an MPI count and `sink_`.
  static constexpr std::size_t default_piece = std::size_t{4} << 20;

  /// Collective. `piece` is a multiple of 8.
  static Communicator duplicate(MPI_Comm comm, std::size_t piece = default_piece);
  /// Collective. The ranks of `comm` on this rank's host.
  static Communicator on_host(MPI_Comm comm);
  /// Collective. The ranks of `comm` that pass the same `group`, in their order.
  static Communicator split(MPI_Comm comm, int group);

  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  [[nodiscard]] MPI_Comm get() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// As `collectively`, but returns what `work` does.
  template <class Work>
  auto together(const Work& work) const {
    if constexpr (std::is_void_v<decltype(work())>) {
      DeferredError error;
      error.attempt(work);
      error.raise_everywhere(comm_);
    } else {
      std::optional<decltype(work())> result;
      DeferredError error;
      error.attempt([&] { result.emplace(work()); });
      error.raise_everywhere(comm_);
      return std::move(*result);
    }
  }

  /// Collective. `op` over all ranks' values.
  [[nodiscard]] std::int64_t combine(std::int64_t value, MPI_Op op) const;
  [[nodiscard]] double combine(double value, MPI_Op op) const;
  /// Collective. Each value becomes the plain sum of all ranks' values in its place.
  void add_up(std::span<double> values) const;

  /// A tag that no operation under way has. All ranks call this in the same order.
  [[nodiscard]] int next_tag() const;

  /// Starts sending one message, which may be empty.
  template <class T>
  void send(int destination, const std::vector<T>& message, Requests& requests,
            int tag = plain_tag) const {
    send_bytes(destination, std::as_bytes(std::span(message)), requests, tag);
  }

  /// Appends the next message from `source` to `into`. After an error, or if memory runs out, the
  /// message is dropped instead, so that its sender never hangs.
  template <class T>
  void receive(int source, std::vector<T>& into, DeferredError& error, int tag = plain_tag) const {
    static_assert(8 % sizeof(T) == 0, "pieces must hold whole elements");
    const auto extend = [&into](std::size_t bytes) -> void* {
      const std::size_t held = into.size();
      into.resize(held + bytes / sizeof(T));
      return into.data() + held;
    };
    receive_bytes(source, std::ref(extend), error, tag);
  }

  /// Collective. Rank 0's value, on every rank.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] T broadcast(T value) const {
    broadcast_bytes(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  void broadcast_bytes(std::span<std::byte> bytes, int root = 0) const;
  void start_broadcast(std::span<std::byte> bytes, int root, Requests& requests) const;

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

  void send_bytes(int destination, std::span<const std::byte> bytes, Requests& requests,
                  int tag) const;
  void receive_bytes(int source, const std::function<void*(std::size_t)>& extend,
                     DeferredError& error, int tag) const;

  MPI_Comm comm_;
  int rank_;
  int size_;
  std::size_t piece_;
  mutable int last_tag_ = transfer_tag;
  /// Takes the pieces that are dropped. Open MPI overruns a buffer that is too short for a message.
  std::unique_ptr<std::byte[]> sink_;
};

}  // namespace kinplace::detail

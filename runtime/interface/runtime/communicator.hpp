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

/// Throws InputError, on this rank only, if MPI is not running or `comm` is null or an intercomm.
void require_communicator(MPI_Comm comm);

[[nodiscard]] int rank_in(MPI_Comm comm);
[[nodiscard]] int size_of(MPI_Comm comm);

/// The default tag. MPI delivers one rank's messages to another in order, so fixed tags suffice,
/// except for messages that are received in a later call; those use Communicator::next_tag.
inline constexpr int plain_tag = 0;
/// The tag for messages whose receives are posted together with their sends.
inline constexpr int transfer_tag = 1;

/// An owned MPI communicator that turns errors into exceptions and sends messages of any length.
class Communicator {
 public:
  /// A message travels in pieces of at most this many bytes, which fit an MPI count and `sink_`.
  static constexpr std::size_t default_piece = std::size_t{4} << 20;

  /// Collective. Duplicates `comm`. The piece size must be a multiple of 8 bytes.
  static Communicator duplicate(MPI_Comm comm, std::size_t piece = default_piece);
  /// Collective. Returns a communicator of the ranks of `comm` that are on this rank's host.
  static Communicator on_host(MPI_Comm comm);
  /// Collective. Returns a communicator of the ranks that pass the same `group`, in their order.
  static Communicator split(MPI_Comm comm, int group);

  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  [[nodiscard]] MPI_Comm get() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// Collective. Returns the result of local `work`, or throws on all ranks if it throws on any.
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

  /// Collective. Returns `op` over all ranks' values, on every rank.
  [[nodiscard]] std::int64_t combine(std::int64_t value, MPI_Op op) const;
  [[nodiscard]] double combine(double value, MPI_Op op) const;
  /// Collective. Sums `values` over all ranks, element by element, with ordinary rounding.
  void add_up(std::span<double> values) const;

  /// Returns a tag that no operation in progress uses. All ranks must call this in the same order.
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

  /// Collective. Returns rank 0's value on every rank.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] T broadcast(T value) const {
    broadcast_bytes(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }
  /// Collective. Replaces a vector or a string by that of `root`.
  template <class Vector>
  void broadcast_vector(Vector& items, int root = 0) const {
    std::size_t size = items.size();
    broadcast_bytes(std::as_writable_bytes(std::span(&size, 1)), root);
    together([&] { items.resize(size); });
    broadcast_bytes(std::as_writable_bytes(std::span(items)), root);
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
  /// The buffer for dropped pieces. It is full size because Open MPI overruns one that is short.
  std::unique_ptr<std::byte[]> sink_;
};

}  // namespace kinplace::detail

#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "cuda/gpu.hpp"
#include "cuda/host/packing.hpp"

namespace kinplace::detail::cuda {

struct Release {
  Gpu* gpu = nullptr;
  Memory kind = Memory::scratch;
  int stream = 0;

  void operator()(void* memory) const { gpu->release(kind, memory, stream); }
};

/// An array on the card. Work that its stream has been given may outlive it.
template <class T>
using Scratch = std::unique_ptr<T, Release>;

/// One queue of work on a GPU, with the pinned memory through which its copies pass. Calls return
/// before their work is done.
class Stream {
 public:
  /// `staging_limit` is a power of two.
  Stream(Gpu& gpu, int number, Index staging_limit);

  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }

  /// The elements start with any value. Null if there are none.
  template <class T>
  [[nodiscard]] Scratch<T> scratch(Index count) {
    return {static_cast<T*>(allocate(count * Index{sizeof(T)})), {gpu_, Memory::scratch, number_}};
  }

  template <class T>
  [[nodiscard]] Scratch<T> upload(std::span<const T> elements) {
    Scratch<T> copy = scratch<T>(std::ssize(elements));
    send(static_cast<void*>(copy.get()), Block(elements));
    return copy;
  }

  /// Writes the dense form of host memory to the card. The blocks are read before this returns.
  void send(void* to, std::span<const Block> from);
  void send(void* to, const Block& from) { send(to, {&from, 1}); }

  /// The reverse. The blocks are written by the time that wait() returns.
  void fetch(std::span<const Block> to, const void* from);
  void fetch(const Block& to, const void* from) { fetch({&to, 1}, from); }

  /// Each side is on the card or pinned.
  void copy(void* to, const void* from, Index bytes);
  void clear(void* memory, Index bytes);

  /// Runs `kernel` on work that would occupy `threads` threads, with no more blocks than it takes
  /// to keep the card busy.
  void launch(const Launch& kernel, Index threads);
  [[nodiscard]] Index blocks_for(Index threads) const;
  void multiply(const BlasCall& call);

  void wait();
  /// After an error: waits, but fetches nothing more.
  void abandon() noexcept;

 private:
  struct Arrival {
    std::vector<Block> blocks;
    Index first;
    std::span<std::byte> staged;
  };

  void* allocate(Index bytes);
  /// Pinned memory that is free until the next wait: `bytes` of it, or the limit.
  std::span<std::byte> stage(Index bytes);

  Gpu* gpu_;
  int number_;
  int multiprocessors_;
  Index staging_limit_;
  std::unique_ptr<std::byte, Release> staging_;
  Index staging_size_ = 0;
  Index staged_ = 0;
  std::vector<Arrival> arrivals_;
  bool busy_ = false;
};

}  // namespace kinplace::detail::cuda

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

/// A device array that is freed in stream order, so it may be destroyed while work is queued.
template <class T>
using Scratch = std::unique_ptr<T, Release>;

/// One queue of work on a GPU, with the pinned memory through which its copies pass. Calls return
/// before their work is done.
class Stream {
 public:
  /// `staging_limit`, the most bytes of pinned staging memory, must be a power of two.
  Stream(Gpu& gpu, int number, Index staging_limit);

  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }
  /// Returns how many kernels and cuBLAS calls have been queued.
  [[nodiscard]] Index calls() const { return calls_; }

  /// Returns an uninitialised device array, or null if `count` is 0.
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

  /// Packs the host blocks and uploads them. The blocks have been read when this returns.
  void send(void* to, std::span<const Block> from);
  void send(void* to, const Block& from) { send(to, {&from, 1}); }

  /// Downloads into the host blocks. They have been written by the time that wait() returns.
  void fetch(std::span<const Block> to, const void* from);
  void fetch(const Block& to, const void* from) { fetch({&to, 1}, from); }

  /// Queues a direct copy. Each side must be device memory or pinned host memory.
  void copy(void* to, const void* from, Index bytes);
  void clear(void* memory, Index bytes);

  /// Runs `kernel` on work that would occupy `threads` threads, with no more blocks than it takes
  /// to keep the GPU busy.
  void launch(const Launch& kernel, Index threads);
  [[nodiscard]] Index blocks_for(Index threads) const;
  void multiply(const BlasCall& call);

  void wait();
  /// Waits for the stream after an error, and discards the pending downloads.
  void abandon() noexcept;

 private:
  struct Arrival {
    std::vector<Block> blocks;
    Index first;
    std::span<std::byte> staged;
  };

  void* allocate(Index bytes);
  /// Returns `bytes` of pinned memory, or the limit if that is less, reserved until the next wait.
  std::span<std::byte> stage(Index bytes);

  Gpu* gpu_;
  int number_;
  int multiprocessors_;
  Index staging_limit_;
  std::unique_ptr<std::byte, Release> staging_;
  Index staging_size_ = 0;
  Index staged_ = 0;
  Index calls_ = 0;
  std::vector<Arrival> arrivals_;
  bool busy_ = false;
};

}  // namespace kinplace::detail::cuda

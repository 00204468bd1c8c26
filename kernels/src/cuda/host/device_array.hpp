#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "cuda/gpu.hpp"

namespace kinplace::detail::cuda {

/// Owns memory on a GPU, which must outlive it.
template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;

  /// The elements start with any value.
  DeviceArray(Gpu& gpu, Index size) : size_(size), memory_(nullptr, {&gpu}) {
    if (size > 0) {
      memory_.reset(static_cast<T*>(gpu.allocate(size * sizeof(T))));
    }
  }

  DeviceArray(Gpu& gpu, const std::vector<T>& elements) : DeviceArray(gpu, std::ssize(elements)) {
    write(0, elements);
  }

  [[nodiscard]] T* data() const { return memory_.get(); }
  [[nodiscard]] Index size() const { return size_; }

  void write(Index first, std::span<const T> elements) {
    if (!elements.empty()) {
      gpu().upload(static_cast<void*>(data() + first), static_cast<const void*>(elements.data()),
                   elements.size_bytes());
    }
  }

  void read(Index first, std::span<T> elements) const {
    if (!elements.empty()) {
      gpu().download(elements.data(), data() + first, elements.size_bytes());
    }
  }

  [[nodiscard]] std::vector<T> read_first(Index count) const {
    std::vector<T> elements(count);
    read(0, elements);
    return elements;
  }

 private:
  struct Release {
    Gpu* gpu;
    void operator()(T* memory) const { gpu->release(static_cast<void*>(memory)); }
  };

  [[nodiscard]] Gpu& gpu() const { return *memory_.get_deleter().gpu; }

  Index size_ = 0;
  std::unique_ptr<T, Release> memory_;
};

/// Runs `kernel` on work that would occupy `threads` threads, with no more blocks than it takes to
/// keep the card busy.
inline void launch_over(Gpu& gpu, const Launch& kernel, Index threads) {
  constexpr Index blocks_per_multiprocessor = 16;
  const Index blocks =
      std::min(divide_up(threads, block_size), blocks_per_multiprocessor * gpu.multiprocessors());
  if (blocks > 0) {
    gpu.launch(kernel, static_cast<int>(blocks));
  }
}

}  // namespace kinplace::detail::cuda

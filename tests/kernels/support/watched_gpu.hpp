#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "cuda/gpu.hpp"

namespace kinplace::test {

/// What a GPU has been asked to do.
struct Usage {
  std::size_t bytes_copied = 0;
  /// The part of `bytes_copied` that passed through the back end's own pinned memory.
  std::size_t bytes_staged = 0;
  std::size_t most_bytes_held = 0;
  /// The most streams that had work at one time.
  int most_busy_streams = 0;
  /// The number of calls of each alternative of Launch, and of BlasCall.
  std::array<int, std::variant_size_v<detail::cuda::Launch>> launches{};
  std::array<int, std::variant_size_v<detail::cuda::BlasCall>> blas_calls{};
  /// The launches that were made while the background stream had work.
  int overlapped_launches = 0;
};

/// Wraps a real or emulated GPU. It has only `capacity` bytes, throws std::logic_error at a call
/// that breaks Gpu's contract, and can be made to fail.
class WatchedGpu final : public detail::cuda::Gpu {
 public:
  using Memory = detail::cuda::Memory;

  WatchedGpu(std::unique_ptr<Gpu> gpu, std::size_t capacity);

  [[nodiscard]] std::size_t bytes_held() const { return held_; }
  [[nodiscard]] int busy_streams() const;
  /// Returns the usage since the last call, and resets it.
  Usage take_usage();

  /// Lets `calls` more calls succeed, and makes the next one throw DeviceError.
  void fail_after(int calls) { calls_to_failure_ = calls; }
  /// Make this alternative of Launch, or of BlasCall, do nothing. A skipped call leaves zeros,
  /// which look like a valid sum.
  void skip_kernel(std::size_t index) { skipped_kernel_ = index; }
  void skip_blas_call(std::size_t index) { skipped_blas_call_ = index; }
  void deny_tensor_cores() { card_.has_tensor_cores = false; }

  [[nodiscard]] detail::cuda::Card card() const override { return card_; }
  [[nodiscard]] std::size_t free_bytes() override;
  [[nodiscard]] detail::cuda::Residence residence(const void* memory) override;
  [[nodiscard]] void* allocate(Memory kind, std::size_t bytes, int stream) override;
  void release(Memory kind, void* memory, int stream) noexcept override;
  void pin(void* memory, std::size_t bytes) override;
  [[nodiscard]] void* mapped(void* memory) override { return next_call().mapped(memory); }
  void unpin(void* memory) noexcept override { gpu_->unpin(memory); }
  void clear(void* memory, std::size_t bytes, int stream) override;
  void copy(void* to, const void* from, std::size_t bytes, int stream) override;
  void launch(const detail::cuda::Launch& kernel, int blocks, int stream) override;
  void multiply(const detail::cuda::BlasCall& call, int stream) override;
  void wait(int stream) override;
  void adopt(CUstream_st* stream) override { gpu_->adopt(stream); }

 private:
  struct Allocation {
    Memory kind;
    std::size_t bytes;
  };

  /// Returns the wrapped GPU, or throws if this is the call that is set to fail.
  Gpu& next_call();
  Gpu& next_work(int stream);
  /// Returns whether the range, which must be non-empty and within one block, is in staging memory.
  [[nodiscard]] bool is_staging(const void* memory, std::size_t bytes) const;

  std::unique_ptr<Gpu> gpu_;
  detail::cuda::Card card_ = gpu_->card();
  std::size_t capacity_;
  std::size_t held_ = 0;
  std::map<std::uintptr_t, Allocation, std::greater<>> allocations_;  ///< Keyed by start address.
  std::array<bool, detail::cuda::default_stream + 1> busy_{};
  Usage usage_;
  std::int64_t calls_to_failure_ = -1;
  std::size_t skipped_kernel_ = std::variant_npos;
  std::size_t skipped_blas_call_ = std::variant_npos;
};

}  // namespace kinplace::test

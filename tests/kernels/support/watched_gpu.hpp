#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "cuda/gpu.hpp"

namespace kinplace::test {

/// Wraps a real or simulated GPU. It has only `capacity` bytes, throws std::logic_error at a call
/// that breaks Gpu's contract, and can be made to fail.
class WatchedGpu final : public detail::cuda::Gpu {
 public:
  WatchedGpu(std::unique_ptr<Gpu> gpu, std::size_t capacity);

  [[nodiscard]] std::size_t bytes_held() const { return held_; }
  /// After `calls` more calls, the next throws DeviceError.
  void fail_after(int calls) { calls_to_failure_ = calls; }
  /// Launches of this alternative of Launch do nothing.
  void skip_kernel(std::size_t index) { skipped_kernel_ = index; }

  [[nodiscard]] std::string name() const override { return gpu_->name(); }
  [[nodiscard]] int multiprocessors() const override { return gpu_->multiprocessors(); }
  [[nodiscard]] std::size_t free_bytes() override;
  [[nodiscard]] void* allocate(std::size_t bytes) override;
  void release(void* memory) noexcept override;
  void clear(void* memory, std::size_t bytes) override;
  void upload(void* to, const void* from, std::size_t bytes) override;
  void download(void* to, const void* from, std::size_t bytes) override;
  void launch(const detail::cuda::Launch& kernel, int blocks) override;
  void multiply(const detail::cuda::BlasProduct& product) override;
  void multiply(const detail::cuda::BlasGroups& groups) override;

 private:
  /// The wrapped GPU, unless this is the call to fail.
  Gpu& next_call();
  void require_allocated(const void* memory, std::size_t bytes) const;

  std::unique_ptr<Gpu> gpu_;
  std::size_t capacity_;
  std::size_t held_ = 0;
  std::map<std::uintptr_t, std::size_t, std::greater<>> sizes_;  ///< By address.
  std::int64_t calls_to_failure_ = -1;
  std::size_t skipped_kernel_ = std::variant_npos;
};

}  // namespace kinplace::test

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cuda/launches.hpp"

namespace kinplace::detail::cuda {

/// Untransposed column-major products c = a * b, under cuBLAS's names.
struct BlasProduct {
  int m = 0;
  int n = 0;
  int k = 0;
  const double* a = nullptr;
  int lda = 0;
  const double* b = nullptr;
  int ldb = 0;
  double* c = nullptr;
  int ldc = 0;
};

/// Groups of such products, each of one shape. The vectors have an entry for each group. `a`, `b`
/// and `c` lie in device memory and list the matrices of one group after another.
struct BlasGroups {
  std::vector<int> sizes{};
  std::vector<int> m{};
  std::vector<int> n{};
  std::vector<int> k{};
  const double* const* a = nullptr;
  std::vector<int> lda{};
  const double* const* b = nullptr;
  std::vector<int> ldb{};
  double* const* c = nullptr;
  std::vector<int> ldc{};
};

/// All that the back end asks of a card. It decides nothing, so that everything above it can be
/// tested without one. Calls take effect in order, and no size is 0. They throw DeviceError.
class Gpu {
 public:
  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  virtual ~Gpu() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual int multiprocessors() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() = 0;

  [[nodiscard]] virtual void* allocate(std::size_t bytes) = 0;
  /// Waits for the work that still uses the memory.
  virtual void release(void* memory) noexcept = 0;
  virtual void clear(void* memory, std::size_t bytes) = 0;
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  /// Waits for all earlier work.
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;

  virtual void launch(const Launch& kernel, int blocks) = 0;
  virtual void multiply(const BlasProduct& product) = 0;
  virtual void multiply(const BlasGroups& groups) = 0;
};

}  // namespace kinplace::detail::cuda

/// The one function that the CUDA module exports. The caller owns the result.
extern "C" [[gnu::visibility("default")]] kinplace::detail::cuda::Gpu* kinplace_open_gpu(
    int ordinal);

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "cuda/launches.hpp"

namespace kinplace::detail::cuda {

struct Card {
  std::string name{};
  int multiprocessors = 0;
  /// Whether the kernel that multiplies on tensor cores can run.
  bool has_tensor_cores = false;
  /// Tells the cards of a host apart, whatever their numbers in each process.
  std::uint64_t identity = 0;
};

/// A column-major product c = alpha * a * b + beta * c, under cuBLAS's names.
template <class T>
struct BlasForm {
  bool transpose_a = false;
  bool transpose_b = false;
  int m = 0;
  int n = 0;
  int k = 0;
  int lda = 0;
  int ldb = 0;
  int ldc = 0;
  T alpha = 1;
  T beta = 0;
};

template <class T>
struct BlasProduct {
  BlasForm<T> form{};
  const T* a = nullptr;
  const T* b = nullptr;
  T* c = nullptr;
};

/// Groups of products, with a form and a size for each group. `a`, `b` and `c` lie in device
/// memory and list the matrices of one group after another.
template <class T>
struct BlasGroups {
  std::vector<BlasForm<T>> forms{};
  std::vector<int> sizes{};
  const T* const* a = nullptr;
  const T* const* b = nullptr;
  T* const* c = nullptr;
};

/// Solves a * x = b in place, or if `is_transposed` x * a' = b, for a column-major b of m x n.
/// `a` is lower triangular, and its diagonal counts as ones.
struct BlasSolve {
  bool is_transposed = false;
  int m = 0;
  int n = 0;
  int lda = 0;
  int ldb = 0;
  const double* a = nullptr;
  double* b = nullptr;
};

using BlasCall = std::variant<BlasProduct<float>, BlasProduct<double>, BlasGroups<float>,
                              BlasGroups<double>, BlasSolve>;

enum class Memory {
  /// On the card. Releasing it is slow.
  device,
  /// On the card, from a pool. It exists for its stream from allocation to release, in the order
  /// of that stream's work.
  scratch,
  /// On the host, where the card can reach it.
  pinned,
};

enum class Residence { host, this_gpu, other_gpu };

/// With three, one chunk can arrive and one leave while the card works on a third.
inline constexpr int stream_count = 3;

/// All that the back end asks of a card. It decides nothing, so that everything above it can be
/// tested without one. Work on a stream runs in order, at any time before wait() returns for that
/// stream. No size is 0. Calls throw DeviceError.
class Gpu {
 public:
  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  virtual ~Gpu() = default;

  [[nodiscard]] virtual Card card() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() = 0;
  [[nodiscard]] virtual Residence residence(const void* memory) = 0;

  /// Only scratch memory depends on the stream. The next call reports a failed release.
  [[nodiscard]] virtual void* allocate(Memory kind, std::size_t bytes, int stream) = 0;
  virtual void release(Memory kind, void* memory, int stream) noexcept = 0;

  /// Makes host memory pinned, and returns the address at which kernels reach it.
  [[nodiscard]] virtual void* pin(void* memory, std::size_t bytes) = 0;
  virtual void unpin(void* memory) noexcept = 0;

  virtual void clear(void* memory, std::size_t bytes, int stream) = 0;
  /// Each side is on the card or pinned.
  virtual void copy(void* to, const void* from, std::size_t bytes, int stream) = 0;
  virtual void launch(const Launch& kernel, int blocks, int stream) = 0;
  virtual void multiply(const BlasCall& call, int stream) = 0;
  virtual void wait(int stream) = 0;
};

}  // namespace kinplace::detail::cuda

/// The one function that the CUDA module exports. The caller owns the result.
extern "C" [[gnu::visibility("default")]] kinplace::detail::cuda::Gpu* kinplace_open_gpu(
    int ordinal);

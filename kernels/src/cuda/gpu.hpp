#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include <kinplace/kernels/device.hpp>

#include "cuda/launches.hpp"
#include "kernels/gpu_rating.hpp"

namespace kinplace::detail::cuda {

struct Card {
  std::string name{};
  int multiprocessors = 0;
  /// Whether the kernel that multiplies on tensor cores can run.
  bool has_tensor_cores = false;
  /// A number that identifies the GPU on its host, whatever its ordinal in each process.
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

/// The arguments of a grouped GEMM, with a form and a count of products for each group. `a`, `b`
/// and `c` are arrays in device memory that list the matrices of one group after another.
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
  /// Ordinary device memory, which is slow to release.
  device,
  /// Device memory from a pool. It is allocated and released in the order of its stream's work.
  scratch,
  /// Page-locked host memory, which the GPU can access.
  pinned,
};

enum class Residence { pageable, pinned, this_gpu, other_gpu };

inline bool is_on_host(Residence residence) {
  return residence == Residence::pageable || residence == Residence::pinned;
}

/// With three streams, one chunk can be uploaded and one downloaded while a third is computed.
inline constexpr int stream_count = 3;
/// A further stream, for long work that gives way to that of the others.
inline constexpr int background_stream = stream_count;
/// The stream that has the caller's own work, which is CUDA's default stream unless they set one.
/// Work on resident data is queued there too. It takes no calls to cuBLAS.
inline constexpr int default_stream = stream_count + 1;

/// A thin interface to CUDA and cuBLAS, which only the module links. Work on a stream runs in
/// order, at any time before wait() returns for that stream. No size may be 0. Calls throw
/// DeviceError.
class Gpu {
 public:
  Gpu() = default;
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  virtual ~Gpu() = default;

  [[nodiscard]] virtual Card card() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() = 0;
  [[nodiscard]] virtual Residence residence(const void* memory) = 0;

  /// `stream` matters only for scratch memory. A failed release is reported by the next call.
  [[nodiscard]] virtual void* allocate(Memory kind, std::size_t bytes, int stream) = 0;
  virtual void release(Memory kind, void* memory, int stream) noexcept = 0;

  virtual void pin(void* memory, std::size_t bytes) = 0;
  /// Returns the address at which kernels reach host memory that is pinned.
  [[nodiscard]] virtual void* mapped(void* memory) = 0;
  virtual void unpin(void* memory) noexcept = 0;

  virtual void clear(void* memory, std::size_t bytes, int stream) = 0;
  /// Queues a copy. Each side must be device memory or pinned host memory.
  virtual void copy(void* to, const void* from, std::size_t bytes, int stream) = 0;
  virtual void launch(const Launch& kernel, int blocks, int stream) = 0;
  virtual void multiply(const BlasCall& call, int stream) = 0;
  virtual void wait(int stream) = 0;
  /// Makes `default_stream` stand for a cudaStream_t of the caller's, which may be null.
  virtual void adopt(CUstream_st* stream) = 0;
};

}  // namespace kinplace::detail::cuda

// The two functions that the CUDA module exports. The caller owns the Gpu.
extern "C" [[gnu::visibility("default")]] kinplace::detail::cuda::Gpu* kinplace_open_gpu(
    int ordinal);
extern "C" [[gnu::visibility("default")]] void kinplace_describe_gpu(
    int ordinal, kinplace::detail::GpuRating& rating);

// The kernels with which the runtime works on fields that stay on a GPU. Their patterns are
// uploaded once, so a call moves nothing over the bus but the results that the host asks for.
//
// All work goes, in order, on the caller's stream (see Device::set_stream). A call only queues its
// work unless it returns something to the host, so a public operation ends with wait(). Every other
// call of the back end waits for that stream first. Any size may be 0. Calls throw DeviceError.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "kernels/backend.hpp"
#include "kernels/range_jobs.hpp"

namespace kinplace::detail {

class ListKernels;

enum class CardMemory {
  kept,     ///< Device memory for patterns, which is slow to allocate and to release.
  scratch,  ///< Device memory from a pool, which may be released while work on it is queued.
  message,  ///< Device memory that a CUDA-aware MPI can use. Released blocks are used again.
  pinned,   ///< Page-locked host memory. Released blocks are used again.
};

/// The bytes from `begin` up to `end`.
struct ByteRun {
  Index begin = 0;
  Index end = 0;
};

/// The operands of CardSegments::reduce, which all have `width` columns of one type.
struct SegmentReduction {
  Op op = Op::sum;  ///< A mean divides rounded results by the segment's size, but not partials.
  Number type = Number::float64;
  Index width = 0;
  ByteRows x{};
  ByteRows out{};
  Arrivals arrivals{};  ///< This is optional.
};

/// Segments and their targets, kept on a GPU.
class CardSegments {
 public:
  CardSegments() = default;
  CardSegments(const CardSegments&) = delete;
  CardSegments& operator=(const CardSegments&) = delete;
  virtual ~CardSegments() = default;

  /// Combines each segment exactly, waits, and returns the partial results. An empty sum is -0. In
  /// the partials a float is widened, and an extreme of integers has the integer's bits. Throws
  /// OverflowError after it has written other results.
  [[nodiscard]] virtual Partials reduce(const SegmentReduction& job) const = 0;
};

/// Segments that are kept on a GPU to be multiplied by a matrix each.
class CardFamilies {
 public:
  CardFamilies() = default;
  CardFamilies(const CardFamilies&) = delete;
  CardFamilies& operator=(const CardFamilies&) = delete;
  virtual ~CardFamilies() = default;

  /// Writes the reproducible product for position p to row p of `out`. All are in device memory.
  virtual void multiply(MatrixView<const double> x, const Factors& times,
                        MatrixView<double> out) const = 0;
};

class ResidentKernels {
 public:
  ResidentKernels() = default;
  ResidentKernels(const ResidentKernels&) = delete;
  ResidentKernels& operator=(const ResidentKernels&) = delete;
  virtual ~ResidentKernels() = default;

  /// Returns uninitialised memory, or null for no bytes. It keeps the device open.
  [[nodiscard]] virtual std::shared_ptr<void> allocate(CardMemory kind, Index bytes) = 0;

  /// Copies from any host memory, which has been read when this returns.
  virtual void upload(void* to, std::span<const std::byte> from) = 0;
  /// Copies to any host memory, and waits.
  virtual void download(std::span<std::byte> to, const void* from) = 0;
  /// Queues a copy, of which each side is device memory or pinned.
  virtual void copy(void* to, const void* from, Index bytes) = 0;
  virtual void clear(void* memory, Index bytes) = 0;
  virtual void wait() = 0;

  virtual void copy_rows(const RowCopy& job) = 0;
  /// Copies the `runs` of `from` to `to`, one after another. The runs are in host memory.
  virtual void copy_runs(std::byte* to, const std::byte* from, std::span<const ByteRun> runs) = 0;

  /// Uploads segments. Each has a target: its row of the result, or ~i to be partial result i.
  [[nodiscard]] virtual std::shared_ptr<const CardSegments> keep_segments(
      const Segments& segments, std::span<const std::int32_t> targets) = 0;
  [[nodiscard]] virtual std::shared_ptr<const CardFamilies> keep_families(
      const Segments& segments) = 0;

  /// Returns the bounds of the shortest IntegerCode for a sum of `x`. With `skips_zeros`, -0 does
  /// not call for the words that count.
  [[nodiscard]] virtual std::array<std::int64_t, 3> find_bounds(const NumberRows& x,
                                                                bool skips_zeros) = 0;
  virtual void encode(const EncodeRows& job) = 0;
  virtual void combine(const CombineRanges& job) = 0;
  /// Waits for the result. Throws OverflowError.
  virtual void decode(DecodeRows job) = 0;

  /// Returns the kernels of resident_lists.hpp, which live as long as these.
  [[nodiscard]] virtual ListKernels& lists() = 0;
};

/// An array in a GPU's memory, or in pinned memory. Copies share the elements.
template <class T>
class CardArray {
 public:
  CardArray() = default;

  /// Allocates elements, and leaves them uninitialised.
  CardArray(ResidentKernels& card, Index size, CardMemory kind = CardMemory::scratch)
      : memory_(card.allocate(kind, size * Index{sizeof(T)})), size_(size) {}

  CardArray(ResidentKernels& card, std::span<const T> values, CardMemory kind = CardMemory::kept)
      : CardArray(card, std::ssize(values), kind) {
    card.upload(data(), std::as_bytes(values));
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] std::span<T> view() const { return {data(), static_cast<std::size_t>(size_)}; }

 private:
  std::shared_ptr<void> memory_;
  Index size_ = 0;
};

}  // namespace kinplace::detail

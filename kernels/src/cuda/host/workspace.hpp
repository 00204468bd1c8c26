#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "cuda/host/stream.hpp"

namespace kinplace::detail::cuda {

enum class Where { card, pinned, pageable };

/// A view and the kind of memory that it is in. With Where::card, it holds the device address.
template <class T>
struct Located {
  MatrixView<T> view{};
  Where where = Where::pageable;

  [[nodiscard]] bool is_on_card() const { return where == Where::card; }
  /// Returns the device memory needed to copy one element, which is 0 if it is used in place.
  [[nodiscard]] Index staged_bytes() const { return is_on_card() ? 0 : sizeof(T); }

  [[nodiscard]] Located block(Index top, Index left, Index height, Index width) const {
    return {view.block(top, left, height, width), where};
  }
};

/// The state that the GPU back end keeps between calls: its streams and pinned memory ranges.
class Workspace {
 public:
  explicit Workspace(std::shared_ptr<Gpu> gpu);

  [[nodiscard]] Gpu& gpu() const { return *gpu_; }
  [[nodiscard]] Stream& stream(int number) { return streams_[number]; }

  [[nodiscard]] bool uses_tensor_cores() const { return uses_tensor_cores_; }
  void refuse_tensor_cores() { uses_tensor_cores_ = false; }

  /// Pins host memory. With `in_place`, kernels access it directly instead of using a copy.
  void pin(void* memory, Index bytes, bool in_place);
  void unpin(void* memory) noexcept;

  /// Finds where a view lies; an empty one counts as on the GPU. Throws ShapeError for another GPU.
  template <class T>
  [[nodiscard]] Located<T> locate(MatrixView<T> view) const {
    if (view.rows() == 0 || view.cols() == 0) {
      return {{{}, nullptr, view.rows(), view.cols(), 0, 0}, Where::card};
    }
    const Index last =
        (view.rows() - 1) * view.row_stride() + (view.cols() - 1) * view.col_stride();
    const auto [address, where] = locate(view.data(), (last + 1) * Index{sizeof(T)});
    return {{{},
             static_cast<T*>(address),
             view.rows(),
             view.cols(),
             view.row_stride(),
             view.col_stride()},
            where};
  }

 private:
  struct Pinned {
    Index bytes;
    std::byte* in_place;  ///< The device address for zero-copy access, or null.
    bool is_ours;         ///< False if the caller had pinned it, as cudaMallocHost does.
  };

  [[nodiscard]] bool overlaps_pinned(const void* memory, Index bytes) const;
  [[nodiscard]] bool is_pinned_by_caller(const void* memory, Index bytes) const;
  [[nodiscard]] std::pair<void*, Where> locate(const void* memory, Index bytes) const;

  std::shared_ptr<Gpu> gpu_;
  bool uses_tensor_cores_;
  std::vector<Stream> streams_;
  std::map<std::uintptr_t, Pinned, std::greater<>> pinned_;  ///< Ranges by start address.
};

/// Gives the steps of a call to the streams in turn, so that the host's packing, the copies and the
/// kernels of different steps overlap. Steps finish in the order in which they started.
class Pipeline {
 public:
  explicit Pipeline(Workspace& workspace) : workspace_(&workspace) {}
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  /// Abandons what drain() has not finished, so that nothing runs on after an error.
  ~Pipeline();

  /// Returns the stream for the next step, after waiting for that stream's previous step.
  [[nodiscard]] Stream& next();
  /// Marks the current step as queued. `finish` is called, and then destroyed, when it completes.
  void then(std::function<void()> finish);
  void drain();

 private:
  Workspace* workspace_;
  int turn_ = 0;
  std::array<std::function<void()>, stream_count> finishes_;
};

}  // namespace kinplace::detail::cuda

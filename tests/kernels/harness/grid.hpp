// Runs CUDA kernels on the CPU.
#pragma once

#include <array>
#include <functional>
#include <memory>

namespace kinplace::test::harness {

inline constexpr unsigned warp_lanes = 32;

struct Extent {
  unsigned x = 0;
};

struct Place {
  Extent thread{};
  Extent block{};
  Extent grid{};
};

/// Returns the thread and block indices of the calling kernel thread.
[[nodiscard]] const Place& place();

/// These barriers return when every thread of the caller's warp, or block, has called them.
void wait_for_warp();
void wait_for_block();

class Multiprocessor;

/// Each thread of a block is a fiber that runs alone from one barrier to the next, and each warp
/// runs alone from one barrier of the block to the next. The order is ascending in even blocks and
/// descending in odd ones, so a missing barrier gives wrong results on every run. Even and odd
/// blocks run on two system threads. ThreadSanitizer is told that only barriers order a block's
/// threads, so it sees races within a warp, within a block and between neighbouring blocks.
class Grid {
 public:
  /// `block_size` must be a multiple of the warp size.
  explicit Grid(int block_size);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid();

  /// Returns false if a barrier was reached by only some threads of a warp or block.
  [[nodiscard]] bool run(int blocks, const std::function<void()>& kernel);

 private:
  std::array<std::unique_ptr<Multiprocessor>, 2> multiprocessors_;
};

}  // namespace kinplace::test::harness

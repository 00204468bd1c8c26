// Runs CUDA kernels on the CPU.
#pragma once

#include <array>
#include <functional>
#include <memory>

namespace kinplace::test::harness {

struct Extent {
  unsigned x = 0;
};

struct Place {
  Extent thread{};
  Extent block{};
  Extent grid{};
};

/// Of the calling kernel thread.
[[nodiscard]] const Place& place();

/// Returns when every thread of the caller's block has called it.
void wait_for_block();

class Multiprocessor;

/// Each thread of a block is a fiber that runs alone from one barrier to the next, in ascending
/// order in even blocks and descending order in odd ones, so a missing barrier gives wrong results
/// on every run. Even and odd blocks run on two system threads. ThreadSanitizer is told that only
/// barriers order a block's threads, so it sees races within a block and between neighbouring ones.
class Grid {
 public:
  explicit Grid(int block_size);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid();

  /// Returns false if a barrier was reached by only some threads of a block.
  [[nodiscard]] bool run(int blocks, const std::function<void()>& kernel);

 private:
  std::array<std::unique_ptr<Multiprocessor>, 2> multiprocessors_;
};

}  // namespace kinplace::test::harness

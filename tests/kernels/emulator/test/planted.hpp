// Small kernels, each of which is right or has one mistake. All run on the default stream.
#pragma once

namespace kinplace::test {

inline constexpr int planted_threads = 64;

enum class Barrier { none, warp, block };

/// Each thread passes its number to the one whose number differs by `bit`, through shared memory.
void pass_on(int* received, int bit, Barrier barrier);
/// Each of the first `count` threads of a block, and no other, waits at the barrier.
void wait_in_some(int count, Barrier barrier);
/// Thread t of every block sets to[t] = from[t], for t < count.
void copy_in_blocks(int* to, const int* from, int count, int blocks);

}  // namespace kinplace::test

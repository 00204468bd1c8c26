// Decides whether two accesses to a word are ordered, or are a race. The card does one thing at a
// time: tasks in turn, a launch's blocks in turn, and between two barriers a block's warps in turn.
// A clock ticks at each such step, so the time of an earlier access tells on which side of which
// barriers it lies. That takes a few comparisons, and finds a race whatever order really ran.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>

namespace kinplace::emulator {

/// A breach of CUDA's rules. It ends the process, so that no caller can handle it and go on.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
};

inline void require(bool holds, const char* breach) {
  if (!holds) {
    throw Fault(breach);
  }
}

/// The time, the stream and the thread of an access, from the highest bits down. 0 means never.
using Stamp = std::uint64_t;

inline constexpr int most_streams = 64;
inline constexpr int thread_bits = 11;
/// The thread in a stamp that stands for several.
inline constexpr Stamp several_threads = (1 << thread_bits) - 1;

/// For each stream, the time up to which its work is known to have finished.
using Horizon = std::array<Stamp, most_streams>;

class Clock {
 public:
  void start_task(int stream, const Horizon& known) {
    stream_ = stream;
    known_ = known;
    pass_grid_barrier();
  }
  [[nodiscard]] Horizon finish_task() {
    pass_grid_barrier();
    return known_;
  }

  // Each of these begins the intervals below it too.
  void pass_grid_barrier() { known_[stream_] = grid_ = start_block(); }
  Stamp start_block() { return block_ = pass_block_barrier(); }
  Stamp pass_block_barrier() { return phase_ = start_warp(); }
  Stamp start_warp() { return warp_ = pass_warp_barrier(); }
  Stamp pass_warp_barrier() { return time_ += Stamp{most_streams} << thread_bits; }

  [[nodiscard]] Stamp stamp(int thread) const { return time_ | stream_ << thread_bits | thread; }
  [[nodiscard]] bool is_in_task(Stamp access) const { return access >= grid_; }

  /// Returns whether what `thread` does now is ordered after an earlier access.
  [[nodiscard]] bool follows(Stamp access, int thread) const {
    if (access < grid_) {
      return access <= known_[(access >> thread_bits) % most_streams];
    }
    if (access < phase_) {
      return access >= block_;
    }
    return access < time_ ? access >= warp_ : access == stamp(thread);
  }

  [[nodiscard]] const char* rival(Stamp access) const {
    if (access < block_) {
      return access < grid_ ? "another stream" : "another block";
    }
    return access < warp_ ? "another warp" : "another thread of its warp";
  }

 private:
  Stamp stream_ = 0;
  Horizon known_{};
  // The times at which the current intervals began.
  Stamp grid_ = 0;
  Stamp block_ = 0;
  Stamp phase_ = 0;
  Stamp warp_ = 0;
  Stamp time_ = 0;
};

inline Clock card_clock;

}  // namespace kinplace::emulator

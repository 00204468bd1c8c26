#pragma once

namespace kinplace::app {

/// The part of a rank's work that a GPU could take over. All its data starts in host memory.
struct Workload {
  double operations = 0;
  /// The bytes that a CPU would stream through its memory, and a GPU over the bus.
  double bytes_moved = 0;
  /// The bytes that must be on the card at one time.
  double bytes_held = 0;
};

}  // namespace kinplace::app

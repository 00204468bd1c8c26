#pragma once

#include <cstdint>

namespace kinplace::emulator {

/// What a process has asked of the emulated card.
struct Counts {
  std::int64_t launches = 0;
  std::int64_t blas_calls = 0;
  /// The bytes that crossed the bus, by copies and by kernels that use host memory in place.
  std::int64_t bytes_to_card = 0;
  std::int64_t bytes_from_card = 0;
  /// The times that the host waited for work that had not run yet.
  std::int64_t waits = 0;

  [[nodiscard]] std::int64_t bytes_over_bus() const { return bytes_to_card + bytes_from_card; }
};

}  // namespace kinplace::emulator

/// Gives the counts since the last call, or since the process started.
extern "C" void kinplace_take_emulated_counts(kinplace::emulator::Counts* taken);

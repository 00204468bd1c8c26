#pragma once

namespace kinplace::app {

enum class Bottleneck { memory, arithmetic, communication };

/// A reduction's work beside what its ranks can do. docs/running.md says what is counted.
struct Roofline {
  /// Of all ranks.
  double bytes = 0;
  double operations = 0;

  /// The rank that computed for longest, which the rest describes.
  int rank = 0;
  /// Its time over the mean of all ranks.
  double lag = 1;
  /// In bytes and operations a second, measured with all ranks loaded.
  double memory_ceiling = 0;
  double arithmetic_ceiling = 0;
  /// Its rates over those ceilings.
  double memory_share = 0;
  double arithmetic_share = 0;

  /// The part of the whole reduction's time that came after that rank had computed.
  double communication_share = 0;
  Bottleneck limit = Bottleneck::memory;
};

}  // namespace kinplace::app

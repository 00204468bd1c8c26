#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "linpack/part.hpp"

namespace kinplace::app::linpack {

/// The factored columns of one LU step. Each rank gets the diagonal block and its rows below it.
class Panel {
 public:
  explicit Panel(Part& part);

  /// Collective. Factors the panel on its process column, and starts the broadcast along the rows.
  /// An empty step starts nothing.
  void start(Step step);
  /// Progresses the broadcast, and returns whether it is still under way.
  [[nodiscard]] bool is_in_transit() { return !messages_.done(); }
  /// Waits until the panel has arrived on this rank.
  void receive();
  /// Waits until the broadcast no longer uses the panel's memory.
  void release() { messages_.wait(); }

  [[nodiscard]] Step step() const { return step_; }
  [[nodiscard]] MatrixView<double> top() { return all().block(0, 0, step_.size(), step_.size()); }
  [[nodiscard]] MatrixView<double> below() {
    return all().block(step_.size(), 0, height_ - step_.size(), step_.size());
  }
  /// Returns the global row that each of the step's rows is swapped with, in order.
  [[nodiscard]] std::span<const std::int32_t> pivots() const { return pivots_; }

 private:
  [[nodiscard]] Index size() const { return padded(height_) * step_.size(); }
  [[nodiscard]] MatrixView<double> all() {
    return strided(memory_.on_device(0, size()), height_, step_.size(), 1, padded(height_));
  }

  void load();
  void factor_alone();
  void factor_together();
  void start_broadcast();

  Part& part_;
  StagingBuffer memory_;
  Step step_;
  Index height_ = 0;
  std::vector<std::int32_t> pivots_;
  Requests messages_;
};

}  // namespace kinplace::app::linpack

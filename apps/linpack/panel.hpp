#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "linpack/part.hpp"

namespace kinplace::app::linpack {

/// The columns of one step, factored. Every rank gets the diagonal block, and below it the rows
/// that it holds itself.
class Panel {
 public:
  explicit Panel(Part& part);

  /// Collective. The grid's column that owns the step factors it, and starts sending it along the
  /// rows. The others start receiving.
  void start(Step step);
  /// Moves the messages on, and returns whether any are still under way.
  [[nodiscard]] bool is_travelling() { return !messages_.done(); }
  /// Waits until this rank has it.
  void receive();
  /// Waits until its memory is free again.
  void release() { messages_.wait(); }

  [[nodiscard]] Step step() const { return step_; }
  [[nodiscard]] MatrixView<double> top() { return all().block(0, 0, step_.size(), step_.size()); }
  [[nodiscard]] MatrixView<double> below() {
    return all().block(step_.size(), 0, height_ - step_.size(), step_.size());
  }
  /// The row of the whole matrix that each of the step's rows is exchanged with, in turn.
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

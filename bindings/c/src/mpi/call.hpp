// Operations run at every step, so ranks spend no round of messages on agreeing that their
// arguments are good. A rank with a bad one passes a field that the runtime refuses on all ranks,
// and only then do they exchange the true cause.
#pragma once

#include <exception>
#include <memory>
#include <utility>

#include <kinplace/kernels/errors.hpp>

#include "mpi/handles.hpp"

namespace kinplace::c_api {

/// The state of one collective operation on this rank, including any error in its arguments.
class Call {
 public:
  explicit Call(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}
  explicit Call(const kinplace_distribution* distribution)
      : Call(checked(distribution, "distribution").shared) {}

  /// Runs `convert`, which validates the arguments, and saves any error for run().
  template <class Convert>
  void check(const Convert& convert) noexcept {
    try {
      convert();
    } catch (...) {
      error_ = std::current_exception();
    }
  }

  /// Returns a view that the runtime refuses on all ranks.
  static MatrixView<double> refused() { return {{}, nullptr, -1, 1, 1, 1}; }

  /// Returns `view`, or refused() after a failed check.
  template <class View>
  [[nodiscard]] View first(const View& view) const {
    return error_ ? View(refused()) : view;
  }

  /// Runs one step. On a ShapeError, all ranks throw any rank's saved error instead. Collective.
  template <class Step>
  auto run(const Step& step) const {
    try {
      return step(shared_->distribution);
    } catch (const ShapeError&) {
      collectively(shared_->comm(), [&] {
        if (error_) {
          std::rethrow_exception(error_);
        }
      });
      throw;
    }
  }

 private:
  std::shared_ptr<Shared> shared_;
  std::exception_ptr error_;
};

}  // namespace kinplace::c_api

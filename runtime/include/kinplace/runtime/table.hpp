// A matrix that owns its elements, for the values, matrices and results of a roll-up:
//
//   Table table(rows, 3);
//   std::ranges::fill(table.row(0), 1.0);
#pragma once

#include <cstdlib>
#include <memory>
#include <span>

#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/matrix_view.hpp>

namespace kinplace {

/// A row-major matrix that owns its elements, which start uninitialised.
class Table {
 public:
  Table() = default;
  Table(Index rows, Index cols);

  /// Keeps the first rows, and leaves any new ones uninitialised. It invalidates all views.
  void resize(Index rows);

  /// Page-locks the elements where they lie, so that a GPU copies them without staging, until the
  /// count of rows changes. It does nothing for the CPU, or if the system refuses.
  void pin(const Device& device);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] std::span<double> elements() const {
    return {elements_.get(), static_cast<std::size_t>(rows_ * cols_)};
  }
  [[nodiscard]] std::span<double> row(Index row) const {
    return elements().subspan(row * cols_, cols_);
  }
  [[nodiscard]] MatrixView<double> view() const { return row_major(elements(), rows_, cols_); }

 private:
  struct Free {
    void operator()(double* elements) {
      pinning.reset();
      std::free(elements);
    }

    std::shared_ptr<void> pinning;
  };

  std::unique_ptr<double, Free> elements_;
  Index rows_ = 0;
  Index cols_ = 0;
};

}  // namespace kinplace

#pragma once

#include <utility>

#include "common/library.hpp"
#include "kernels/backend.hpp"
#include "kernels/lu_kernels.hpp"
#include "linpack/layout.hpp"
#include "linpack/staging_buffer.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app::linpack {

/// The P x Q process grid of one run.
struct Grid {
  /// Collective over `ranks`, which must number exactly P * Q.
  Grid(const Communicator& ranks, const Problem& problem)
      : all(ranks),
        layout(problem, ranks.rank()),
        row(Communicator::split(ranks.get(), layout.rows.own)),
        column(Communicator::split(ranks.get(), layout.cols.own)) {}

  const Communicator& all;
  Layout layout;
  /// The communicators of this rank's process row and column, each ordered by grid position.
  Communicator row;
  Communicator column;
};

/// A rank's part of the system. It is row-major, so that pivoting moves contiguous memory.
struct Part {
  Part(const Grid& ranks, Device own)
      : grid(ranks),
        layout(ranks.layout),
        device(std::move(own)),
        kernels(device.backend().lu()),
        elements(device, layout.matrix_size()),
        corner(device, layout.corner_size()) {}

  [[nodiscard]] MatrixView<double> matrix() {
    return strided(elements.view(), layout.height(), layout.width(), padded(layout.width()), 1);
  }

  /// Returns the step's diagonal block. Call it only on the rank that owns the block.
  [[nodiscard]] MatrixView<double> diagonal_block(Step step) {
    return matrix().block(layout.rows.before(step.first), layout.cols.before(step.first),
                          step.size(), step.size());
  }

  [[nodiscard]] MatrixView<double> corner_of(Step step) {
    return row_major(corner.on_device(0, step.size() * step.size()), step.size(), step.size());
  }

  /// Copies the step's diagonal block to the host side of `corner`.
  void fetch_corner(Step step) {
    kernels.copy_rows({diagonal_block(step)}, {corner_of(step)});
    corner.to_host(0, step.size() * step.size());
  }

  const Grid& grid;
  Layout layout;
  Device device;
  LuKernels& kernels;
  Buffer<double> elements;
  /// A buffer for one diagonal block.
  StagingBuffer corner;
  /// The first device error. It is raised later on all ranks, so that one failure hangs no other.
  DeferredError error;
};

}  // namespace kinplace::app::linpack

// The LINPACK benchmark: a random dense system, solved by LU factorisation with partial pivoting.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <mpi.h>

#include <kinplace/kernels/device.hpp>
#include <kinplace/kernels/matrix_view.hpp>

#include "common/mpi/workload.hpp"

namespace kinplace::app {

/// A system of `n` equations, distributed block-cyclically over a grid of `p` x `q` ranks.
struct LinpackSizes {
  Index n = 0;
  Index block = 0;
  int p = 0;
  int q = 0;
};

struct LinpackOptions {
  /// An HPL.dat, which lists the runs and may name a file for their results.
  std::optional<std::filesystem::path> hpl_file{};
  /// The single run to make if there is no file. A block size or grid of 0 gets a default.
  LinpackSizes sizes{};
  /// A callback for rank 0 with HPL's result lines, and whether HPL.dat sends them to stderr.
  std::function<void(std::string_view lines, bool is_for_stderr)> on_lines{};
  /// A callback for rank 0 with each warning about the file.
  std::function<void(const std::string&)> on_warning{};
  /// A callback for each rank of the grid as a run starts to "generate", "factor", "solve" and
  /// "check". All ranks get "" once the run has ended.
  std::function<void(std::string_view)> on_step{};
};

struct LinpackRun {
  LinpackSizes sizes{};
  /// The slowest rank's time to factor and solve.
  double seconds = 0;
  double gflops = 0;
  /// HPL's scaled residual, and whether it is below the threshold: 16, or the file's.
  double residual = 0;
  bool passed = false;
};

/// A collective callback that returns the device on which a rank does its part of all runs.
using DeviceFor = std::function<Device(const Workload&)>;

/// Collective. Runs what rank 0's options list, and returns all results on every rank. Ranks
/// outside a grid sleep. Before any work, it throws InputError for a damaged file, or for a run
/// that needs more ranks or memory than there are. It also throws DeviceError and OutputError.
[[nodiscard]] std::vector<LinpackRun> run_linpack(MPI_Comm comm, const DeviceFor& device_for,
                                                  const LinpackOptions& options);

}  // namespace kinplace::app

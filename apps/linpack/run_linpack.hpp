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

namespace kinplace::app {

/// A system of `n` equations, in square blocks that are dealt to a grid of `p` x `q` ranks.
struct LinpackSizes {
  Index n = 0;
  Index block = 0;
  int p = 0;
  int q = 0;
};

struct LinpackOptions {
  /// An HPL.dat, which lists the runs and may name a file for their lines.
  std::optional<std::filesystem::path> hpl_file{};
  /// Without a file, the one run. A block or a grid of 0 is chosen for you.
  LinpackSizes sizes{};
  /// Called on rank 0 with HPL's lines as they arise, and whether the file wants them on standard
  /// error.
  std::function<void(std::string_view lines, bool is_for_stderr)> on_lines{};
  /// Called on rank 0 with each warning about the file.
  std::function<void(const std::string&)> on_warning{};
  /// Called on each rank of the grid as a run starts to "generate", "factor", "solve" and "check",
  /// and on all ranks with "" once it has ended.
  std::function<void(std::string_view)> on_step{};
};

struct LinpackRun {
  LinpackSizes sizes{};
  /// Of factoring and solving, on the slowest rank.
  double seconds = 0;
  double gflops = 0;
  /// HPL's scaled residual, and whether it is below the threshold: 16, or the file's.
  double residual = 0;
  bool passed = false;
};

/// Collective. Rank 0's file or sizes count, and every rank gets all results. Ranks beyond a grid
/// sleep. Before any work, it throws InputError for a damaged file, or for a run that needs more
/// ranks or memory than there are. It also throws DeviceError and OutputError.
[[nodiscard]] std::vector<LinpackRun> run_linpack(MPI_Comm comm, const Device& device,
                                                  const LinpackOptions& options);

}  // namespace kinplace::app

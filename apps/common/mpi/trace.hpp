#pragma once

#include <filesystem>
#include <span>
#include <string>

#include <mpi.h>

namespace kinplace::app {

/// Something that a rank did.
struct TraceSpan {
  int rank = 0;
  /// The row of that rank's timeline. The spans of one row nest or do not overlap.
  std::string row{};
  std::string name{};
  /// Seconds since a moment that all ranks agree on.
  double start = 0;
  double seconds = 0;
  std::string note{};
};

/// Collective. Rank 0 writes the spans of all ranks, whole or not at all, in the Trace Event JSON
/// that Perfetto opens. Any rank may bring spans of any other. Throws InputError or OutputError.
void write_trace(MPI_Comm comm, const std::filesystem::path& path,
                 std::span<const TraceSpan> spans);

}  // namespace kinplace::app

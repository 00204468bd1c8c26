#pragma once

#include <filesystem>
#include <span>
#include <string>

#include <mpi.h>

namespace kinplace::app {

/// One interval of work on a rank's timeline.
struct TraceSpan {
  int rank = 0;
  /// The timeline row that shows the span. The spans of one row nest or do not overlap.
  std::string row{};
  std::string name{};
  /// The start, in seconds since a moment that is common to all ranks.
  double start = 0;
  double seconds = 0;
  std::string note{};
};

/// Collective. Rank 0 atomically writes all ranks' spans as Trace Event JSON, which Perfetto opens.
/// A rank may pass spans of other ranks. Throws InputError or OutputError.
void write_trace(MPI_Comm comm, const std::filesystem::path& path,
                 std::span<const TraceSpan> spans);

}  // namespace kinplace::app

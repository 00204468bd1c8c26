#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/flags.hpp"
#include "common/library.hpp"
#include "common/mpi/mpi_program.hpp"
#include "common/mpi/trace.hpp"
#include "common/phases.hpp"
#include "common/summary.hpp"
#include "runtime/requests.hpp"

namespace kinplace::app {

void add_trace_flag(Subcommand& command, std::optional<std::filesystem::path>& trace);

/// Throws InputError if `trace` is given but is unwritable or is among the call's `others` files.
void require_usable_trace(const std::optional<std::filesystem::path>& trace, const Files& others,
                          bool json);

struct RankUse {
  /// The fraction of the time in which the rank was not waiting.
  double busy = 0;
  std::int64_t peak_memory = 0;
};

/// Records a rank's phases for --trace and for the summary. All ranks construct theirs just after a
/// collective call, which aligns their clocks.
class Timeline {
 public:
  /// Records one phase, from its construction to its destruction.
  class Phase {
   public:
    /// A `quiet` phase leaves the status line to its caller.
    Phase(Timeline& timeline, std::string name, bool quiet = false);
    Phase(const Phase&) = delete;
    Phase& operator=(const Phase&) = delete;
    ~Phase();

   private:
    Timeline& timeline_;
    std::size_t span_;
    double waited_before_ = seconds_waited();
    Phases::Running running_;
  };

  explicit Timeline(const Rank& rank) : rank_(rank), phases_(rank.console_on_root()) {}

  /// Returns work(), and records it as the phase `name`.
  template <class Work>
  decltype(auto) run(std::string name, Work&& work) {
    const Phase phase(*this, std::move(name));
    return std::forward<Work>(work)();
  }

  [[nodiscard]] double now() const { return MPI_Wtime() - start_; }
  [[nodiscard]] const Phases& phases() const { return phases_; }

  /// Collective. Gathers each rank's figures on rank 0, and writes any trace. If child processes
  /// did the work, rank 0 passes their `spans`, and their `uses` for each rank.
  void finish(const std::optional<std::filesystem::path>& trace, std::vector<TraceSpan> spans = {},
              const std::vector<RankUse>& uses = {});

  /// Adds a line per rank and the keys `busy` and `peak_memory`. Call it on rank 0, after finish().
  void add_ranks_to(Summary& summary) const;

 private:
  const Rank& rank_;
  double start_ = MPI_Wtime();
  Phases phases_;
  std::vector<TraceSpan> spans_;
  /// The seconds spent waiting for other ranks in each span.
  std::vector<double> waits_;
  std::vector<RankUse> uses_;
};

}  // namespace kinplace::app

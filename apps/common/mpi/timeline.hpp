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

/// --trace.
void add_trace_flag(Subcommand& command, std::optional<std::filesystem::path>& trace);

/// Throws InputError, before any long work, unless any `trace` can be written beside the call's
/// `others`, which are its inputs and outputs.
void require_usable_trace(const std::optional<std::filesystem::path>& trace, const Files& others,
                          bool json);

/// What a rank has done.
struct RankUse {
  /// The share of the time in which it did not wait.
  double busy = 0;
  std::int64_t peak_memory = 0;
};

/// A rank's part of --trace and of the summary's lines on ranks. All ranks make theirs just after
/// a collective call, which sets their clocks alike.
class Timeline {
 public:
  /// A phase, for as long as it lives.
  class Phase {
   public:
    /// As Phases::Running.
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

  explicit Timeline(const Rank& rank) : rank_(rank), phases_(rank.voice()) {}

  /// Returns work(), which is the phase `name`.
  template <class Work>
  decltype(auto) run(std::string name, Work&& work) {
    const Phase phase(*this, std::move(name));
    return std::forward<Work>(work)();
  }

  [[nodiscard]] double now() const { return MPI_Wtime() - start_; }
  [[nodiscard]] const Phases& phases() const { return phases_; }

  /// Collective. Brings each rank's figures to rank 0, and writes any trace. Where other processes
  /// did the work, rank 0 passes their `spans`, and their `uses` by rank.
  void finish(const std::optional<std::filesystem::path>& trace, std::vector<TraceSpan> spans = {},
              const std::vector<RankUse>& uses = {});

  /// On rank 0, after finish(): a line for each rank, and the keys `busy` and `peak_memory`.
  void add_ranks_to(Summary& summary) const;

 private:
  const Rank& rank_;
  double start_ = MPI_Wtime();
  Phases phases_;
  std::vector<TraceSpan> spans_;
  /// By span.
  std::vector<double> waits_;
  std::vector<RankUse> uses_;
};

}  // namespace kinplace::app

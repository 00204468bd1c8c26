#include "common/mpi/timeline.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/format.h>

#include "common/outputs.hpp"

namespace kinplace::app {
namespace {

/// Returns the peak resident bytes. getrusage would include the memory of the parent process.
std::int64_t own_peak_memory() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  std::int64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

double mebibytes(std::int64_t bytes) {
  return static_cast<double>(bytes) / (1 << 20);
}

}  // namespace

void add_trace_flag(Subcommand& command, std::optional<std::filesystem::path>& trace) {
  command.add_path("--trace", trace, "Write each rank's timeline as JSON, for Perfetto");
}

void require_usable_trace(const std::optional<std::filesystem::path>& trace, const Files& others,
                          bool json) {
  if (!trace) {
    return;
  }
  require_usable_output(*trace, others, json);
  require_format(*trace, ".json");
}

Timeline::Phase::Phase(Timeline& timeline, std::string name, bool quiet)
    : timeline_(timeline), span_(timeline.spans_.size()), running_(timeline.phases_, name, quiet) {
  timeline.waits_.push_back(0);
  timeline.spans_.push_back({.rank = timeline.rank_.number,
                             .row = "phases",
                             .name = std::move(name),
                             .start = timeline.now()});
}

Timeline::Phase::~Phase() {
  TraceSpan& span = timeline_.spans_[span_];
  span.seconds = timeline_.now() - span.start;
  timeline_.waits_[span_] = seconds_waited() - waited_before_;
}

void Timeline::finish(const std::optional<std::filesystem::path>& trace,
                      std::vector<TraceSpan> spans, const std::vector<RankUse>& uses) {
  double worked = 0;
  for (std::size_t at = 0; at < spans_.size(); ++at) {
    worked += std::max(spans_[at].seconds - waits_[at], 0.0);
    spans_[at].note = fmt::format("waited {:.6f} s for other ranks", waits_[at]);
  }
  const RankUse own{worked / now(), own_peak_memory()};
  uses_.resize(rank_.is_root() ? rank_.count : 0);
  MPI_Gather(&own, sizeof own, MPI_BYTE, uses_.data(), sizeof own, MPI_BYTE, 0, MPI_COMM_WORLD);
  for (std::size_t at = 0; at < uses.size(); ++at) {
    uses_[at] = {uses[at].busy, std::max(uses[at].peak_memory, uses_[at].peak_memory)};
  }
  // Rank 0's arguments decide whether there is a trace, as they do for every other file.
  int is_traced = trace ? 1 : 0;
  MPI_Bcast(&is_traced, 1, MPI_INT, 0, MPI_COMM_WORLD);
  if (is_traced != 0) {
    spans.insert(spans.begin(), spans_.begin(), spans_.end());
    write_trace(MPI_COMM_WORLD, trace.value_or(""), spans);
  }
}

void Timeline::add_ranks_to(Summary& summary) const {
  std::vector<double> shares;
  std::vector<std::int64_t> peaks;
  for (const RankUse& use : uses_) {
    shares.push_back(use.busy);
    peaks.push_back(use.peak_memory);
  }
  summary.add_numbers("busy", shares);
  summary.add_counts("peak_memory", peaks);

  // With many ranks, only the extremes are listed.
  constexpr std::ptrdiff_t most_lines = 16;
  const auto [idlest, busiest] = std::ranges::minmax_element(shares);
  const auto fullest = std::ranges::max_element(peaks);
  for (std::ptrdiff_t at = 0; at < std::ssize(uses_); ++at) {
    const bool is_many = std::ssize(uses_) > most_lines;
    const char* mark = at == idlest - shares.begin()    ? " (the least busy)"
                       : at == busiest - shares.begin() ? " (the busiest)"
                       : at == fullest - peaks.begin()  ? " (the most memory)"
                                                        : nullptr;
    if (!is_many || mark != nullptr) {
      summary.add_line(fmt::format("rank {}", at),
                       fmt::format("{:.0f}% busy, peak memory {:.1f} MiB{}", 100 * shares[at],
                                   mebibytes(peaks[at]), is_many ? mark : ""));
    }
  }
}

}  // namespace kinplace::app

#include "jobs/wall_time.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <memory>

#include <fmt/format.h>

#include "partition/text/fields.hpp"

namespace kinplace::app {
namespace {

std::optional<std::int64_t> whole_variable(const char* name) {
  const char* text = std::getenv(name);
  return parse_whole_number(text != nullptr ? text : "");
}

/// Returns the Unix time at which Slurm ends this job. Before Slurm 23.02 only squeue tells.
std::optional<std::int64_t> slurm_end_time() {
  const std::optional<std::int64_t> job = whole_variable("SLURM_JOB_ID");
  // A run within a job of another run keeps the job's id, but not the allocation.
  if (const auto end = whole_variable("SLURM_JOB_END_TIME");
      end || !job || std::getenv("SLURM_JOBID") == nullptr) {
    return end;
  }
  const std::string query = fmt::format(
      "SLURM_TIME_FORMAT=%s timeout -s KILL 10 squeue -h -j {} -o '%A %e' 2>/dev/null", *job);
  // NOLINTNEXTLINE(bugprone-command-processor): the line holds no text from outside.
  const std::unique_ptr<FILE, int (*)(FILE*)> answer(::popen(query.c_str(), "re"), ::pclose);
  for (std::array<char, 64> line{}; answer && std::fgets(line.data(), line.size(), answer.get());) {
    // The id of an array's last task also stands for all the others.
    if (std::string_view rest = line.data(); parse_whole_number(take_word(rest)) == job) {
      return parse_whole_number(take_word(rest));
    }
  }
  return std::nullopt;
}

double end_of_run(std::optional<double> limit, const Stopwatch& clock) {
  if (limit) {
    return *limit > 0 ? *limit : HUGE_VAL;
  }
  const std::int64_t end = slurm_end_time().value_or(0);
  return end > 0 ? clock.seconds() + static_cast<double>(end - std::time(nullptr)) : HUGE_VAL;
}

}  // namespace

WallTime::WallTime(std::optional<double> limit, Stopwatch clock, bool are_weights_seconds)
    : clock_(clock),
      end_(end_of_run(limit, clock)),
      ends_jobs_(limit > 0),
      are_weights_seconds_(are_weights_seconds) {}

void WallTime::learn(const Work& work, double seconds) {
  if (work.weight > 0) {
    Sample& sample = by_stage_[work.stage];
    sample = {sample.jobs + 1, sample.weight + work.weight, sample.seconds + seconds};
  }
}

bool WallTime::allows(const Work& work) const {
  const auto sample = by_stage_.find(work.stage);
  const bool is_known = sample != by_stage_.end() && sample->second.jobs >= (work.stage ? 3 : 1);
  const double per_weight = are_weights_seconds_ ? 1
                            : is_known           ? sample->second.seconds / sample->second.weight
                                                 : 0;
  return std::isinf(end_) || clock_.seconds() + work.weight * per_weight < end_;
}

std::optional<double> WallTime::until_cutoff() const {
  constexpr double moment = 1e-3;
  return ends_jobs_ ? std::optional(std::max(end_ - clock_.seconds(), moment)) : std::nullopt;
}

}  // namespace kinplace::app

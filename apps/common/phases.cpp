#include "common/phases.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <stop_token>

#include <fmt/format.h>

namespace kinplace::app {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void show_progress(const std::stop_token& stop, Console& console, const std::string& name,
                   Clock::time_point start, Clock::time_point run_start) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any wake;
  // A run that ends at once shows nothing. After that, each phase shows from its start.
  for (auto next = std::max(start, run_start + std::chrono::milliseconds(500));
       !wake.wait_until(lock, stop, next, [&] { return stop.stop_requested(); });
       next = Clock::now() + std::chrono::milliseconds(500)) {
    console.show_status(fmt::format("{}: {:.0f} s", name, seconds_since(start)));
  }
  console.show_status("");
}

}  // namespace

void Phases::add(const std::string& name, double seconds) {
  const auto phase = std::ranges::find(times_, name, &PhaseTime::name);
  if (phase == times_.end()) {
    times_.push_back({name, seconds});
  } else {
    phase->seconds += seconds;
  }
}

Phases::Running::Running(Phases& phases, std::string name, bool quiet)
    : phases_(phases), name_(std::move(name)) {
  phases_.add(name_, 0);  // so that the destructor allocates nothing
  if (!quiet && phases_.console_ != nullptr && phases_.console_->is_terminal()) {
    progress_ = std::jthread([this](const std::stop_token& stop) {
      show_progress(stop, *phases_.console_, name_, start_, phases_.start_);
    });
  }
}

Phases::Running::~Running() {
  phases_.add(name_, seconds_since(start_));
}

}  // namespace kinplace::app

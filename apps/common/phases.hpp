#pragma once

#include <chrono>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "common/console.hpp"

namespace kinplace::app {

struct PhaseTime {
  std::string name;
  double seconds = 0;
};

/// Times the phases of a run. On a terminal, a long run shows its phase and that phase's time.
class Phases {
 public:
  /// Times one phase, from its construction to its destruction.
  class Running {
   public:
    /// A phase that is `quiet` leaves the status line to its caller.
    Running(Phases& phases, std::string name, bool quiet = false);
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running();

   private:
    Phases& phases_;
    std::string name_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::jthread progress_;
  };

  /// `console` is null on a rank that prints nothing.
  explicit Phases(Console* console) : console_(console) {}

  /// Returns work(), and adds its time to the phase `name`, which is also the JSON key.
  template <class Work>
  decltype(auto) run(std::string name, Work&& work) {
    const Running running(*this, std::move(name));
    return std::forward<Work>(work)();
  }

  /// Returns each phase's total time, in the order in which the phases first ran.
  [[nodiscard]] const std::vector<PhaseTime>& times() const { return times_; }

 private:
  void add(const std::string& name, double seconds);

  Console* console_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<PhaseTime> times_;
};

}  // namespace kinplace::app

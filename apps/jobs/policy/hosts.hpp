// The hosts as the scheduler sees them, and the bookkeeping of what runs on each.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include <kinplace/partition/machine.hpp>

#include "common/library.hpp"
#include "partition/job_request.hpp"

namespace kinplace::app {

struct Cluster {
  struct Host {
    Resources size{};
    /// The cores of a job that names no count. With a job on each slot they must fit, unless 1.
    int share = 1;
  };
  struct Node {
    int host = 0;
    double speed = 1;
  };

  std::vector<Host> hosts{};
  std::vector<Node> nodes{};
  /// The most jobs that each node runs at once.
  int slots = 1;
};

/// What is counted on a host. If it has more slots than cores, each core is divided into equal
/// parts, and a job that names no count of cores takes one part.
struct Amounts {
  std::int64_t core_parts = 0;
  std::int64_t memory = 0;
  int gpus = 0;
  int slots = 0;

  [[nodiscard]] bool fits_in(const Amounts& room) const {
    return core_parts <= room.core_parts && memory <= room.memory && gpus <= room.gpus &&
           slots <= room.slots;
  }
  void add(const Amounts& other, int sign = 1) {
    core_parts += sign * other.core_parts;
    memory += sign * other.memory;
    gpus += sign * other.gpus;
    slots += sign * other.slots;
  }
};

/// The cores and GPUs of a running job, by their positions among its host's.
struct Grant {
  std::vector<int> cores{};
  std::vector<int> gpus{};
  /// Whether the job has only a part of a core, and shares `cores` with others of its kind.
  bool is_shared = false;
};

/// Counts what is free on one host, and keeps room for the jobs that wait for it.
class HostState {
 public:
  HostState(const Cluster::Host& host, int slots);

  [[nodiscard]] const Resources& size() const { return host_.size; }
  /// Returns the largest fraction of any resource that `demand` takes.
  [[nodiscard]] double dominant_share(const Resources& demand) const;

  [[nodiscard]] bool has_room(const Resources& demand) const {
    return amounts_of(demand).fits_in(free_);
  }
  /// Tells whether a job fits now and, if it runs until `end`, delays no reservation.
  [[nodiscard]] bool admits(const Resources& demand, double end) const;
  /// Starts a job. The search for free cores begins at the share of the host's slot `slot`.
  [[nodiscard]] Grant take(const Resources& demand, double end, int slot);
  void give_back(const Resources& demand, double end, const Grant& grant);

  /// The time at which a waiting job is expected to fit, and what it will leave free then.
  struct Reservation {
    double time = 0;
    Amounts spare{};
  };
  [[nodiscard]] Reservation earliest_room(const Resources& demand, double now) const;

  std::vector<Reservation> reservations;

 private:
  [[nodiscard]] Amounts amounts_of(const Resources& demand) const;

  Cluster::Host host_;
  int parts_per_core_;
  Amounts total_;
  Amounts free_;
  std::vector<bool> is_core_taken_;
  std::vector<bool> is_gpu_taken_;
  /// What the running jobs hold, by the time at which they are expected to end.
  std::map<double, Amounts> by_end_;
};

}  // namespace kinplace::app

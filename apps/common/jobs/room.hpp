// Tells the planner where jobs fit. An entity's memory adds up on its node, but a job holds its
// resources only while it runs, so it merely needs a host that is large enough. Each set of such
// hosts becomes a tag that the job needs.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <kinplace/partition/plan.hpp>

#include "common/library.hpp"
#include "partition/job_request.hpp"

namespace kinplace::app {

/// Returns what each job holds: the larger of its request, if there are any, and its constraints.
[[nodiscard]] std::vector<Resources> demands_of(const Hierarchy& hierarchy,
                                                std::span<const JobRequest> requests);

/// Returns the node's GPUs. One that has only the tag "gpu" counts as having one.
[[nodiscard]] int gpus_of(const Machine& machine, NodeId node);

/// Returns for each node what the machine says that its host has. What it omits has no limit.
[[nodiscard]] std::vector<Resources> stated_rooms(const Machine& machine);

/// Throws ConflictError unless `demand` fits in one of `rooms`.
void require_room(std::string_view job, const Resources& demand, std::span<const Resources> rooms);

struct PlannerInput {
  Machine machine;
  Hierarchy hierarchy;
};

/// Returns the jobs without their memory, and with tags that keep them on hosts where they fit.
/// `rooms` has the size of each node's host. Unless it `binds_all`, only jobs that a constraint
/// keeps from moving get a tag. Throws ConflictError for a job that fits nowhere.
[[nodiscard]] PlannerInput with_room(const PlannerInput& input, std::span<const Resources> demands,
                                     std::span<const Resources> rooms, bool binds_all);

}  // namespace kinplace::app

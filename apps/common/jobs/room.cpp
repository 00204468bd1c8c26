#include "common/jobs/room.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <string>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kinplace/partition/errors.hpp>

#include "common/summary.hpp"
#include "partition/constraint_data.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

constexpr int unlimited_count = std::numeric_limits<int>::max();
constexpr std::int64_t unlimited_bytes = std::int64_t{1} << 62;

/// Lists those of `amounts` that the job `asked` for, as in "2 cores and 8 GiB".
std::string describe_resources(const Resources& amounts, const Resources& asked) {
  std::vector<std::string> parts;
  if (asked.cpus > 0 && amounts.cpus < unlimited_count) {
    parts.push_back(counted(amounts.cpus, "core", "cores"));
  }
  if (asked.memory > 0 && amounts.memory < unlimited_bytes) {
    parts.push_back(in_bytes(amounts.memory) + " of memory");
  }
  if (asked.gpus > 0 && amounts.gpus < unlimited_count) {
    parts.push_back(counted(amounts.gpus, "GPU", "GPUs"));
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

std::vector<Resources> distinct_rooms(std::span<const Resources> rooms) {
  const std::set<Resources> distinct(rooms.begin(), rooms.end());
  return {distinct.begin(), distinct.end()};
}

/// A tag for the nodes whose hosts have room for `demand`.
struct RoomTag {
  std::string name;
  Resources demand;
};
/// The tags, by the kinds of host that have them.
using RoomTags = std::map<std::vector<bool>, RoomTag>;

/// Gives the nodes their tags. A host's GPUs serve all its nodes, so these get "gpu" too.
Machine tagged_machine(const Machine& machine, std::span<const Resources> rooms,
                       const RoomTags& tags) {
  std::vector<Node> nodes;
  for (NodeId number = 0; number < machine.node_count(); ++number) {
    Node& node = nodes.emplace_back(machine.node(number));
    const Resources& room = rooms[number];
    if (room.gpus > 0 && room.gpus < unlimited_count && !machine.offers(number, "gpu")) {
      node.tags.emplace_back("gpu");
    }
    for (const auto& [kinds, tag] : tags) {
      node.tags.insert(node.tags.end(), tag.demand.fits_in(room) ? 1 : 0, tag.name);
    }
  }
  return Machine(std::move(nodes));
}

}  // namespace

std::vector<Resources> demands_of(const Hierarchy& hierarchy,
                                  std::span<const JobRequest> requests) {
  std::vector<Resources> demands(hierarchy.entity_count());
  std::ranges::transform(requests, demands.begin(), &JobRequest::resources);
  for (const auto& [job, own] : list_constraints(hierarchy)) {
    demands[job] = demands[job].at_least(
        {.memory = own.memory, .gpus = std::ranges::count(own.needs, "gpu") > 0 ? 1 : 0});
  }
  return demands;
}

int gpus_of(const Machine& machine, NodeId node) {
  return std::clamp(machine.node(node).gpus, machine.offers(node, "gpu") ? 1 : 0,
                    max_requested_count);
}

std::vector<Resources> stated_rooms(const Machine& machine) {
  std::map<std::string, Resources> by_host;
  bool has_gpus = false;
  for (NodeId node = 0; node < machine.node_count(); ++node) {
    Resources& room = by_host[machine.host(node)];
    room.memory += std::min(machine.node(node).memory.value_or(unlimited_bytes),
                            unlimited_bytes - room.memory);
    room.gpus = std::min(room.gpus + gpus_of(machine, node), max_requested_count);
    has_gpus = has_gpus || room.gpus > 0;
  }
  std::vector<Resources> rooms;
  for (NodeId node = 0; node < machine.node_count(); ++node) {
    const Resources& room = by_host[machine.host(node)];
    rooms.push_back({unlimited_count, room.memory, has_gpus ? room.gpus : unlimited_count});
  }
  return rooms;
}

void require_room(std::string_view job, const Resources& demand, std::span<const Resources> rooms) {
  Resources most;
  for (const Resources& room : rooms) {
    if (demand.fits_in(room)) {
      return;
    }
    most = most.at_least(room);
  }
  const std::string cause = demand.gpus > 0 && most.gpus == 0 ? "no node offers 'gpu'"
                            : demand.fits_in(most)
                                ? "no one host has all of that"
                                : "no host has more than " + describe_resources(most, demand);
  throw ConflictError(fmt::format("the job {} needs {}, but {}; ask for less, or run on a larger "
                                  "host with enough ranks",
                                  in_quotes(job), describe_resources(demand, demand), cause),
                      true);
}

PlannerInput with_room(const PlannerInput& input, std::span<const Resources> demands,
                       std::span<const Resources> rooms, bool binds_all) {
  const Hierarchy& hierarchy = input.hierarchy;
  if (std::ranges::count(demands, Resources{}) == std::ssize(demands)) {
    return input;
  }
  std::vector<bool> is_bound(demands.size(), binds_all);
  for (const auto& [job, own] : list_constraints(hierarchy)) {
    is_bound[job] = binds_all || !own.pin.empty() || !own.together.empty() || !own.apart.empty() ||
                    !own.needs.empty();
  }
  const std::vector<Resources> kinds = distinct_rooms(rooms);
  RoomTags tags;
  std::vector<EntityConstraints> needs;
  std::vector<bool> fits(kinds.size());
  for (EntityIndex job = 0; job < hierarchy.entity_count(); ++job) {
    const Resources& demand = demands[job];
    require_room(hierarchy.name(job), demand, kinds);
    std::transform(kinds.begin(), kinds.end(), fits.begin(),
                   [&](const Resources& room) { return demand.fits_in(room); });
    if (is_bound[job] && std::ranges::count(fits, false) > 0) {
      const RoomTag tag{"room for " + describe_resources(demand, demand), demand};
      needs.push_back({job, {.needs = {tags.try_emplace(fits, tag).first->second.name}}});
    }
  }
  ConstraintData lasting = hierarchy.constraint_data();
  lasting.memory.clear();
  return {tagged_machine(input.machine, rooms, tags),
          add_constraints(Hierarchy(hierarchy, std::move(lasting)), needs)};
}

}  // namespace kinplace::app

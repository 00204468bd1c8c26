#include <algorithm>
#include <functional>
#include <tuple>

#include <fmt/format.h>

#include "mpi/all_to_all.hpp"
#include "partition/plan_checks.hpp"
#include "partition/text/messages.hpp"
#include "planning/samples.hpp"
#include "planning/scoring.hpp"

namespace kinplace::detail {
namespace {

/// Collective. Returns the text of the lowest rank that has one.
std::string first_text(const Communicator& comm, std::string text) {
  const auto rank =
      static_cast<int>(comm.combine(Index{text.empty() ? comm.size() : comm.rank()}, MPI_MIN));
  if (rank < comm.size()) {
    comm.broadcast_vector(text, rank);
  }
  return text;
}

/// Collective.
std::string find_lack_of_memory(const BlockData& blocks, const Machine& machine, const Plan& plan) {
  const std::vector<std::int64_t>& needs = blocks.block.constraint_data().memory;
  auto used = blocks.comm.together([&] { return std::vector<Weight>(machine.node_count()); });
  for (std::size_t entity = 0; entity < needs.size(); ++entity) {
    used[plan.node_of[entity]] += needs[entity];
  }
  combine_all(blocks.comm, used);
  return blocks.comm.together([&] {
    const std::vector<Weight> memory = limits_of({}, machine, {}).memory;
    const auto node = std::ranges::mismatch(used, memory, std::less_equal{}).in1 - used.begin();
    return node == machine.node_count()
               ? std::string()
               : fmt::format("node {} has {} of memory, but its entities need {}",
                             in_quotes(machine.node(static_cast<NodeId>(node)).name),
                             in_bytes(memory[node]), in_bytes(used[node]));
  });
}

/// A member of a `together` or `apart` group. Its place is its node or its host.
struct GroupMember {
  std::uint64_t group;  ///< A hash of the label, which is odd for `apart`.
  std::int64_t place;
  EntityId entity;

  friend auto operator<=>(const GroupMember&, const GroupMember&) = default;
};

/// Collective. Returns two entities that break a group's rule, as one rank finds them, or nothing.
std::vector<EntityId> find_broken_pair(const BlockData& blocks, const Machine& machine,
                                       const Plan& plan) {
  const Communicator& comm = blocks.comm;
  const ConstraintData& constraints = blocks.block.constraint_data();
  std::vector<GroupMember> members;
  comm.together([&] {
    const std::vector<std::int32_t> hosts = limits_of({}, machine, {}).hosts;
    for (const bool is_apart : {false, true}) {
      const Marks& marks = is_apart ? constraints.apart : constraints.together;
      for (const auto [label, entity] : marks.all()) {
        const NodeId node = plan.node_of[entity];
        members.push_back({std::hash<std::string>{}(marks.label(label)) << 1 | int{is_apart},
                           is_apart && !hosts.empty() ? hosts[node] : node,
                           blocks.first() + entity});
      }
    }
  });
  members = send_each(comm, members, [&](const GroupMember& member) {
    return static_cast<int>(member.group / 2 % comm.size());
  });
  std::ranges::sort(members);
  const auto found = std::ranges::adjacent_find(members, [](const auto& a, const auto& b) {
    return a.group == b.group && (a.place == b.place) == (a.group % 2 == 1);
  });
  const Index finder =
      comm.combine(Index{found == members.end() ? comm.size() : comm.rank()}, MPI_MIN);
  std::vector<EntityId> pair(finder < comm.size() ? 2 : 0);
  if (finder == comm.rank()) {
    std::tie(pair[0], pair[1]) = std::minmax(found[0].entity, found[1].entity);
  }
  combine_all(comm, pair);
  return pair;
}

/// Collective.
std::string find_broken_group(const BlockData& blocks, const Machine& machine, const Plan& plan) {
  const Communicator& comm = blocks.comm;
  std::vector<EntityIndex> own;
  std::vector<NodeId> nodes;
  for (const EntityId entity : find_broken_pair(blocks, machine, plan)) {
    if (blocks.owner(entity) == comm.rank()) {
      nodes.push_back(plan.node_of[own.emplace_back(entity - blocks.first())]);
    }
  }
  const Hierarchy pair = gather_sample(blocks, own);
  const Plan of_pair{gather_on_all(comm, nodes)};
  return comm.together([&] { return find_broken_constraint(pair, machine, of_pair); });
}

}  // namespace

std::string find_broken_constraint(const BlockData& blocks, const Machine& machine,
                                   const Plan& plan) {
  const Communicator& comm = blocks.comm;
  if (comm.combine(Index{!blocks.block.constraint_data().empty()}, MPI_MAX) == 0) {
    return {};
  }
  std::string broken = find_lack_of_memory(blocks, machine, plan);
  if (broken.empty()) {
    broken = first_text(
        comm, comm.together([&] { return find_broken_constraint(blocks.block, machine, plan); }));
  }
  return broken.empty() ? find_broken_group(blocks, machine, plan) : broken;
}

}  // namespace kinplace::detail

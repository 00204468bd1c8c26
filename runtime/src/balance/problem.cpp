#include "balance/problem.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/partition/errors.hpp>

#include "distribution/linking.hpp"
#include "mpi/all_to_all.hpp"
#include "partition/parts/parcel.hpp"

namespace kinplace::detail {
namespace {

/// Collective. Returns the plan's machine, or else a host for each rank, with this call's speeds
/// and caps.
Machine machine_of(const DistributionData& data, const Costs& costs,
                   const RebalanceOptions& options) {
  const Communicator& comm = data.comm;
  auto caps = comm.together([&] { return std::vector<std::int64_t>(comm.size(), -1); });
  caps[comm.rank()] = options.memory_cap.value_or(-1);
  combine_all(comm, caps, MPI_MAX);
  return comm.together([&] {
    const std::optional<Machine>& kept = data.context->constraints.machine;
    std::vector<Node> nodes;
    for (int rank = 0; rank < comm.size(); ++rank) {
      Node& node = nodes.emplace_back(kept ? kept->node(rank) : Node{std::to_string(rank)});
      node.speed = costs.speeds()[rank];
      if (caps[rank] >= 0) {
        node.memory = std::min(node.memory.value_or(caps[rank]), caps[rank]);
      }
    }
    return Machine(std::move(nodes));
  });
}

/// Collective. Moves the kept constraints to their entities' ranks, and drops those of removed
/// entities.
void bring_home(const DistributionData& data, KeptConstraints& kept) {
  const Communicator& comm = data.comm;
  if (comm.combine(std::ssize(kept.ids), MPI_MAX) == 0) {
    return;
  }
  const std::vector<Place> places = places_of(data, kept.ids);
  Mail<char> arrived = exchange_mail(comm, comm.together([&] {
    std::vector<Parcel> parcels(comm.size());
    for (Index entry = 0; entry < std::ssize(places); ++entry) {
      if (places[entry].exists()) {
        parcels[places[entry].rank].put_all(kept.ids[entry], kept.packed[entry]);
      }
    }
    Mail<char> mail;
    std::ranges::for_each(parcels, [&](Parcel& one) { mail.push_back(std::move(one.bytes)); });
    return mail;
  }));
  std::tie(kept.ids, kept.packed) = comm.together([&] {
    std::pair<std::vector<EntityId>, Lists<char>> own;
    for (std::vector<char>& bytes : arrived) {
      for (Parcel parcel{std::move(bytes)}; parcel.has_more(); own.second.close()) {
        own.first.push_back(parcel.take<EntityId>());
        std::ranges::copy(parcel.take_text(), std::back_inserter(own.second.items));
      }
    }
    return own;
  });
}

/// Calls add(id, constraints) for the constraints that the options give.
template <class Add>
void for_each_option(const Share& share, const RebalanceOptions& options, const Machine& machine,
                     const Add& add) {
  if (!options.memory.empty() && std::ssize(options.memory) != share.entity_count()) {
    throw ShapeError(fmt::format("the option memory has {} values, but this rank has {} entities",
                                 options.memory.size(), share.entity_count()));
  }
  for (std::size_t row = 0; row < options.memory.size(); ++row) {
    if (options.memory[row] != 0) {
      add(share.entities[row], {.memory = options.memory[row]});
    }
  }
  for (const auto [entity, rank] : options.pins) {
    if (rank < 0 || rank >= machine.node_count()) {
      throw InputError(fmt::format("entity {} is pinned to rank {}, but the ranks are 0 to {}",
                                   entity, rank, machine.node_count() - 1));
    }
    add(entity, {.pin = machine.node(rank).name});
  }
  for (const auto [entity, group] : options.together) {
    add(entity, {.together = {fmt::format("group #{}", group)}});
  }
  for (const auto [entity, group] : options.apart) {
    add(entity, {.apart = {fmt::format("group #{}", group)}});
  }
}

/// Collective. Tells whether every neighbour link has its reverse, by a checksum of their ends.
bool are_links_mutual(const Communicator& comm, const Share& share) {
  std::uint64_t sum = 0;
  for (Index row = 0; row < share.entity_count(); ++row) {
    const std::uint64_t own = scramble(share.entities[row]);
    for (const std::int32_t other : share.neighbours[row]) {
      const std::uint64_t far = scramble(share.id_of(other));
      sum += (own >> 32) * (far & 0xffffffff) - (far >> 32) * (own & 0xffffffff);
    }
  }
  check(MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, comm.get()));
  return sum == 0;
}

/// Lists the parents and the nets. Two mutual links become one net, which either end keeps.
void list_links(const Share& share, bool are_mutual, BlockData& blocks) {
  const auto number_of = [&](Place place) { return blocks.firsts[place.rank] + place.row; };
  blocks.parents = {share.entity_count(), [&](const auto& add) {
                      for (Index family = 0; family < share.children.count(); ++family) {
                        for (const std::int32_t row : share.children[family]) {
                          add(row, number_of(share.parent_places[family]));
                        }
                      }
                    }};
  blocks.nets.items.reserve(2 * share.neighbours.items.size());
  for (Index row = 0; row < share.entity_count(); ++row) {
    std::ranges::sort(blocks.parents[row]);
    for (const std::int32_t other : share.neighbours[row]) {
      const bool is_ghost = other >= share.entity_count();
      const EntityId own = blocks.first() + row;
      const EntityId far = is_ghost ? number_of(share.ghost_places[other - share.entity_count()])
                                    : blocks.first() + other;
      if (own != far && (!are_mutual || (own < far) == (!is_ghost || (own + far) % 2 == 0))) {
        blocks.nets.items.push_back(std::min(own, far));
        blocks.nets.items.push_back(std::max(own, far));
        blocks.nets.close();
      }
    }
  }
  blocks.net_weights.assign(blocks.nets.count(), are_mutual ? 2 : 1);
}

}  // namespace

RebalancingProblem::RebalancingProblem(const DistributionData& data, const Costs& costs,
                                       const RebalanceOptions& options)
    : data_(data), costs_(costs), machine_(machine_of(data, costs, options)) {
  KeptConstraints& kept = data.context->constraints;
  bring_home(data, kept);
  data.comm.together([&] {
    is_bound_.resize(data.share.entities.size());
    const auto add = [&](EntityId id, const Constraints& constraints) {
      const std::int32_t row = data.share.row_of(id);
      if (row < 0 || row >= data.share.entity_count()) {
        throw InputError(
            fmt::format("entity {} is given a constraint, but this rank does not own it", id));
      }
      constraints_.add(row, std::to_string(id), constraints);
      is_bound_[row] = true;
    };
    for (Index entry = 0; entry < std::ssize(kept.ids); ++entry) {
      add(kept.ids[entry], kept.of(entry));
    }
    for_each_option(data.share, options, machine_, add);
    constraints_.finish(static_cast<EntityIndex>(is_bound_.size()));
  });
  is_constrained_ = data.comm.combine(Index{!constraints_.empty()}, MPI_MAX) > 0;
}

std::vector<EntityIndex> RebalancingProblem::confined_entities() const {
  std::vector<EntityIndex> entities;
  for (const Marks* marks : {&constraints_.pins, &constraints_.needs}) {
    std::ranges::transform(marks->all(), std::back_inserter(entities), &Marks::Mark::entity);
  }
  return entities;
}

BlockData RebalancingProblem::entities(bool pins_idle) const {
  const Communicator& comm = data_.comm;
  auto firsts = comm.together([&] { return std::vector<EntityId>(comm.size() + 1); });
  firsts[comm.rank() + 1] = data_.share.entity_count();
  combine_all(comm, firsts);
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  return comm.together([&] {
    HierarchyData block;
    ConstraintData constraints = constraints_;
    const std::string here = machine_.node(comm.rank()).name;
    for (EntityIndex row = 0; row < data_.share.entity_count(); ++row) {
      if (is_constrained_) {  // only messages about constraints name entities
        block.name_arena += fmt::format_int(data_.share.entities[row]).c_str();
      }
      block.name_offsets.push_back(std::ssize(block.name_arena));
      if (pins_idle && stays(row)) {
        constraints.pins.add(row, here);
      }
    }
    block.weights = costs_.work()[0];
    for (const std::vector<Weight>& work : std::span(costs_.work()).subspan(1)) {
      block.further_weights.push_back({"cost", work});
    }
    return BlockData({data_.context, &comm}, std::move(firsts),
                     {Hierarchy(std::move(block)), std::move(constraints)});
  });
}

DistributedHierarchy RebalancingProblem::hierarchy(bool pins_idle) const {
  const Communicator& comm = data_.comm;
  BlockData blocks = entities(pins_idle);
  const bool are_mutual = are_links_mutual(comm, data_.share);
  comm.together([&] { list_links(data_.share, are_mutual, blocks); });
  const Index nets = comm.combine(blocks.nets.count(), MPI_SUM);
  blocks.family_count = nets + comm.combine(std::ssize(data_.pattern.parents), MPI_SUM);
  blocks.link_count = 2 * nets + data_.link_count;
  return comm.together([&] { return DistributedHierarchy(std::move(blocks)); });
}

}  // namespace kinplace::detail

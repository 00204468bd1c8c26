#include <mutex>
#include <utility>

#include <kinplace/runtime/distributed_hierarchy.hpp>

#include "files/blocks.hpp"
#include "runtime/rank_peers.hpp"
#include "runtime/shared_output.hpp"

namespace kinplace {
namespace {

using detail::BlockData;
using detail::Peers;

/// Collective.
BlockData to_block_data(const detail::SharedCommunicator& comm, detail::HierarchyBlock block) {
  BlockData data(comm, std::move(block.firsts), std::move(block.entities));
  data.parents.offsets = std::move(block.parent_offsets);
  data.parents.items = std::move(block.parents);
  data.quantities = std::move(block.quantities);
  data.parent_weights = std::move(block.parent_weights);
  data.nets.offsets = std::move(block.net_offsets);
  data.nets.items = std::move(block.net_members);
  data.net_weights = std::move(block.net_weights);
  data.net_numbers = std::move(block.net_numbers);
  data.family_weight_places = block.family_weight_places;
  data.family_count = block.family_count;
  data.link_count =
      comm->combine(Index{std::ssize(data.parents.items) + std::ssize(data.nets.items)}, MPI_SUM);
  return data;
}

/// Collective.
DistributedHierarchy read_blocks(MPI_Comm users_comm, const std::filesystem::path& path,
                                 const ReadOptions& options, bool with_quantities) {
  const detail::SharedCommunicator comm = detail::share_duplicate(users_comm);
  detail::BlockOrWhole read = among_peers(
      *comm, [&](const Peers& peers) { return read_block(peers, path, options, with_quantities); });
  if (auto* block = std::get_if<detail::HierarchyBlock>(&read)) {
    return DistributedHierarchy(to_block_data(comm, std::move(*block)));
  }
  const auto& whole = std::get<std::optional<Hierarchy>>(read);
  return DistributedHierarchy(scatter_blocks(comm, whole ? &*whole : nullptr));
}

/// Collective. Returns the hierarchy whose entities are amend(peers, entities). Those are the
/// whole hierarchy if rank 0 has it, and otherwise each rank's block.
template <class Amend>
DistributedHierarchy with_amended_entities(const DistributedHierarchy& hierarchy,
                                           const Amend& amend) {
  const detail::Communicator& comm = hierarchy.comm();
  if (hierarchy.is_gathered()) {
    std::optional<Hierarchy> whole = hierarchy.gather();
    comm.together([&] { whole = whole ? std::optional(amend(Peers::alone(), *whole)) : whole; });
    return {comm.get(), whole ? &*whole : nullptr};
  }
  return DistributedHierarchy(among_peers(comm, [&](const Peers& peers) {
    Hierarchy block = amend(peers, hierarchy.block());
    BlockData data = hierarchy.data();
    data.block = std::move(block);
    return data;
  }));
}

}  // namespace

struct DistributedHierarchy::State {
  explicit State(detail::BlockData block) : data(std::move(block)) {}

  detail::BlockData data;
  std::once_flag listing;
};

DistributedHierarchy::DistributedHierarchy(MPI_Comm comm, const Hierarchy* whole)
    : DistributedHierarchy(detail::scatter_blocks(detail::share_duplicate(comm), whole)) {}

DistributedHierarchy::DistributedHierarchy(detail::BlockData data)
    : state_(std::make_shared<State>(std::move(data))) {}

EntityId DistributedHierarchy::entity_count() const {
  return state_->data.firsts.back();
}

EntityId DistributedHierarchy::family_count() const {
  return state_->data.family_count;
}

EntityId DistributedHierarchy::link_count() const {
  return state_->data.link_count;
}

EntityId DistributedHierarchy::first() const {
  return state_->data.first();
}

const Hierarchy& DistributedHierarchy::block() const {
  return state_->data.block;
}

std::optional<Hierarchy> DistributedHierarchy::gather() const {
  return is_gathered() ? state_->data.whole : gather_blocks(state_->data);
}

const detail::Communicator& DistributedHierarchy::comm() const {
  return state_->data.comm;
}

bool DistributedHierarchy::is_gathered() const {
  return state_->data.is_gathered;
}

const detail::BlockData& DistributedHierarchy::data() const {
  if (is_gathered() && comm().size() == 1) {
    std::call_once(state_->listing, [&] { detail::list_families(state_->data); });
  }
  return state_->data;
}

DistributedHierarchy read_hierarchy(MPI_Comm comm, const std::filesystem::path& path,
                                    const ReadOptions& options) {
  return read_blocks(comm, path, options, false);
}

DistributedHierarchy read_hierarchy_with_quantities(MPI_Comm comm,
                                                    const std::filesystem::path& path,
                                                    const ReadOptions& options) {
  return read_blocks(comm, path, options, true);
}

DistributedHierarchy read_constraints(const std::filesystem::path& path,
                                      const DistributedHierarchy& hierarchy,
                                      const ReadOptions& options) {
  return with_amended_entities(hierarchy, [&](const Peers& peers, const Hierarchy& entities) {
    return read_constraints(peers, path, entities, options);
  });
}

DistributedHierarchy read_weights(const std::filesystem::path& journal,
                                  const DistributedHierarchy& hierarchy,
                                  const ReadOptions& options) {
  return with_amended_entities(hierarchy, [&](const Peers& peers, const Hierarchy& entities) {
    return read_weights(peers, journal, entities, options);
  });
}

Plan read_plan(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
               const Machine& machine, const ReadOptions& options) {
  return among_peers(hierarchy.comm(), [&](const Peers& peers) {
    return read_plan(peers, path, hierarchy.block(), machine, options);
  });
}

OldPlan read_old_plan(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
                      const Machine& machine, const ReadOptions& options) {
  return among_peers(hierarchy.comm(), [&](const Peers& peers) {
    return read_old_plan(peers, path, hierarchy.block(), machine, options);
  });
}

std::int64_t write_plan(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
                        const Machine& machine, const Plan& plan, const WriteOptions& options) {
  const detail::Communicator& comm = hierarchy.comm();
  if (comm.size() == 1) {
    return write_plan(path, hierarchy.block(), machine, plan, options);
  }
  const detail::PlanText part = comm.together([&] {
    return detail::format_plan(path, hierarchy.block(), machine, plan, options, comm.is_root());
  });
  detail::SharedOutput file(comm, path);
  file.write(part.text);
  file.commit();
  return comm.combine(part.marked_ids, MPI_SUM);
}

}  // namespace kinplace

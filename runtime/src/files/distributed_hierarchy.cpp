#include <mutex>
#include <utility>

#include <kinplace/runtime/distributed_hierarchy.hpp>

#include "files/blocks.hpp"

namespace kinplace {
namespace {

/// Collective. Scatters the hierarchy that `read` returns on rank 0.
template <class Read>
DistributedHierarchy read_on_root(const detail::SharedCommunicator& comm, const Read& read) {
  const std::optional<Hierarchy> whole =
      comm->together([&] { return comm->is_root() ? std::optional(read()) : std::nullopt; });
  return DistributedHierarchy(detail::scatter_blocks(comm, whole ? &*whole : nullptr));
}

/// Collective. Scatters the nodes of the plan that `read` returns for the whole hierarchy.
template <class Read>
std::vector<NodeId> read_nodes_on_root(const DistributedHierarchy& hierarchy, const Read& read) {
  const std::optional<Hierarchy> whole = hierarchy.gather();
  return detail::scatter_nodes(hierarchy, hierarchy.comm().together([&] {
    return whole ? read(*whole).node_of : std::vector<NodeId>();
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
  return state_->data.whole;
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
  return read_on_root(detail::share_duplicate(comm), [&] { return read_hierarchy(path, options); });
}

DistributedHierarchy read_constraints(const std::filesystem::path& path,
                                      const DistributedHierarchy& hierarchy,
                                      const ReadOptions& options) {
  const std::optional<Hierarchy> whole = hierarchy.gather();
  return read_on_root(detail::share_duplicate(hierarchy.comm().get()),
                      [&] { return read_constraints(path, *whole, options); });
}

DistributedHierarchy read_weights(const std::filesystem::path& journal,
                                  const DistributedHierarchy& hierarchy,
                                  const ReadOptions& options) {
  const std::optional<Hierarchy> whole = hierarchy.gather();
  return read_on_root(detail::share_duplicate(hierarchy.comm().get()),
                      [&] { return read_weights(journal, *whole, options); });
}

Plan read_plan(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
               const Machine& machine, const ReadOptions& options) {
  return {read_nodes_on_root(
      hierarchy, [&](const Hierarchy& whole) { return read_plan(path, whole, machine, options); })};
}

OldPlan read_old_plan(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
                      const Machine& machine, const ReadOptions& options) {
  return {read_nodes_on_root(hierarchy, [&](const Hierarchy& whole) {
    return read_old_plan(path, whole, machine, options);
  })};
}

std::int64_t write_plan(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
                        const Machine& machine, const Plan& plan, const WriteOptions& options) {
  const std::optional<Hierarchy> whole = hierarchy.gather();
  const Plan all = detail::gather_plan(hierarchy, plan);
  return hierarchy.comm().broadcast(hierarchy.comm().together(
      [&] { return whole ? write_plan(path, *whole, machine, all, options) : 0; }));
}

}  // namespace kinplace

#include <algorithm>
#include <array>
#include <utility>

#include <kinplace/runtime/distribution.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "distribution/distribution_data.hpp"
#include "distribution/linking.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {
namespace {

std::vector<std::int32_t> find_root_rows(const Share& share) {
  std::vector<std::uint8_t> is_child(share.entities.size());
  for (const std::int32_t row : share.children.items) {
    is_child[row] = 1;
  }
  std::vector<std::int32_t> roots;
  for (std::int32_t row = 0; row < std::ssize(is_child); ++row) {
    if (is_child[row] == 0) {
      roots.push_back(row);
    }
  }
  return roots;
}

/// Returns the share with its ids indexed, if they are not yet.
Share indexed(Share share) {
  if (!share.index) {
    IdIndex index;
    index.extend(share.entities);
    share.index = std::make_shared<const IdIndex>(std::move(index));
    share.ghost_index.extend(share.ghosts);
  }
  return share;
}

}  // namespace

Context::Context(MPI_Comm users_comm)
    : comm(Communicator::duplicate(users_comm)),
      cpu(rank_device(comm.get(), DeviceKind::cpu)),
      device(cpu) {}

DistributionData::DistributionData(std::shared_ptr<Context> own_context, Share own_share)
    : context(std::move(own_context)),
      comm(context->comm),
      share(comm.together([&] { return indexed(std::move(own_share)); })),
      pattern(build_pattern(comm, share)),
      halo(comm, share.ghost_places),
      root_rows(comm.together([&] { return find_root_rows(share); })),
      has_shared_children(share.children.items.size() + root_rows.size() > share.entities.size()) {
  std::array<Index, 3> counts{share.entity_count(), std::ssize(share.children.items),
                              has_shared_children ? 1 : 0};
  Requests requests;
  check(MPI_Iallreduce(MPI_IN_PLACE, counts.data(), counts.size(), MPI_INT64_T, MPI_SUM, comm.get(),
                       requests.add()));
  requests.wait();
  entity_count = counts[0];
  link_count = counts[1];
  is_forest = counts[2] == 0;
}

std::vector<Link> parent_links_of(const Share& share) {
  const Lists<std::int32_t> families = share.families_by_child();
  std::vector<Link> links;
  links.reserve(families.items.size());
  for (Index row = 0; row < share.entity_count(); ++row) {
    for (const std::int32_t family : families[row]) {
      links.push_back({share.entities[row], share.family_parents[family]});
    }
  }
  return links;
}

std::vector<Link> neighbour_links_of(const Share& share) {
  std::vector<Link> links;
  links.reserve(share.neighbours.items.size());
  for (Index row = 0; row < share.entity_count(); ++row) {
    for (const std::int32_t other : share.neighbours[row]) {
      links.push_back({share.entities[row], share.id_of(other)});
    }
  }
  return links;
}

}  // namespace detail

Distribution::Distribution(MPI_Comm comm, const Hierarchy* hierarchy, const Plan* plan) {
  const auto context = std::make_shared<detail::Context>(comm);
  data_ = std::make_shared<detail::DistributionData>(
      context, detail::scatter_shares(context->comm, hierarchy, plan));
  context->constraints = {context->comm, context->comm.is_root() ? hierarchy : nullptr, 0, plan};
  const std::vector<Link> edges = detail::scatter_edges(context->comm, hierarchy, plan);
  if (context->comm.combine(std::ssize(edges), MPI_MAX) > 0) {
    detail::apply_edit(data_, {.changes = {.neighbour_links = edges}});
  }
}

Distribution::Distribution(MPI_Comm comm, std::span<const EntityId> ids,
                           std::span<const Link> parent_links,
                           std::span<const Link> neighbour_links)
    : data_(std::make_shared<detail::DistributionData>(std::make_shared<detail::Context>(comm),
                                                       detail::Share())) {
  detail::apply_edit(
      data_, {.changes = {
                  .added = ids, .parent_links = parent_links, .neighbour_links = neighbour_links}});
}

Distribution::Distribution(Distribution&& other) noexcept = default;
Distribution& Distribution::operator=(Distribution&& other) noexcept = default;
Distribution::~Distribution() = default;

void Distribution::set_device(const Device& device) {
  data_->context->device = device;
}

const Device& Distribution::device() const {
  return data_->context->device;
}

std::span<const EntityId> Distribution::entities() const {
  return data_->share.entities;
}

std::span<const EntityId> Distribution::ghosts() const {
  return data_->share.ghosts;
}

Index Distribution::row_count() const {
  return data_->share.row_count();
}

Index Distribution::global_count() const {
  return data_->entity_count;
}

std::optional<Index> Distribution::row_of(EntityId id) const {
  const std::int32_t row = data_->share.row_of(id);
  return row < 0 ? std::nullopt : std::optional<Index>(row);
}

std::vector<int> Distribution::owner_of(std::span<const EntityId> ids) const {
  std::vector<int> owners;
  detail::require_agreement(data_->comm.get(), "owner_of", {}, [&] { owners.resize(ids.size()); });
  std::ranges::transform(detail::places_of(*data_, ids), owners.begin(), &detail::Place::rank);
  return owners;
}

std::vector<std::int32_t> Distribution::request_ghosts(std::span<const EntityId> ids) {
  std::vector<EntityId> wanted;  // a copy, since `ids` may view the old ghosts
  std::vector<std::int32_t> rows;
  detail::require_agreement(data_->comm.get(), "request_ghosts", {}, [&] {
    wanted.assign(ids.begin(), ids.end());
    rows.resize(ids.size());
  });
  detail::apply_edit(data_, {.requested = wanted});
  std::ranges::transform(wanted, rows.begin(),
                         [&](EntityId id) { return data_->share.row_of(id); });
  return rows;
}

Segments Distribution::neighbours() const {
  return {data_->share.neighbours.offsets, data_->share.neighbours.items};
}

std::span<const EntityId> Distribution::parents() const {
  return data_->pattern.parents;
}

std::span<const std::int32_t> Distribution::parent_rows() const {
  return data_->pattern.parent_rows;
}

std::span<const EntityId> Distribution::families() const {
  return data_->share.family_parents;
}

std::vector<Link> Distribution::parent_links() const {
  return detail::parent_links_of(data_->share);
}

std::vector<Link> Distribution::neighbour_links() const {
  return detail::neighbour_links_of(data_->share);
}

}  // namespace kinplace

#include <array>
#include <utility>

#include <kinplace/runtime/distribution.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "distribution/distribution_data.hpp"
#include "distribution/linking.hpp"

namespace kinplace {
namespace detail {
namespace {

std::vector<std::int32_t> find_root_rows(const Share& share) {
  std::vector<bool> is_child(share.entities.size());
  for (const std::int32_t row : share.children.items) {
    is_child[row] = true;
  }
  std::vector<std::int32_t> roots;
  for (std::int32_t row = 0; row < std::ssize(is_child); ++row) {
    if (!is_child[row]) {
      roots.push_back(row);
    }
  }
  return roots;
}

}  // namespace

Context::Context(MPI_Comm users_comm)
    : comm(Communicator::duplicate(users_comm)),
      cpu(rank_device(comm.get(), DeviceKind::cpu)),
      device(cpu) {}

DistributionData::DistributionData(std::shared_ptr<Context> own_context, Share own_share)
    : context(std::move(own_context)),
      comm(context->comm),
      share(std::move(own_share)),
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
  const Index count = share.entity_count();
  std::vector<Link> links;
  links.reserve(share.neighbours.items.size());
  for (Index row = 0; row < count; ++row) {
    for (const std::int32_t other : share.neighbours[row]) {
      links.push_back({share.entities[row],
                       other < count ? share.entities[other] : share.ghosts[other - count]});
    }
  }
  return links;
}

}  // namespace detail

Distribution::Distribution(MPI_Comm comm, const Hierarchy* hierarchy, const Plan* plan) {
  const auto context = std::make_shared<detail::Context>(comm);
  data_ = std::make_shared<detail::DistributionData>(
      context, detail::scatter_shares(context->comm, hierarchy, plan));
}

Distribution::Distribution(MPI_Comm comm, std::span<const EntityId> ids,
                           std::span<const Link> parent_links,
                           std::span<const Link> neighbour_links) {
  const auto context = std::make_shared<detail::Context>(comm);
  data_ = std::make_shared<detail::DistributionData>(
      context, detail::link_share(context->comm, {ids, parent_links, neighbour_links}));
  detail::require_no_cycle(*data_);
}

Distribution::Distribution(Distribution&& other) noexcept = default;
Distribution& Distribution::operator=(Distribution&& other) noexcept = default;
Distribution::~Distribution() = default;

void Distribution::set_device(const Device& device) {
  data_->context->device = device;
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

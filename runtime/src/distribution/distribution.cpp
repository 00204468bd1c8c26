#include <array>

#include <kinplace/runtime/distribution.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "distribution/distribution_data.hpp"

namespace kinplace {
namespace detail {
namespace {

std::vector<std::int32_t> find_root_rows(const Share& share) {
  std::vector<bool> is_child(share.entities.size());
  for (const std::int32_t row : share.child_rows) {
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

DistributionData::DistributionData(MPI_Comm users_comm, const Hierarchy* hierarchy,
                                   const Plan* plan)
    : comm(Communicator::duplicate(users_comm)),
      share(scatter_shares(comm, hierarchy, plan)),
      pattern(build_pattern(comm, share)),
      cpu(rank_device(comm.get(), DeviceKind::cpu)) {
  collectively(comm.get(), [&] { root_rows = find_root_rows(share); });
  has_shared_children = share.child_rows.size() + root_rows.size() > share.entities.size();

  std::array<Index, 3> counts{std::ssize(share.entities), std::ssize(pattern.parents),
                              std::ssize(share.child_rows)};
  check(MPI_Allreduce(MPI_IN_PLACE, counts.data(), 3, MPI_INT64_T, MPI_SUM, comm.get()));
  entity_count = counts[0];
  parent_count = counts[1];
  link_count = counts[2];
}

}  // namespace detail

Distribution::Distribution(MPI_Comm comm, const Hierarchy* hierarchy, const Plan* plan)
    : data_(std::make_shared<detail::DistributionData>(comm, hierarchy, plan)) {}

Distribution::Distribution(Distribution&& other) noexcept = default;
Distribution& Distribution::operator=(Distribution&& other) noexcept = default;
Distribution::~Distribution() = default;

std::span<const EntityId> Distribution::entities() const {
  return data_->share.entities;
}

std::span<const EntityId> Distribution::parents() const {
  return data_->pattern.parents;
}

std::span<const EntityId> Distribution::families() const {
  return data_->share.family_parents;
}

}  // namespace kinplace

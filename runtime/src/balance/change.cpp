#include <memory>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "balance/migration_data.hpp"
#include "distribution/linking.hpp"
#include "kernels/checks.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {
namespace {

/// The links of the entities that leave a rank, and the rank that each link goes to.
struct LeavingLinks {
  /// Collective. Returns the links that arrive. Those of one entity keep their order.
  [[nodiscard]] std::vector<Link> send(const Communicator& comm) const {
    return Router(comm, std::ssize(links), [&](Index i) { return ranks[i]; }).deliver([&](Index i) {
      return links[i];
    });
  }

  void add(Link link, int rank) {
    links.push_back(link);
    ranks.push_back(rank);
  }

  std::vector<Link> links;
  std::vector<int> ranks;
};

LeavingLinks leaving_parent_links(const Share& share, std::span<const int> ranks, int own_rank) {
  LeavingLinks leaving;
  for (Index family = 0; family < share.children.count(); ++family) {
    for (const std::int32_t row : share.children[family]) {
      if (ranks[row] != own_rank) {
        leaving.add({share.entities[row], share.family_parents[family]}, ranks[row]);
      }
    }
  }
  return leaving;
}

LeavingLinks leaving_neighbour_links(const Share& share, std::span<const int> ranks,
                                     std::span<const std::int32_t> rows) {
  LeavingLinks leaving;
  for (const std::int32_t row : rows) {
    for (const std::int32_t other : share.neighbours[row]) {
      leaving.add({share.entities[row], share.id_of(other)}, ranks[row]);
    }
  }
  return leaving;
}

std::vector<int> read_ranks(const DistributionData& data, MatrixView<const int> field) {
  const Device& device = data.context->device;
  require_field("the field of ranks", field, data.share, device);
  require_shape("the field of ranks", field, field.rows(), 1);
  const HostCopy host(device, field);
  const auto* const first = reinterpret_cast<const int*>(host.field().data);
  std::vector<int> ranks(data.share.entities.size());
  for (Index row = 0; row < std::ssize(ranks); ++row) {
    ranks[row] = first[row * field.row_stride()];
    if (ranks[row] < 0 || ranks[row] >= data.comm.size()) {
      throw InputError(fmt::format("entity {} is to move to rank {}, but the ranks are 0 to {}",
                                   data.share.entities[row], ranks[row], data.comm.size() - 1));
    }
  }
  return ranks;
}

}  // namespace

std::shared_ptr<MigrationData> keep_entities(const DistributionData& data) {
  return std::make_shared<MigrationData>(
      MigrationData{.context = data.context, .before = data.share, .after = data.share});
}

std::shared_ptr<MigrationData> move_entities(std::shared_ptr<DistributionData>& data,
                                             std::span<const int> ranks) {
  const Communicator& comm = data->comm;
  const Share& share = data->share;
  const Router router(comm, share.entity_count(),
                      [&](Index row) { return ranks[row] == comm.rank() ? -1 : ranks[row]; });
  std::shared_ptr<MigrationData> migration;
  std::vector<EntityId> removed;
  comm.together([&] {
    migration = keep_entities(*data);
    migration->sent = router.order();
    migration->outgoing = router.outgoing();
    migration->incoming = router.incoming();
    for (const std::int32_t row : router.order()) {
      removed.push_back(share.entities[row]);
    }
  });
  migration->moved = comm.combine(std::ssize(removed), MPI_SUM);
  if (migration->moved > 0) {
    const auto added = router.deliver([&](Index row) { return share.entities[row]; });
    const auto parents =
        comm.together([&] { return leaving_parent_links(share, ranks, comm.rank()); }).send(comm);
    const auto neighbours =
        comm.together([&] { return leaving_neighbour_links(share, ranks, router.order()); })
            .send(comm);
    migration->kept =
        apply_edit(data, {.changes = {removed, added, parents, neighbours}, .is_acyclic = true});
    migration->after = data->share;
  }
  return migration;
}

}  // namespace detail

Migration Distribution::change(const Changes& changes) {
  std::shared_ptr<detail::MigrationData> migration;
  detail::require_agreement(data_->comm.get(), "change", {},
                            [&] { migration = detail::keep_entities(*data_); });
  migration->kept = detail::apply_edit(data_, {changes});
  migration->after = data_->share;
  return Migration(std::move(migration));
}

Migration Distribution::migrate_to(Field<const int> ranks) {
  std::vector<int> checked;
  detail::require_agreement(data_->comm.get(), "migrate_to", {},
                            [&] { checked = detail::read_ranks(*data_, ranks); });
  return Migration(detail::move_entities(data_, checked));
}

}  // namespace kinplace

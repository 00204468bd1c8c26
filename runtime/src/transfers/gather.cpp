// Gathering, scattering and the ragged halo move rows as a migration does, along other routes.
#include <algorithm>
#include <memory>
#include <numeric>

#include <fmt/format.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/runtime/transfers.hpp>

#include "balance/migration_data.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {
namespace {

/// The routes of all entities to one rank, and the order of their ids there.
struct RootOrder {
  /// Collective.
  RootOrder(const DistributionData& data, const char* call, int root) {
    require_agreement(data.comm.get(), call, {{"the root", root}}, [&] {
      if (root < 0 || root >= data.comm.size()) {
        throw ShapeError(
            fmt::format("the root is {}, but the ranks are 0 to {}", root, data.comm.size() - 1));
      }
    });
    router = Router(data.comm, data.share.entity_count(), [&](Index /*row*/) { return root; });
    const auto ids = router.deliver([&](Index row) { return data.share.entities[row]; });
    data.comm.together([&] {
      ascending.resize(ids.size());
      std::iota(ascending.begin(), ascending.end(), 0);
      std::ranges::stable_sort(ascending, {}, [&](std::int32_t arrival) { return ids[arrival]; });
    });
    whole = {std::ssize(ids), std::ssize(ids)};
  }

  Router router;
  std::vector<std::int32_t> ascending;  ///< The arrivals, in ascending order of id.
  RowCounts whole;
};

Migration migration_of(MigrationData data) {
  return Migration(std::make_shared<const MigrationData>(std::move(data)));
}

}  // namespace

Gathering plan_gather(const Distribution& distribution, int root) {
  const DistributionData& data = distribution.data();
  RootOrder order(data, "gather", root);
  return data.comm.together([&] {
    return Gathering{.collect = migration_of({.context = data.context,
                                              .call = "gather",
                                              .before = data.share,
                                              .after = order.whole,
                                              .kept = std::vector<std::int32_t>(),
                                              .sent = order.router.order(),
                                              .outgoing = order.router.outgoing(),
                                              .incoming = order.router.incoming()}),
                     .sort = migration_of({.context = data.context,
                                           .call = "gather",
                                           .before = order.whole,
                                           .after = order.whole,
                                           .kept = std::move(order.ascending)})};
  });
}

Migration plan_scatter(const Distribution& distribution, int root) {
  const DistributionData& data = distribution.data();
  const RootOrder order(data, "scatter", root);
  return data.comm.together([&] {
    std::vector<std::int32_t> rows(order.ascending.size());
    for (std::int32_t row = 0; row < std::ssize(rows); ++row) {
      rows[order.ascending[row]] = row;
    }
    return migration_of({.context = data.context,
                         .call = "scatter",
                         .before = order.whole,
                         .after = data.share,
                         .kept = std::vector<std::int32_t>(),
                         .sent = std::move(rows),
                         .outgoing = order.router.incoming(),
                         .incoming = order.router.outgoing()});
  });
}

Migration plan_ghost_copies(const Distribution& distribution) {
  const DistributionData& data = distribution.data();
  std::optional<Migration> copies;
  require_agreement(data.comm.get(), "with_ghosts", {}, [&] {
    copies = migration_of({.context = data.context,
                           .call = "copy",
                           .before = data.share,
                           .after = {data.share.row_count(), data.share.row_count()},
                           .sent = data.halo.rows,
                           .outgoing = data.halo.router.incoming(),
                           .incoming = data.halo.router.outgoing()});
  });
  return *copies;
}

}  // namespace detail

void gather(const Distribution& distribution, AnyConstField field, AnyField whole,
            const GatherOptions& options) {
  const auto [collect, sort] = detail::plan_gather(distribution, options.root);
  const Index count = collect.new_count();
  const Index size = std::max(detail::row_bytes(field), Index{0});
  auto arrived =
      distribution.data().comm.together([&] { return std::vector<std::byte>(count * size); });
  collect.migrate(field, {arrived.data(), count, size});
  sort.migrate({arrived.data(), count, size}, whole);
}

void scatter(const Distribution& distribution, AnyConstField whole, AnyField field,
             const GatherOptions& options) {
  detail::plan_scatter(distribution, options.root).migrate(whole, field);
}

}  // namespace kinplace

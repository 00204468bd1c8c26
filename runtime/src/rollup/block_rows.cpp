#include "rollup/block_rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <kinplace/kernels/errors.hpp>

#include "mpi/all_to_all.hpp"

namespace kinplace::detail {
namespace {

/// An item of one round, with the number that the round needs for it. Looking that up would miss
/// the cache for every row.
struct RoundItem {
  std::int32_t item;
  std::int32_t with;
};

/// Returns the routes of some of the items of `all`, which are given in ascending order.
Routes routes_among(std::span<const RoundItem> items, const Routes& all) {
  Routes some;
  auto route = all.begin();
  for (const RoundItem& each : items) {
    while (each.item >= route->first + route->count) {
      ++route;
    }
    if (some.empty() || some.back().rank != route->rank) {
      some.push_back({route->rank, item_count(some), 0});
    }
    ++some.back().count;
  }
  return some;
}

class RowFetcher {
 public:
  using Store = std::function<void(Index at, const std::byte* row)>;

  RowFetcher(const Communicator& comm, const BlockRows& blocks, std::span<const EntityId> wanted)
      : comm_(comm), blocks_(blocks), wanted_(wanted), first_(blocks.firsts[comm.rank()]) {
    // With many ranks the pieces grow, or each would be cut into tiny messages.
    const Index piece_bytes =
        std::max(blocks.piece_bytes, Index{std::min(comm.size(), 2048)} << 14);
    shift_ = std::countr_zero(std::bit_floor<std::uint64_t>(piece_bytes / blocks.row_bytes | 1));
    piece_ = Index{1} << shift_;
    for (int rank = 0; rank < comm.size(); ++rank) {
      rounds_ = std::max(rounds_, (blocks.firsts[rank + 1] - blocks.firsts[rank] - 1) / piece_ + 1);
    }
    router_ = Router(comm, std::ssize(wanted), [&](Index at) {
      const bool is_here = is_own(wanted[at]) || wanted[at] >= blocks.firsts.back();
      return is_here ? -1 : block_of(blocks.firsts, wanted[at]);
    });
    const auto asked = router_.deliver([&](Index at) { return offset_of(wanted[at]); });
    comm.together([&] { sort_into_rounds(asked); });
  }

  void run(const Store& store) {
    DeferredError error;
    const Index size = blocks_.row_bytes;
    for (Index round = 0; round < rounds_; ++round) {
      error.attempt([&] { read_and_pack(round); });
      Requests requests;
      start_transfer(comm_, routes_among(outgoing_[round], router_.incoming()), sent_.data(),
                     routes_among(incoming_[round], router_.outgoing()), received_.data(), size,
                     requests);
      error.attempt([&] {
        for (const auto& [at, row] : own_[round]) {
          store(at, &read_[row * size]);
        }
      });
      requests.wait();
      error.attempt([&] {
        for (Index row = 0; const RoundItem& each : incoming_[round]) {
          store(each.with, &received_[row++ * size]);
        }
      });
    }
    error.raise_everywhere(comm_.get());
  }

 private:
  [[nodiscard]] bool is_own(EntityId row) const {
    return row >= first_ && row < blocks_.firsts[comm_.rank() + 1];
  }
  [[nodiscard]] std::int32_t offset_of(EntityId row) const {
    return static_cast<std::int32_t>(row - blocks_.firsts[block_of(blocks_.firsts, row)]);
  }

  void sort_into_rounds(std::span<const std::int32_t> asked) {
    const auto row_in_piece = [&](Index offset) {
      return static_cast<std::int32_t>(offset & (piece_ - 1));
    };
    own_ = {rounds_, [&](const auto& add) {
              for (std::int32_t at = 0; at < std::ssize(wanted_); ++at) {
                if (const Index offset = wanted_[at] - first_; is_own(wanted_[at])) {
                  add(offset >> shift_, RoundItem{at, row_in_piece(offset)});
                }
              }
            }};
    outgoing_ = {rounds_, [&](const auto& add) {
                   for (std::int32_t arrival = 0; const std::int32_t offset : asked) {
                     add(offset >> shift_, RoundItem{arrival++, row_in_piece(offset)});
                   }
                 }};
    incoming_ = {rounds_, [&](const auto& add) {
                   for (std::int32_t position = 0; const std::int32_t at : router_.order()) {
                     add(offset_of(wanted_[at]) >> shift_, RoundItem{position++, at});
                   }
                 }};
    for (Index round = 0; round < rounds_; ++round) {
      sent_.resize(std::max(sent_.size(), outgoing_[round].size() * blocks_.row_bytes));
      received_.resize(std::max(received_.size(), incoming_[round].size() * blocks_.row_bytes));
    }
  }

  void read_and_pack(Index round) {
    const Index size = blocks_.row_bytes;
    const EntityId start = first_ + round * piece_;
    if (!own_[round].empty() || !outgoing_[round].empty()) {
      read_.resize(std::min(piece_, blocks_.firsts[comm_.rank() + 1] - start) * size);
      blocks_.read(start, read_);
    }
    for (Index row = 0; const RoundItem& each : outgoing_[round]) {
      std::memcpy(&sent_[row++ * size], &read_[each.with * size], size);
    }
  }

  const Communicator& comm_;
  const BlockRows& blocks_;
  std::span<const EntityId> wanted_;
  EntityId first_;
  Index piece_ = 0;  ///< The number of rows in a piece, which is 2^shift_.
  int shift_ = 0;
  Index rounds_ = 0;
  Router router_;
  // For each round: the wanted rows that are here and the arrivals to answer, each with its row in
  // the piece, and the router's positions to expect, each with its index among the wanted rows.
  Lists<RoundItem> own_;
  Lists<RoundItem> outgoing_;
  Lists<RoundItem> incoming_;
  std::vector<std::byte> read_;
  std::vector<std::byte> sent_;
  std::vector<std::byte> received_;
};

Router route_to_blocks(const Communicator& comm, const std::vector<EntityId>& firsts,
                       std::span<const EntityId> entities) {
  return {comm, std::ssize(entities), [&](Index at) {
            if (entities[at] < 0 || entities[at] >= firsts.back()) {
              throw ShapeError("the distribution was not made from this hierarchy");
            }
            return block_of(firsts, entities[at]);
          }};
}

}  // namespace

void fetch_rows(const Communicator& comm, const BlockRows& blocks, std::span<const EntityId> wanted,
                const std::function<void(Index at, const std::byte* row)>& store) {
  RowFetcher(comm, blocks, wanted).run(store);
}

std::vector<EntityId> block_firsts(const DistributedHierarchy& hierarchy) {
  return hierarchy.comm().size() == 1 ? std::vector<EntityId>{0, hierarchy.entity_count()}
                                      : hierarchy.data().firsts;
}

std::vector<Place> places_of_block(const DistributedHierarchy& hierarchy,
                                   const Distribution& distribution) {
  const Communicator& comm = hierarchy.comm();
  const std::span<const EntityId> entities = distribution.entities();
  const Router router = route_to_blocks(comm, block_firsts(hierarchy), entities);
  const auto arrivals = router.deliver([&](Index row) {
    return std::array{static_cast<std::int32_t>(entities[row]), static_cast<std::int32_t>(row)};
  });
  return comm.together([&] {
    std::vector<Place> places(hierarchy.block().entity_count());
    const EntityId first = hierarchy.first();
    for (const Route& route : router.incoming()) {
      for (const auto& [entity, row] : std::span(arrivals).subspan(route.first, route.count)) {
        places[entity - first] = {route.rank, row};
      }
    }
    return places;
  });
}

ParentNumbers::ParentNumbers(const DistributedHierarchy& hierarchy,
                             const Distribution& distribution)
    : comm_(hierarchy.comm()), firsts_(block_firsts(hierarchy)) {
  const std::span<const EntityId> parents = distribution.parents();
  const std::vector<EntityId> own =
      route_to_blocks(comm_, firsts_, parents).deliver([&](Index at) { return parents[at]; });
  count_ = comm_.combine(std::ssize(own), MPI_SUM);
  EntityId next = sum_before(comm_, std::ssize(own));
  comm_.together([&] { numbers_.assign(hierarchy.block().entity_count(), -1); });
  for (const EntityId parent : own) {
    numbers_[parent - firsts_[comm_.rank()]] = 0;
  }
  for (EntityId& number : numbers_) {
    number = number < 0 ? -1 : next++;
  }
}

}  // namespace kinplace::detail

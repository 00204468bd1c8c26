#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/transfers.hpp>

#include "distribution/linking.hpp"
#include "distribution/staging.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Returns the arrivals for each entity, in the order of their bytes.
Lists<std::int32_t> sort_records(std::span<const std::int32_t> rows, Index entity_count,
                                 const AnyConstField& arrived) {
  Lists<std::int32_t> lists(entity_count, [&](const auto& add) {
    for (std::int32_t arrival = 0; arrival < std::ssize(rows); ++arrival) {
      add(rows[arrival], arrival);
    }
  });
  const Index size = arrived.row_stride;
  for (Index row = 0; size > 0 && row < entity_count; ++row) {
    std::ranges::sort(lists[row], [&](std::int32_t a, std::int32_t b) {
      return std::memcmp(arrived.data + a * size, arrived.data + b * size, size) < 0;
    });
  }
  return lists;
}

}  // namespace
}  // namespace detail

std::vector<Index> send_to_owners(const Distribution& distribution, std::span<const EntityId> ids,
                                  AnyConstField records, Migration::Room room) {
  const detail::DistributionData& data = distribution.data();
  const detail::Communicator& comm = data.comm;
  const Index size = detail::row_bytes(records);
  detail::require_agreement(comm.get(), "send_to_owners", {{"the bytes in a record", size}}, [&] {
    detail::require_field("the field of records", records, {std::ssize(ids), std::ssize(ids)},
                          data.context->device);
  });
  const std::vector<detail::Place> places = detail::owned_places(data, ids, "is sent a record");
  const detail::Router router(comm, std::ssize(ids), [&](Index i) { return places[i].rank; });
  const std::vector<std::int32_t> rows = router.deliver([&](Index i) { return places[i].row; });

  std::vector<std::byte> sent;
  std::vector<std::byte> received;
  comm.together([&] {
    sent.resize(ids.size() * size);
    detail::gather_rows(data.context->device, records, router.order(), sent.data());
    received.resize(rows.size() * size);
  });
  detail::Requests requests;
  detail::start_transfer(comm, router.outgoing(), sent.data(), router.incoming(), received.data(),
                         size, requests);
  requests.wait();
  return comm.together([&] {
    const AnyConstField arrived(received.data(), std::ssize(rows), size);
    auto lists = detail::sort_records(rows, data.share.entity_count(), arrived);
    detail::gather_rows(data.context->cpu, arrived, lists.items,
                        static_cast<std::byte*>(room.make(room.context, arrived.rows)));
    return std::move(lists.offsets);
  });
}

}  // namespace kinplace

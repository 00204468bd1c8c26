#include <algorithm>
#include <functional>

#include <kinplace/runtime/transfers.hpp>

#include "mpi/fields.hpp"
#include "mpi/handles.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

/// Ragged values of a type that is known only at run time.
struct kinplace_records {
  [[nodiscard]] Migration::Room as_room() {
    return {this, [](void* context, Index count) -> void* {
              auto& self = *static_cast<kinplace_records*>(context);
              self.bytes.resize(count * self.element_size);
              return self.bytes.data();
            }};
  }

  Index element_size = 0;
  std::vector<Index> offsets{};
  std::vector<std::byte> bytes{};
};

namespace {

using WholeCopy = void (*)(const Distribution&, AnyConstField, AnyField, const GatherOptions&);

kinplace_status copy_whole(const kinplace_distribution* distribution, WholeCopy copy,
                           const kinplace_field& values, const kinplace_field& out, int root) {
  return guarded([&] {
    const Shared& self = *checked(distribution, "distribution").shared;
    const auto [from, to] =
        self.agreed([&] { return std::pair(any_input(values, "values"), any_output(out)); });
    copy(self.distribution, from, to, {.root = root});
  });
}

}  // namespace

int64_t kinplace_global_count(const kinplace_distribution* distribution) {
  return distribution == nullptr ? 0 : distribution->shared->distribution.global_count();
}

kinplace_status kinplace_row_of(const kinplace_distribution* distribution, int64_t count,
                                const int64_t* ids, int32_t* rows) {
  return guarded([&] {
    const Distribution& self = checked(distribution, "distribution").shared->distribution;
    std::ranges::transform(checked(ids, count, "ids"), checked(rows, count, "rows").begin(),
                           [&](EntityId id) { return self.row_of(id).value_or(-1); });
  });
}

kinplace_status kinplace_owner_of(const kinplace_distribution* distribution, int64_t count,
                                  const int64_t* ids, int32_t* ranks) {
  return guarded([&] {
    const Shared& self = *checked(distribution, "distribution").shared;
    const auto [given, out] = self.agreed(
        [&] { return std::pair(checked(ids, count, "ids"), checked(ranks, count, "ranks")); });
    std::ranges::copy(self.distribution.owner_of(given), out.begin());
  });
}

kinplace_status kinplace_request_ghosts(kinplace_distribution* distribution, int64_t count,
                                        const int64_t* ids, int32_t* rows) {
  return guarded([&] {
    Shared& self = *checked(distribution, "distribution").shared;
    const std::vector<std::int32_t> found =
        self.distribution.request_ghosts(self.agreed([&] { return checked(ids, count, "ids"); }));
    if (rows != nullptr) {
      std::ranges::copy(found, rows);
    }
  });
}

kinplace_status kinplace_send_to_owners(const kinplace_distribution* distribution, int64_t count,
                                        const int64_t* ids, kinplace_field values,
                                        kinplace_records** records) {
  return guarded(records, [&] {
    const Shared& self = *checked(distribution, "distribution").shared;
    const auto [given, rows] = self.agreed([&] {
      require_pointer(records, "records");
      return std::pair(checked(ids, count, "ids"), any_input(values, "values"));
    });
    auto arrived = std::make_unique<kinplace_records>(rows.cols * rows.element_size);
    arrived->offsets = send_to_owners(self.distribution, given, rows, arrived->as_room());
    return arrived;
  });
}

int64_t kinplace_record_count(const kinplace_records* records) {
  return records == nullptr ? 0 : records->offsets.back();
}

kinplace_status kinplace_get_records(const kinplace_records* records, int64_t entity_count,
                                     int64_t* counts, kinplace_field out) {
  return guarded([&] {
    const auto& [element_size, offsets, bytes] = checked(records, "records");
    const c_api::Values to(out, "out");
    require_count(entity_count, std::ssize(offsets) - 1, "counts");
    require_count(to.count, offsets.back(), "out");
    require_count(to.element_size, element_size, "in bytes, a row of out");
    std::transform(offsets.begin() + 1, offsets.end(), offsets.begin(),
                   checked(counts, entity_count, "counts").begin(), std::minus());
    std::ranges::copy(bytes, to.bytes.begin());
  });
}

void kinplace_records_free(kinplace_records* records) {
  delete records;
}

kinplace_status kinplace_gather(const kinplace_distribution* distribution, kinplace_field values,
                                kinplace_field out, int root) {
  return copy_whole(distribution, gather, values, out, root);
}

kinplace_status kinplace_scatter(const kinplace_distribution* distribution, kinplace_field values,
                                 kinplace_field out, int root) {
  return copy_whole(distribution, scatter, values, out, root);
}

kinplace_status kinplace_exchange_ragged(const kinplace_distribution* distribution,
                                         int64_t entity_count, const int64_t* counts,
                                         kinplace_field values, kinplace_field out) {
  return guarded([&] {
    const Shared& self = *checked(distribution, "distribution").shared;
    RaggedCopy copy = self.agreed([&] { return RaggedCopy(entity_count, counts, values, out); });
    copy.through(detail::plan_ghost_copies(self.distribution));
  });
}

kinplace_status kinplace_gather_ragged(const kinplace_distribution* distribution,
                                       int64_t entity_count, const int64_t* counts,
                                       kinplace_field values, kinplace_field out, int root) {
  return guarded([&] {
    const Shared& self = *checked(distribution, "distribution").shared;
    RaggedCopy copy = self.agreed([&] { return RaggedCopy(entity_count, counts, values, out); });
    const auto [collect, sort] = detail::plan_gather(self.distribution, root);
    kinplace_records unsorted{copy.from.element_size};
    copy.offsets = collect.migrate_ragged(copy.offsets, copy.from.bytes, unsorted.element_size,
                                          unsorted.as_room());
    copy.from.bytes = unsorted.bytes;
    copy.through(sort);
  });
}

kinplace_status kinplace_scatter_ragged(const kinplace_distribution* distribution,
                                        int64_t entity_count, const int64_t* counts,
                                        kinplace_field values, kinplace_field out, int root) {
  return guarded([&] {
    const Shared& self = *checked(distribution, "distribution").shared;
    RaggedCopy copy = self.agreed([&] { return RaggedCopy(entity_count, counts, values, out); });
    copy.through(detail::plan_scatter(self.distribution, root));
  });
}

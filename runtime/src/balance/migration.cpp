#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "balance/migration_data.hpp"
#include "kernels/gpu_buffers.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {
namespace {

std::vector<std::int32_t> kept_rows(const MigrationData& data) {
  if (data.kept) {
    return *data.kept;
  }
  std::vector<std::int32_t> all(data.before.entities);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// Collective. Migrates the rows of `from`, already checked, into dense host memory at `to`.
void carry_rows(const MigrationData& data, const AnyConstField& from, std::byte* to) {
  const Communicator& comm = data.context->comm;
  const Device& device = data.context->device;
  const Index size = row_bytes(from);
  std::vector<std::byte> leaving;
  comm.together([&] {
    leaving.resize(data.sent.size() * size);
    gather_rows(device, from, data.sent, leaving.data());
    gather_rows(device, from, kept_rows(data), to);
  });
  std::byte* const arrivals = to + data.kept_count() * size;
  Requests requests;
  start_transfer(comm, data.outgoing, leaving.data(), data.incoming, arrivals, size, requests);
  std::fill(arrivals + item_count(data.incoming) * size, to + data.after.entities * size,
            std::byte{0});
  requests.wait();
}

void require_offsets(std::span<const Index> offsets, Index bytes, Index element_size,
                     RowCounts counts) {
  const Index rows = std::ssize(offsets) - 1;
  if (rows != counts.entities && rows != counts.with_ghosts) {
    throw ShapeError(fmt::format("there are {} offsets, but {} rows need {}", offsets.size(),
                                 counts.entities, counts.entities + 1));
  }
  if (element_size < 1 || offsets.front() != 0 || !std::ranges::is_sorted(offsets) ||
      offsets.back() != bytes / element_size) {
    throw ShapeError(fmt::format(
        "the offsets must rise from 0 to the count of values, which is {}; they go from {} to {}",
        bytes / std::max(element_size, Index{1}), offsets.front(), offsets.back()));
  }
}

/// Converts routes of ragged rows into routes of elements, given the offsets of those rows.
Routes in_elements(Routes routes, std::span<const Index> offsets) {
  for (Route& route : routes) {
    route = {route.rank, offsets[route.first] - offsets[0],
             offsets[route.first + route.count] - offsets[route.first]};
  }
  return routes;
}

}  // namespace
}  // namespace detail

Migration::Migration(std::shared_ptr<const detail::MigrationData> data) : data_(std::move(data)) {}

Index Migration::moved() const {
  return data_->moved;
}

const BalanceReport& Migration::balance() const {
  return data_->balance;
}

Index Migration::new_count() const {
  return data_->after.entities;
}

void Migration::migrate(AnyConstField from, AnyField to) const {
  const detail::Context& context = *data_->context;
  const Index size = detail::row_bytes(from);
  std::vector<std::byte> staged;
  detail::require_agreement(context.comm.get(), data_->call, {{"the bytes in a row", size}}, [&] {
    const AnyConstField result = detail::read_only(to);
    detail::require_field(fmt::format("the field to {}", data_->call), from, data_->before,
                          context.device);
    detail::require_field("the result", result, data_->after, context.device);
    detail::require_same_rows(from, result);
    detail::require_apart(from, result);
    if (!detail::is_dense(to) || detail::is_on_device(context.device, result)) {
      staged.resize(new_count() * size);
    }
  });
  detail::carry_rows(*data_, from, staged.empty() ? to.data : staged.data());
  context.comm.together([&] {
    if (!staged.empty()) {
      detail::unpack_rows(context.device, staged.data(), detail::rows_of(to, 0, new_count()));
    }
  });
}

void Migration::migrate_flat(std::span<const std::byte> from, Index width, Index element_size,
                             Room room) const {
  const Index count = std::ssize(from) / element_size;
  const Index rows = width > 0 ? count / width : 0;
  void* to = nullptr;
  detail::require_agreement(
      data_->context->comm.get(), data_->call,
      {{"the values in a row", width}, {"the bytes in a value", element_size}}, [&] {
        const detail::RowCounts counts = data_->before;
        if (width < 1 || count % width != 0 ||
            (rows != counts.entities && rows != counts.with_ghosts)) {
          throw ShapeError(fmt::format("the field to {} has {} values, but must have {} rows of {}",
                                       data_->call, count, counts.entities, width));
        }
        to = room.make(room.context, new_count() * width);
      });
  detail::carry_rows(*data_, {from.data(), rows, width * element_size},
                     static_cast<std::byte*>(to));
}

std::vector<Index> Migration::migrate_ragged(std::span<const Index> offsets,
                                             std::span<const std::byte> values, Index element_size,
                                             Room room) const {
  const detail::Communicator& comm = data_->context->comm;
  std::vector<Index> lengths;
  std::vector<Index> new_offsets;
  detail::require_agreement(
      comm.get(), fmt::format("{} rows of any length", data_->call),
      {{"the bytes in a value", element_size}}, [&] {
        detail::require_offsets(offsets, std::ssize(values), element_size, data_->before);
        detail::require_on_host("rows of different lengths", {values.data()});
        lengths.resize(offsets.size());
        std::adjacent_difference(offsets.begin(), offsets.end(), lengths.begin());
        new_offsets.resize(new_count() + 1);
      });
  detail::carry_rows(*data_, std::span(lengths).subspan(1),
                     reinterpret_cast<std::byte*>(new_offsets.data() + 1));
  std::partial_sum(new_offsets.begin(), new_offsets.end(), new_offsets.begin());

  const auto copy_rows = [&](std::span<const std::int32_t> rows, std::byte* to) {
    for (const std::int32_t row : rows) {
      to = std::copy_n(values.data() + offsets[row] * element_size, lengths[row + 1] * element_size,
                       to);
    }
    return to;
  };
  std::vector<std::byte> leaving;
  std::byte* arrivals = nullptr;
  detail::Routes outgoing;
  detail::Routes incoming;
  comm.together([&] {
    std::vector<Index> ends{0};
    for (const std::int32_t row : data_->sent) {
      ends.push_back(ends.back() + lengths[row + 1]);
    }
    leaving.resize(ends.back() * element_size);
    copy_rows(data_->sent, leaving.data());
    auto* const to = static_cast<std::byte*>(room.make(room.context, new_offsets.back()));
    arrivals = copy_rows(detail::kept_rows(*data_), to);
    outgoing = detail::in_elements(data_->outgoing, ends);
    incoming =
        detail::in_elements(data_->incoming, std::span(new_offsets).subspan(data_->kept_count()));
  });
  detail::Requests requests;
  detail::start_transfer(comm, outgoing, leaving.data(), incoming, arrivals, element_size,
                         requests);
  requests.wait();
  return new_offsets;
}

}  // namespace kinplace

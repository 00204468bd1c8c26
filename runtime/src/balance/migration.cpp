#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "balance/migration_data.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Returns the GPU that a migration works on: that of its result, or of its input if the result is
/// empty.
ResidentKernels* card_for(const Device& device, const AnyConstField& from, const AnyField& to) {
  return card_of(device, to.rows > 0 ? read_only(to) : from);
}

void clear_rows(ResidentKernels* card, const AnyField& rows) {
  if (rows.rows == 0) {
    return;
  }
  const RowBuffer zeros(card, 1, read_only(rows));
  AnyConstField repeated = read_only(zeros.field());
  if (card != nullptr) {
    card->clear(zeros.field().data, row_bytes(rows));
  } else {
    std::fill_n(zeros.field().data, row_bytes(rows), std::byte{0});
  }
  repeated.rows = rows.rows;
  repeated.row_stride = 0;
  copy_rows(card, repeated, nullptr, rows);
}

/// Collective. Migrates the rows of `from` into `to`, which have been checked.
void carry_rows(const MigrationData& data, const AnyConstField& from, const AnyField& to) {
  const Communicator& comm = data.context->comm;
  const Device& device = data.context->device;
  const AnyField arrivals = rows_of(to, data.kept_count(), item_count(data.incoming));
  const Index filled = data.kept_count() + arrivals.rows;
  RowMessages messages;
  comm.together([&] {
    ResidentKernels* const card = card_for(device, from, to);
    const FieldCopy source(device, card, from);
    messages = {comm, card, data.outgoing, data.incoming, from, &arrivals};
    messages.pack(source.field(), data.sent);
    copy_rows(card, source.field(), data.kept ? &*data.kept : nullptr,
              rows_of(to, 0, data.kept_count()));
    clear_rows(card, rows_of(to, filled, data.after.entities - filled));
  });
  messages.start();
  messages.requests().wait();
  comm.together([&] { messages.deliver(); });
}

/// Returns the bytes of some ragged rows, with neighbouring rows joined.
std::vector<ByteRun> runs_of(std::span<const std::int32_t> rows, std::span<const Index> offsets,
                             Index element_size) {
  std::vector<ByteRun> runs;
  for (const std::int32_t row : rows) {
    if (runs.empty() || runs.back().end != offsets[row] * element_size) {
      runs.push_back({offsets[row] * element_size, 0});
    }
    runs.back().end = offsets[row + 1] * element_size;
  }
  return runs;
}

void copy_runs(ResidentKernels* card, std::byte* to, const std::byte* from,
               std::span<const ByteRun> runs) {
  if (card != nullptr) {
    card->copy_runs(to, from, runs);
    return;
  }
  for (const auto& [begin, end] : runs) {
    to = std::copy(from + begin, from + end, to);
  }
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

/// Copies the ragged rows that stay from `from` to `to`, which have an element in each row, and
/// returns the staged messages for the others.
RowMessages pack_ragged(const MigrationData& data, const AnyConstField& from,
                        std::span<const Index> offsets, const AnyField& to,
                        std::span<const Index> new_offsets) {
  const Device& device = data.context->device;
  require_field("the result", read_only(to), {to.rows, to.rows}, device);
  std::vector<Index> ends{0};
  for (const std::int32_t row : data.sent.on_host()) {
    ends.push_back(ends.back() + offsets[row + 1] - offsets[row]);
  }
  Routes incoming = in_elements(data.incoming, new_offsets.subspan(data.kept_count()));
  const AnyField arrivals = rows_of(to, new_offsets[data.kept_count()], item_count(incoming));
  ResidentKernels* const card = card_for(device, from, to);
  const FieldCopy source(device, card, from);
  RowMessages messages(data.context->comm, card, in_elements(data.outgoing, ends),
                       std::move(incoming), from, &arrivals);
  const Index size = from.element_size;
  copy_runs(card, messages.outbox().data, source.field().data,
            runs_of(data.sent.on_host(), offsets, size));
  messages.stage();
  copy_runs(card, to.data, source.field().data,
            data.kept ? runs_of(data.kept->on_host(), offsets, size)
                      : std::vector{ByteRun{0, offsets[data.kept_count()] * size}});
  return messages;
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
  detail::require_agreement(context.comm.get(), data_->call, {{"the bytes in a row", size}}, [&] {
    const AnyConstField result = detail::read_only(to);
    detail::require_field(fmt::format("the field to {}", data_->call), from, data_->before,
                          context.device);
    detail::require_field("the result", result, data_->after, context.device);
    detail::require_same_rows(from, result);
    detail::require_apart(from, result);
  });
  detail::carry_rows(*data_, from, to);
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
                     {static_cast<std::byte*>(to), new_count(), width * element_size});
}

std::vector<Index> Migration::migrate_ragged(std::span<const Index> offsets,
                                             std::span<const std::byte> values, Index element_size,
                                             Room room) const {
  const detail::Communicator& comm = data_->context->comm;
  AnyConstField from(nullptr, 0, 0);
  std::vector<Index> lengths;
  std::vector<Index> new_offsets;
  detail::require_agreement(
      comm.get(), fmt::format("{} rows of any length", data_->call),
      {{"the bytes in a value", element_size}}, [&] {
        detail::require_offsets(offsets, std::ssize(values), element_size, data_->before);
        from = {values.data(), offsets.back(), element_size};
        detail::require_field("the field", from, {from.rows, from.rows}, data_->context->device);
        lengths.resize(offsets.size());
        std::adjacent_difference(offsets.begin(), offsets.end(), lengths.begin());
        new_offsets.resize(new_count() + 1);
      });
  detail::carry_rows(*data_, std::span(lengths).subspan(1), std::span(new_offsets).subspan(1));
  std::partial_sum(new_offsets.begin(), new_offsets.end(), new_offsets.begin());

  detail::RowMessages messages = comm.together([&] {
    auto* const to = static_cast<std::byte*>(room.make(room.context, new_offsets.back()));
    return detail::pack_ragged(*data_, from, offsets, {to, new_offsets.back(), element_size},
                               new_offsets);
  });
  messages.start();
  messages.requests().wait();
  comm.together([&] { messages.deliver(); });
  return new_offsets;
}

}  // namespace kinplace

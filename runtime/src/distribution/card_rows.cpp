#include "distribution/card_rows.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

// Open MPI and MPICH 4 have this function. With any other MPI its address is null.
// NOLINTNEXTLINE(readability-identifier-naming,readability-redundant-declaration)
extern "C" [[gnu::weak]] int MPIX_Query_cuda_support();

namespace kinplace::detail {
namespace {

bool sends_from_gpus() {
  return MPIX_Query_cuda_support != nullptr && std::getenv("KINPLACE_STAGE_MESSAGES") == nullptr &&
         MPIX_Query_cuda_support() == 1;
}

template <class Byte>
bool has_dense_rows(const BasicAnyField<Byte>& field) {
  return is_dense(rows_of(field, 0, 1));
}

/// Views dense rows as having the columns of `like`.
template <class Byte>
BasicAnyField<Byte> in_columns_of(BasicAnyField<Byte> field, const AnyConstField& like) {
  field.cols = like.cols;
  field.col_stride = field.element_size = like.element_size;
  return field;
}

/// Does what copy_rows does, for fields with the same columns.
void copy_on_host(const AnyConstField& from, const RowList* from_rows, const AnyField& to,
                  const RowList* to_rows, Index count) {
  if (to_rows == nullptr && from_rows != nullptr && is_dense(to)) {
    gather_on_host(from, from_rows->on_host(), to.data);
    return;
  }
  if (to_rows == nullptr && is_dense(to) && is_dense(from)) {
    std::copy_n(from.data, count * row_bytes(to), to.data);
    return;
  }
  const bool in_one = has_dense_rows(from) && has_dense_rows(to);
  const Index pieces = in_one ? 1 : to.cols;
  const Index size = in_one ? row_bytes(to) : to.element_size;
  for (Index i = 0; i < count; ++i) {
    const Index source = from_rows == nullptr ? i : from_rows->on_host()[i];
    const Index target = to_rows == nullptr ? i : to_rows->on_host()[i];
    for (Index col = 0; col < pieces; ++col) {
      std::copy_n(from.data + source * from.row_stride + col * from.col_stride, size,
                  to.data + target * to.row_stride + col * to.col_stride);
    }
  }
}

void copy_alike(ResidentKernels* card, const AnyConstField& from, const RowList* from_rows,
                const AnyField& to, const RowList* to_rows, Index count) {
  if (card == nullptr) {
    copy_on_host(from, from_rows, to, to_rows, count);
    return;
  }
  const auto list = [&](const RowList* rows) {
    return rows == nullptr ? nullptr : rows->on(*card);
  };
  card->copy_rows({byte_rows(from), list(from_rows), byte_rows(to), list(to_rows), count, to.cols,
                   to.element_size});
}

/// Copies dense rows to `into` or from `out_of`, one of which is a GPU and the other null.
void cross_bus(const AnyConstField& from, ResidentKernels* out_of, const AnyField& to,
               ResidentKernels* into) {
  const auto bytes = static_cast<std::size_t>(to.rows * row_bytes(to));
  if (into != nullptr) {
    into->upload(to.data, {from.data, bytes});
  } else {
    out_of->download({to.data, bytes}, from.data);
  }
}

}  // namespace

ResidentKernels* card_of(const Device& device, const AnyConstField& field) {
  return is_on_device(device, field) ? device.backend().resident() : nullptr;
}

void copy_rows(ResidentKernels* card, const AnyConstField& from, const RowList* from_rows,
               const AnyField& to, const RowList* to_rows) {
  const RowList* const either = from_rows != nullptr ? from_rows : to_rows;
  const Index count = either != nullptr ? either->size() : to.rows;
  if (count == 0 || row_bytes(to) == 0) {
    return;
  }
  if (from.cols == to.cols) {
    copy_alike(card, from, from_rows, to, to_rows, count);
  } else if (has_dense_rows(to)) {
    copy_alike(card, from, from_rows, in_columns_of(to, from), to_rows, count);
  } else if (has_dense_rows(from)) {
    copy_alike(card, in_columns_of(from, read_only(to)), from_rows, to, to_rows, count);
  } else {
    const RowBuffer dense(card, count, from);
    copy_alike(card, from, from_rows, dense.field(), nullptr, count);
    copy_alike(card, in_columns_of(read_only(dense.field()), read_only(to)), nullptr, to, to_rows,
               count);
  }
}

void copy_field(const Device& device, const AnyConstField& from, const AnyField& to) {
  ResidentKernels* const out_of = card_of(device, rows_of(from, 0, to.rows));
  ResidentKernels* const into = card_of(device, read_only(to));
  if (out_of == into) {
    copy_rows(into, from, nullptr, to);
  } else {
    const RowBuffer packed(out_of, is_dense(from) ? 0 : to.rows, from);
    const RowBuffer arrived(into, is_dense(to) ? 0 : to.rows, from);
    copy_rows(out_of, from, nullptr, packed.field());
    cross_bus(is_dense(from) ? from : read_only(packed.field()), out_of,
              is_dense(to) ? to : arrived.field(), into);
    copy_rows(into, read_only(arrived.field()), nullptr, rows_of(to, 0, arrived.field().rows));
  }
  wait_for(into);
}

RowBuffer::RowBuffer(ResidentKernels* card, Index rows, const AnyConstField& like,
                     CardMemory kind) {
  const Index bytes = rows * row_bytes(like);
  if (card != nullptr) {
    memory_ = card->allocate(kind, bytes);
  } else if (bytes > 0) {
    memory_ = {operator new(bytes), [](void* own) { operator delete(own); }};
  }
  field_ = packed_like(static_cast<std::byte*>(memory_.get()), rows, like);
}

FieldCopy::FieldCopy(const Device& device, ResidentKernels* card, const AnyConstField& field)
    : field_(field) {
  if (card_of(device, field) != card) {
    copy_ = RowBuffer(card, field.rows, field);
    copy_field(device, field, copy_.field());
    field_ = read_only(copy_.field());
  }
}

RowMessages::RowMessages(const Communicator& comm, ResidentKernels* card, Routes outgoing,
                         Routes incoming, const AnyConstField& like, const AnyField* into)
    : comm_(&comm), card_(card), size_(row_bytes(like)) {
  const bool is_straight = card == nullptr && into != nullptr && is_dense(*into);
  sent_ = make_side(std::move(outgoing), like, nullptr);
  received_ = make_side(std::move(incoming), like, is_straight ? into : nullptr);
  if (into != nullptr && !is_straight) {
    into_ = *into;
  }
}

RowMessages::Side RowMessages::make_side(Routes routes, const AnyConstField& like,
                                         const AnyField* given) const {
  const Index count = item_count(routes);
  const bool is_staged = card_ != nullptr && !sends_from_gpus();
  Side side{.routes = std::move(routes)};
  if (given == nullptr) {
    side.buffer = {card_, count, like, is_staged ? CardMemory::scratch : CardMemory::message};
  }
  side.rows = given == nullptr ? side.buffer.field() : *given;
  if (card_ != nullptr) {
    side.own = route_of(side.routes, comm_->rank());
    std::erase_if(side.routes, [&](const Route& route) { return route.rank == side.own.rank; });
    side.pinned = {*card_, is_staged ? (count - side.own.count) * size_ : 0, CardMemory::pinned};
  }
  // Pinned memory has no room for the rank's own rows.
  for (Route& route : side.routes) {
    route.first -= is_staged && route.first > side.own.first ? side.own.count : 0;
  }
  return side;
}

void RowMessages::cross(const Side& side, bool to_card) const {
  const auto copy = [&](Index in_pinned, Index on_card, Index bytes) {
    std::byte* const pinned = side.pinned.data() + in_pinned;
    std::byte* const rows = side.rows.data + on_card;
    card_->copy(to_card ? rows : pinned, to_card ? pinned : rows, bytes);
  };
  if (const Index before = side.own.first * size_; side.pinned.size() > 0) {
    copy(0, 0, before);
    copy(before, before + side.own.count * size_, side.pinned.size() - before);
  }
}

void RowMessages::stage() {
  cross(sent_, false);
  wait_for(card_);
}

void RowMessages::pack(const AnyConstField& field, const RowList& rows) {
  copy_rows(card_, field, &rows, outbox());
  stage();
}

void RowMessages::start() {
  start_transfer(*comm_, sent_.routes, sent_.for_mpi(), received_.routes, received_.for_mpi(),
                 size_, requests_);
}

AnyConstField RowMessages::arrived() {
  if (card_ != nullptr) {
    cross(received_, true);
    card_->copy(received_.rows.data + received_.own.first * size_,
                sent_.rows.data + sent_.own.first * size_, sent_.own.count * size_);
  }
  if (into_) {
    copy_rows(card_, read_only(received_.rows), nullptr, *into_);
  }
  return read_only(received_.rows);
}

void RowMessages::deliver() {
  (void)arrived();
  wait_for(card_);
}

}  // namespace kinplace::detail

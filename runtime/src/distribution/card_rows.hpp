// Moves the rows of fields within the memory that they lie in, the host's or a GPU's, and between
// ranks. On a GPU only the bytes of messages cross the bus.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "distribution/staging.hpp"
#include "kernels/resident.hpp"
#include "mpi/router.hpp"

namespace kinplace::detail {

/// Returns the kernels of the GPU that holds `field`, or null if the field is empty or on the host.
[[nodiscard]] ResidentKernels* card_of(const Device& device, const AnyConstField& field);

/// Waits for the work that is queued on `card`, unless that is null.
inline void wait_for(ResidentKernels* card) {
  if (card != nullptr) {
    card->wait();
  }
}

template <class Byte>
[[nodiscard]] ByteRows byte_rows(const BasicAnyField<Byte>& field) {
  return {const_cast<std::byte*>(field.data), field.row_stride, field.col_stride};
}

[[nodiscard]] inline Number number_of(NumberType type) {
  return static_cast<Number>(type);
}

/// The part of a pattern that lies on a GPU. It is made on first use, and again for another GPU.
/// It must hold memory of its GPU, if it depends on the GPU at all.
template <class T>
class OnCard {
 public:
  template <class Make>
  const T& get(const ResidentKernels& card, const Make& make) const {
    if (card_ != &card) {
      card_ = nullptr;
      made_.emplace(make());
      card_ = &card;
    }
    return *made_;
  }

 private:
  mutable const ResidentKernels* card_ = nullptr;
  mutable std::optional<T> made_;
};

/// A list of rows that is uploaded once, when a GPU first needs it.
class RowList {
 public:
  RowList() = default;
  RowList(std::vector<std::int32_t> rows) : rows_(std::move(rows)) {}

  [[nodiscard]] Index size() const { return std::ssize(rows_); }
  [[nodiscard]] std::span<const std::int32_t> on_host() const { return rows_; }
  [[nodiscard]] const std::int32_t* on(ResidentKernels& card) const {
    return copy_.get(card, [&] { return CardArray<std::int32_t>(card, rows_); }).data();
  }

 private:
  std::vector<std::int32_t> rows_;
  OnCard<CardArray<std::int32_t>> copy_;
};

/// Copies row from_rows[i] of `from` to row to_rows[i] of `to`. A null list stands for i itself,
/// and without lists all rows of `to` are written. Both fields lie on `card`, where the copy is
/// only queued, or on the host if that is null. Their rows have equally many bytes.
void copy_rows(ResidentKernels* card, const AnyConstField& from, const RowList* from_rows,
               const AnyField& to, const RowList* to_rows = nullptr);

/// Fills `to` with the first rows of `from`, wherever each of them lies, and waits.
void copy_field(const Device& device, const AnyConstField& from, const AnyField& to);

/// Dense rows on `card`, or on the host if that is null. They are uninitialised.
class RowBuffer {
 public:
  RowBuffer() = default;
  /// The rows have the columns and elements of `like`.
  RowBuffer(ResidentKernels* card, Index rows, const AnyConstField& like,
            CardMemory kind = CardMemory::scratch);

  [[nodiscard]] const AnyField& field() const { return field_; }

 private:
  std::shared_ptr<void> memory_;
  AnyField field_{nullptr, 0, 0};
};

/// An input on `card`, or on the host if that is null. It is a copy if the field lies elsewhere.
class FieldCopy {
 public:
  FieldCopy(const Device& device, ResidentKernels* card, const AnyConstField& field);

  [[nodiscard]] const AnyConstField& field() const { return field_; }

 private:
  RowBuffer copy_;
  AnyConstField field_;
};

/// The messages of an exchange of dense rows, which may be repeated. On a GPU they pass through
/// pinned memory, unless MPI is CUDA-aware, and what a rank sends to itself stays on the GPU. Ranks
/// need not agree on where their rows lie. Only start() communicates; the other calls may throw on
/// a single rank.
class RowMessages {
 public:
  RowMessages() = default;
  /// The rows are like those of `like`, and lie on `card`, or on the host if that is null. Those
  /// that arrive are copied to `into`, if it is given.
  RowMessages(const Communicator& comm, ResidentKernels* card, Routes outgoing, Routes incoming,
              const AnyConstField& like, const AnyField* into = nullptr);

  /// Returns the rows to fill before stage(), in the order of the outgoing routes.
  [[nodiscard]] const AnyField& outbox() const { return sent_.rows; }
  /// Makes the outbox ready for MPI. On a GPU it waits for the queued work.
  void stage();
  /// Fills the outbox with the listed rows of `field`, and stages it.
  void pack(const AnyConstField& field, const RowList& rows);

  void start();
  [[nodiscard]] Requests& requests() { return requests_; }

  // Call one of these when the requests have completed.

  /// Returns the dense rows that arrived. On a GPU their copies are only queued.
  [[nodiscard]] AnyConstField arrived();
  /// Fills `into`, and waits.
  void deliver();

 private:
  struct Side {
    Routes routes{};
    Route own{};  ///< On a GPU, the route of this rank to itself, which `routes` then lacks.
    RowBuffer buffer{};
    AnyField rows{nullptr, 0, 0};   ///< The buffer's, or those of `into` if MPI can fill them.
    CardArray<std::byte> pinned{};  ///< It is empty if MPI uses `rows`.

    [[nodiscard]] std::byte* for_mpi() const {
      return pinned.size() > 0 ? pinned.data() : rows.data;
    }
  };

  [[nodiscard]] Side make_side(Routes routes, const AnyConstField& like,
                               const AnyField* given) const;
  /// Queues the copy of a side's messages between its rows and its pinned memory.
  void cross(const Side& side, bool to_card) const;

  const Communicator* comm_ = nullptr;
  ResidentKernels* card_ = nullptr;
  Index size_ = 0;
  Side sent_;
  Side received_;
  std::optional<AnyField> into_;
  Requests requests_;
};

}  // namespace kinplace::detail

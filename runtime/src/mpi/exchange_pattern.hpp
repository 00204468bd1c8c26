#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "mpi/router.hpp"

namespace kinplace::detail {

/// A row on some rank. A negative rank means that there is no such row.
struct Place {
  std::int32_t rank = -1;
  std::int32_t row = 0;

  [[nodiscard]] bool exists() const { return rank >= 0; }
  /// Returns an integer that sorts in the same order as the places.
  [[nodiscard]] std::int64_t key() const { return std::int64_t{rank} << 32 | row; }
  friend auto operator<=>(const Place&, const Place&) = default;
};

/// A reusable pattern for exchanging values with rows on any ranks. The distinct places are
/// numbered in ascending order, and these numbers are called slots.
struct ExchangePattern {
  ExchangePattern() = default;
  /// Collective. Places on the rank `left_out` get no slot.
  ExchangePattern(const Communicator& comm, std::span<const Place> places, int left_out = -1);

  /// Collective. Returns, for each slot, value(row) as evaluated on the rank that owns the row.
  template <class Value>
  [[nodiscard]] auto ask(const Value& value) const {
    return router.reply([&](Index arrival) { return value(rows[arrival]); });
  }

  [[nodiscard]] Index slot_count() const { return item_count(router.outgoing()); }

  std::vector<std::int32_t> slots;  ///< The slot of each given place, or -1.
  Router router;                    ///< Routes each slot to the rank that owns it.
  std::vector<std::int32_t> rows;   ///< This rank's row for each incoming slot.
};

/// Collective. Returns value(row) from each place's own rank, or a default for an empty place.
template <class Value>
[[nodiscard]] auto fetch(const Communicator& comm, std::span<const Place> places,
                         const Value& value) {
  const ExchangePattern pattern(comm, places, comm.rank());
  const auto answers = pattern.ask(value);
  return comm.together([&] {
    std::remove_const_t<decltype(answers)> values(places.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i].exists()) {
        values[i] = pattern.slots[i] < 0 ? value(places[i].row) : answers[pattern.slots[i]];
      }
    }
    return values;
  });
}

}  // namespace kinplace::detail

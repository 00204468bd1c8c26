#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "mpi/router.hpp"

namespace kinplace::detail {

/// A row of one rank, or nowhere.
struct Place {
  std::int32_t rank = -1;
  std::int32_t row = 0;

  [[nodiscard]] bool exists() const { return rank >= 0; }
  /// Orders as places do.
  [[nodiscard]] std::int64_t key() const { return std::int64_t{rank} << 32 | row; }
  friend auto operator<=>(const Place&, const Place&) = default;
};

/// The way from a list of places to their ranks. Each distinct place has a slot, in ascending
/// order.
struct ExchangePattern {
  ExchangePattern() = default;
  /// Collective. Places on the rank `left_out` get no slot.
  ExchangePattern(const Communicator& comm, std::span<const Place> places, int left_out = -1);

  /// Collective. For each slot, its rank's value(row).
  template <class Value>
  [[nodiscard]] auto ask(const Value& value) const {
    return router.reply([&](Index arrival) { return value(rows[arrival]); });
  }

  [[nodiscard]] Index slot_count() const { return item_count(router.outgoing()); }

  std::vector<std::int32_t> slots;  ///< By place, or -1.
  Router router;                    ///< Its items are the slots.
  std::vector<std::int32_t> rows;   ///< By arrival: the rows here that slots stand for.
};

/// Collective. For each place, its rank's value(row); for one that is nowhere, a default value.
template <class Value>
[[nodiscard]] auto fetch(const Communicator& comm, std::span<const Place> places,
                         const Value& value) {
  const ExchangePattern contacts(comm, places, comm.rank());
  const auto answers = contacts.ask(value);
  return comm.together([&] {
    std::remove_const_t<decltype(answers)> values(places.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i].exists()) {
        values[i] = contacts.slots[i] < 0 ? value(places[i].row) : answers[contacts.slots[i]];
      }
    }
    return values;
  });
}

}  // namespace kinplace::detail

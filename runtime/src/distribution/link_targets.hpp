#pragma once

#include <span>
#include <vector>

#include "distribution/directory.hpp"
#include "distribution/id_table.hpp"
#include "mpi/exchange_pattern.hpp"

namespace kinplace::detail {

/// A link from a row to a number that LinkTargets has given.
struct NumberedLink {
  std::int32_t from = 0;
  std::int32_t to = 0;
};

/// Numbers the ids that a rank refers to, and then finds where they are. The number of an own id is
/// its row. Foreign ids follow, in the order in which they are first seen.
class LinkTargets {
 public:
  /// `own` holds this rank's ids, and `index` finds them. Both must outlive this object.
  LinkTargets(const Communicator& comm, std::span<const EntityId> own, const IdIndex& index)
      : comm_(comm), own_(own), index_(index) {}

  [[nodiscard]] std::int32_t number(EntityId id);
  /// Throws InputError for a link that starts from a foreign id. `kind` names the link's target.
  [[nodiscard]] std::vector<NumberedLink> number(std::span<const Link> links, const char* kind);

  /// Collective. Finds the rank and row of every foreign id that has been numbered.
  void locate(const IdDirectory& directory);

  [[nodiscard]] Index own_count() const { return std::ssize(own_); }
  [[nodiscard]] Index count() const { return own_count() + std::ssize(foreign_.ids()); }
  [[nodiscard]] EntityId id(std::int32_t number) const {
    return number < own_count() ? own_[number] : foreign_.ids()[number - own_count()];
  }
  /// Returns the rank and row that locate() found, or an empty place if no rank owns the id.
  [[nodiscard]] Place place(std::int32_t number) const {
    return number < own_count() ? Place{comm_.rank(), number} : places_[number - own_count()];
  }

  /// Throws InputError if no rank owns the link's target.
  void require_owner(NumberedLink link, const char* kind) const;

 private:
  const Communicator& comm_;
  std::span<const EntityId> own_;
  const IdIndex& index_;
  IdTable foreign_;
  std::vector<Place> places_;
};

}  // namespace kinplace::detail

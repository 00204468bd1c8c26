#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "model/names.hpp"

namespace kinplace::detail {

/// A hash table that numbers names in the order in which a reader adds them. NameIndex needs all
/// names at once, and std::unordered_map would allocate for each.
class EntityNames {
 public:
  /// Returns the entity of that name, or not_found.
  [[nodiscard]] EntityIndex find(std::string_view name) const {
    return slots_[probe(name, hash_of(name))].entity;
  }

  [[nodiscard]] EntityIndex find_in_any_form(std::string_view name) const {
    return other_forms_.find(name, [this](std::string_view form) { return find(form); });
  }

  /// Gives the name the next number. Returns false, and changes nothing, if it has one already.
  bool add(std::string_view name) {
    const EntityIndex next = list_.size();
    return number(name) == next;
  }

  /// Returns the name's number, which is the next one if it had none.
  EntityIndex number(std::string_view name) {
    const std::uint32_t hash = hash_of(name);
    Slot& slot = slots_[probe(name, hash)];
    if (slot.entity != not_found) {
      return slot.entity;
    }
    slot = {hash, list_.size()};
    other_forms_.add(name, list_.size());
    list_.push_back(name);
    if (list_.size() > std::ssize(slots_) / 2) {
      grow();
    }
    return list_.size() - 1;
  }

  [[nodiscard]] const NameList& list() const { return list_; }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    EntityIndex entity = not_found;
  };

  [[nodiscard]] std::uint32_t hash_of(std::string_view name) const {
    return static_cast<std::uint32_t>(hash_(name));
  }

  /// Returns the slot that holds `name`, or else the free slot where it belongs.
  [[nodiscard]] std::size_t probe(std::string_view name, std::uint32_t hash) const {
    std::size_t at = hash & (slots_.size() - 1);
    while (slots_[at].entity != not_found &&
           (slots_[at].hash != hash || list_.name(slots_[at].entity) != name)) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return at;
  }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.entity != not_found) {
        slots_[probe(list_.name(slot.entity), slot.hash)] = slot;
      }
    }
  }

  NameHash hash_;
  NameList list_;
  OtherForms other_forms_;
  /// The open-addressing table. Its size is a power of two, and it is at most half full.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
};

}  // namespace kinplace::detail

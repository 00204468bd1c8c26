#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "formats/common/entity_names.hpp"
#include "formats/common/name_table.hpp"

namespace kinplace::detail {

/// Numbers the distinct names in all parts of a file by their first mention, and finds them. A rank
/// that is alone uses a NameIndex, and several use a NameTable. All calls that change or search the
/// directory are collective.
class NameDirectory {
 public:
  /// Sets `numbers` to the number of each of `names`, and leaves in `names` those that are first
  /// mentioned there. They must stay unchanged while the directory is searched.
  NameDirectory(const Peers& peers, NameList& names, std::vector<EntityIndex>& numbers,
                int threads = 1);

  /// Returns the blocks of numbers that the ranks' names have.
  [[nodiscard]] const Firsts& firsts() const { return firsts_; }
  [[nodiscard]] EntityIndex first() const {
    return static_cast<EntityIndex>(firsts_[peers_.rank()]);
  }
  [[nodiscard]] EntityIndex count() const { return static_cast<EntityIndex>(firsts_.back()); }

  /// Return the number of each name, or not_found.
  [[nodiscard]] std::vector<EntityIndex> find(NameSpan wanted) const;
  [[nodiscard]] std::vector<EntityIndex> find_in_any_form(NameSpan wanted);

 private:
  void remove_repeats(NameList& names, std::span<const EntityIndex> repeats,
                      std::vector<EntityIndex>& numbers);

  const Peers& peers_;
  const NameList& names_;
  int threads_;
  Firsts firsts_;
  std::optional<NameIndex> index_;
  OtherForms other_forms_;
  std::optional<NameTable> table_;
  bool knows_other_forms_ = false;
};

/// Lets code that asks for one name at a time run on several ranks. It answers not_found for a name
/// that is new to it, and settle() then looks up all such names at once. The code runs again if a
/// guess was wrong. A rank that is alone gets true answers at once.
class Guesses {
 public:
  using FindAll = std::function<std::vector<EntityIndex>(NameSpan)>;

  Guesses(const Peers& peers, FindAll find_all) : peers_(peers), find_all_(std::move(find_all)) {}

  [[nodiscard]] EntityIndex find(std::string_view name);
  /// Has the next settle() look up a name whose answer is not needed yet.
  void expect(std::string_view name) {
    if (!peers_.is_alone()) {
      asked_.add(name);
    }
  }
  /// Collective. Returns whether this rank has guessed wrongly since the last call.
  bool settle();
  void forget();

 private:
  const Peers& peers_;
  FindAll find_all_;
  EntityNames asked_;
  /// The true answers to the first of the names that were asked for.
  std::vector<EntityIndex> answers_;
};

}  // namespace kinplace::detail

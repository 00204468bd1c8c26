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

  /// Returns the number of each name, or not_found.
  [[nodiscard]] std::vector<EntityIndex> find(NameSpan wanted) const;
  /// This one is for several ranks only.
  [[nodiscard]] std::vector<EntityIndex> find_in_any_form(NameSpan wanted);
  /// These two are for a rank that is alone.
  [[nodiscard]] EntityIndex find(std::string_view name) const;
  [[nodiscard]] EntityIndex find_in_any_form(std::string_view name);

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

/// Lets code that asks for one name at a time run on several ranks. It guesses for a name that is
/// new to it, and settle() then looks up all such names at once. The code runs again if a guess was
/// wrong. A rank that is alone gets true answers at once.
class Guesses {
 public:
  /// `look_up` takes one name on a rank that is alone, and otherwise a NameSpan, collectively.
  template <class LookUp>
  Guesses(const Peers& peers, const LookUp& look_up)
      : peers_(peers), find_one_(look_up), find_all_(look_up) {}

  /// Returns the name's number or not_found. A guess that `is_likely` there returns some number.
  [[nodiscard]] EntityIndex find(std::string_view name, bool is_likely = false);
  /// Has the next settle() look up a name whose answer is not needed yet.
  void expect(std::string_view name);
  /// Collective. Returns whether this rank has wrongly guessed that a name is there, or is not.
  bool settle();
  void forget();

 private:
  static constexpr EntityIndex unguessed = not_found - 1;

  const Peers& peers_;
  std::function<EntityIndex(std::string_view)> find_one_;
  std::function<std::vector<EntityIndex>(NameSpan)> find_all_;
  EntityNames asked_;
  /// The answer for each of those names. The first `settled_` are true, and the others guessed.
  std::vector<EntityIndex> answers_;
  std::size_t settled_ = 0;
};

}  // namespace kinplace::detail

#include "formats/common/name_directory.hpp"

#include <utility>

namespace kinplace::detail {

NameDirectory::NameDirectory(const Peers& peers, NameList& names, std::vector<EntityIndex>& numbers,
                             int threads)
    : peers_(peers), names_(names), threads_(threads) {
  if (peers.is_alone()) {
    index_.emplace(names, numbers, threads);
    firsts_ = {0, names.size()};
    return;
  }
  firsts_ = peers.firsts(names.size());
  std::vector<EntityIndex> repeats = table_.emplace(peers, count()).add(names.span(), first());
  numbers.resize(names.size());
  std::iota(numbers.begin(), numbers.end(), first());
  if (peers.any(!repeats.empty())) {
    const Delivery delivery(peers, repeats.size(),
                            [&](std::size_t at) { return block_of(firsts_, repeats[at]); });
    remove_repeats(names, delivery.send(std::move(repeats)), numbers);
  }
}

void NameDirectory::remove_repeats(NameList& names, std::span<const EntityIndex> repeats,
                                   std::vector<EntityIndex>& numbers) {
  constexpr EntityIndex as_before = -2;
  for (const EntityIndex repeat : repeats) {
    numbers[repeat - first()] = not_found;
  }
  NameList kept;
  NameList others;
  for (EntityIndex at = 0; at < names.size(); ++at) {
    if (numbers[at] == not_found && at > 0 && names.name(at) == names.name(at - 1)) {
      numbers[at] = as_before;
    } else {
      (numbers[at] == not_found ? others : kept).push_back(names.name(at));
    }
  }
  std::swap(names, kept);
  std::exchange(kept, {});  // frees the memory, which assigning would keep
  firsts_ = peers_.firsts(names.size());
  table_->add(names.span(), first());  // no new number exceeds the old one, so the new ones hold
  const std::vector<EntityIndex> found = table_->find(others.span());
  auto other = found.begin();
  for (EntityIndex at = 0, next = first(); at < std::ssize(numbers); ++at) {
    numbers[at] = numbers[at] == as_before   ? numbers[at - 1]
                  : numbers[at] == not_found ? *other++
                                             : next++;
  }
}

std::vector<EntityIndex> NameDirectory::find(NameSpan wanted) const {
  return table_ ? table_->find(wanted) : index_->find_all(wanted, names_, threads_);
}

EntityIndex NameDirectory::find(std::string_view name) const {
  return index_->find(name, names_);
}

std::vector<EntityIndex> NameDirectory::find_in_any_form(NameSpan wanted) {
  if (!std::exchange(knows_other_forms_, true)) {
    table_->add_other_forms(names_.span(), first());
  }
  return table_->find_in_any_form(wanted);
}

EntityIndex NameDirectory::find_in_any_form(std::string_view name) {
  if (!std::exchange(knows_other_forms_, true)) {
    other_forms_.add_all(names_, names_.arena, names_.size());
  }
  return other_forms_.find(name, [this](std::string_view form) { return find(form); });
}

EntityIndex Guesses::find(std::string_view name, bool is_likely) {
  if (peers_.is_alone()) {
    return find_one_(name);
  }
  const EntityIndex at = asked_.number(name);
  if (at == std::ssize(answers_)) {
    answers_.push_back(unguessed);
  }
  return answers_[at] = answers_[at] != unguessed ? answers_[at] : is_likely ? 0 : not_found;
}

void Guesses::expect(std::string_view name) {
  if (!peers_.is_alone() && asked_.number(name) == std::ssize(answers_)) {
    answers_.push_back(unguessed);
  }
}

bool Guesses::settle() {
  if (!peers_.any(answers_.size() > settled_)) {
    return false;
  }
  const NameList& names = asked_.list();
  bool was_wrong = false;
  for (const EntityIndex found :
       find_all_({names.arena, std::span(names.offsets).subspan(settled_)})) {
    const EntityIndex guess = std::exchange(answers_[settled_++], found);
    was_wrong = was_wrong || (guess != unguessed && (guess == not_found) != (found == not_found));
  }
  return was_wrong;
}

void Guesses::forget() {
  asked_ = {};
  answers_.clear();
  settled_ = 0;
}

}  // namespace kinplace::detail

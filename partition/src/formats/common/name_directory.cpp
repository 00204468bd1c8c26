#include "formats/common/name_directory.hpp"

#include <array>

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

std::vector<EntityIndex> NameDirectory::find_in_any_form(NameSpan wanted) {
  if (!std::exchange(knows_other_forms_, true)) {
    table_ ? table_->add_other_forms(names_.span(), first())
           : other_forms_.add_all(names_, names_.arena, names_.size());
  }
  if (table_) {
    return table_->find_in_any_form(wanted);
  }
  std::vector<EntityIndex> numbers(wanted.size());
  for (EntityIndex at = 0; at < wanted.size(); ++at) {
    numbers[at] = other_forms_.find(
        wanted.name(at), [this](std::string_view form) { return index_->find(form, names_); });
  }
  return numbers;
}

EntityIndex Guesses::find(std::string_view name) {
  if (peers_.is_alone()) {
    const std::array<std::int64_t, 2> offsets{0, std::ssize(name)};
    return find_all_({name, offsets})[0];
  }
  const EntityIndex at = asked_.find(name);
  if (at == not_found) {
    asked_.add(name);
  }
  return at != not_found && at < std::ssize(answers_) ? answers_[at] : not_found;
}

bool Guesses::settle() {
  const NameList& names = asked_.list();
  if (!peers_.any(names.size() > std::ssize(answers_))) {
    return false;
  }
  const std::vector<EntityIndex> found =
      find_all_({names.arena, std::span(names.offsets).subspan(answers_.size())});
  answers_.insert(answers_.end(), found.begin(), found.end());
  return std::ranges::count(found, not_found) < std::ssize(found);
}

void Guesses::forget() {
  asked_ = {};
  answers_.clear();
}

}  // namespace kinplace::detail

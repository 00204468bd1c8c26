#include "formats/common/name_table.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "model/huge_pages.hpp"
#include "text/unicode.hpp"

namespace kinplace::detail {

NameTable::NameTable(const Peers& peers, std::int64_t expected)
    : peers_(peers), seed_(peers.all(NameHash::process_seed())[0]) {
  reserve(expected / peers.size());
}

NameTable::Entry NameTable::question_for(std::string_view name) const {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(name.data(), name.size(), seed_);
  return {hash.high64, static_cast<std::uint32_t>(hash.low64),
          static_cast<int>((hash.low64 >> 32) * peers_.size() >> 32)};
}

std::size_t NameTable::home(const Entry& entry) const {
  return (entry.high >> 32) * slots_.size() >> 32;
}

template <class Visit>
void NameTable::for_each_slot(const std::vector<Entry>& entries, const Visit& visit) const {
  constexpr std::size_t ahead = 24;
  for (std::size_t at = 0; at < entries.size(); ++at) {
    if (at + ahead < entries.size()) {
      const Entry* const coming = &slots_[home(entries[at + ahead])];
      __builtin_prefetch(coming);
      __builtin_prefetch(coming + 1);
    }
    const Entry& entry = entries[at];
    std::size_t slot = home(entry);
    while (slots_[slot].number != not_found &&
           (slots_[slot].high != entry.high || slots_[slot].low != entry.low)) {
      slot = slot + 1 == slots_.size() ? 0 : slot + 1;
    }
    visit(entry, slot);
  }
}

void NameTable::reserve(std::size_t count) {
  if (count < slots_.size() / 8 * 7) {
    return;
  }
  std::vector<Entry> old = std::exchange(slots_, {});
  std::erase(old, Entry());
  assign_huge(slots_, count + count * 5 / 8 + 64, {});
  for_each_slot(old, [this](const Entry& entry, std::size_t slot) { slots_[slot] = entry; });
}

template <class Number>
std::vector<EntityIndex> NameTable::insert(NameSpan names, const Number& number_of) {
  std::vector<EntityIndex> displaced;
  in_batches(peers_, names.size(), [&](std::int64_t begin, std::int64_t end) {
    std::vector<Entry> entries(end - begin);
    const Delivery delivery(peers_, entries.size(), [&](std::size_t at) {
      const auto name = static_cast<EntityIndex>(begin + static_cast<std::int64_t>(at));
      entries[at] = question_for(names.name(name));
      return std::exchange(entries[at].number, number_of(name));
    });
    entries = delivery.send(std::move(entries));
    reserve(size_ + entries.size());
    for_each_slot(entries, [&](const Entry& entry, std::size_t slot) {
      if (EntityIndex& held = slots_[slot].number; held == not_found) {
        slots_[slot] = entry;
        ++size_;
      } else {
        displaced.push_back(std::max(held, entry.number));
        held = std::min(held, entry.number);
      }
    });
  });
  return displaced;
}

std::vector<EntityIndex> NameTable::add(NameSpan names, EntityIndex first) {
  return insert(names, [first](EntityIndex at) { return first + at; });
}

void NameTable::add_other_forms(NameSpan names, EntityIndex first) {
  NameList forms;
  std::vector<EntityIndex> numbers;
  for (EntityIndex at = is_ascii(names.arena) ? names.size() : 0; at < names.size(); ++at) {
    if (!is_composed(names.name(at))) {
      forms.push_back(composed(names.name(at)));
      numbers.push_back(first + at);
    }
  }
  if (const std::int64_t count = peers_.sum(forms.size()); count > 0) {
    other_forms_ = std::make_unique<NameTable>(peers_, count);
    other_forms_->insert(forms.span(), [&numbers](EntityIndex at) { return numbers[at]; });
  }
}

std::vector<EntityIndex> NameTable::find(NameSpan wanted) const {
  return ask<EntityIndex>(
      peers_, wanted.size(),
      [&](std::int64_t at) { return question_for(wanted.name(static_cast<EntityIndex>(at))); },
      [](const Entry& question) { return question.number; },
      [](const Entry& question) { return question.low; },
      [this](const std::vector<Entry>& questions) {
        std::vector<EntityIndex> numbers(questions.size());
        for_each_slot(questions, [&](const Entry& question, std::size_t slot) {
          numbers[&question - questions.data()] = slots_[slot].number;
        });
        return numbers;
      });
}

std::vector<EntityIndex> NameTable::find_in_any_form(NameSpan wanted) const {
  std::vector<EntityIndex> numbers = find(wanted);
  NameList forms;
  std::vector<EntityIndex> missed;
  for (EntityIndex at = 0; at < wanted.size(); ++at) {
    if (numbers[at] == not_found && !is_ascii(wanted.name(at))) {
      forms.push_back(composed(wanted.name(at)));
      missed.push_back(at);
    }
  }
  const auto take_from = [&](const NameTable& table) {
    const std::vector<EntityIndex> found = table.find(forms.span());
    for (std::size_t at = 0; at < found.size(); ++at) {
      numbers[missed[at]] = found[at] == not_found ? numbers[missed[at]] : found[at];
    }
  };
  take_from(*this);
  if (other_forms_) {
    take_from(*other_forms_);
  }
  return numbers;
}

}  // namespace kinplace::detail

#include "partition/parts/delivery.hpp"

namespace kinplace::detail {
namespace {

NameList picked(const NameList& names, std::span<const std::int32_t> positions) {
  NameList result;
  result.arena.reserve(names.arena.size());
  result.offsets.reserve(names.offsets.size());
  for (const std::int32_t at : positions) {
    result.push_back(names.name(at));
  }
  return result;
}

/// Returns the blocks of bytes that hold these blocks of names.
Firsts byte_firsts(const NameList& names, Firsts firsts) {
  for (std::int64_t& first : firsts) {
    first = names.offsets[first];
  }
  return firsts;
}

}  // namespace

void Delivery::sort_items() {
  sent_.resize(peers_.size() + 1);
  for (const std::int32_t rank : places_) {
    ++sent_[rank];
  }
  moves_ = peers_.any(sent_[peers_.rank()] < std::ssize(places_));
  if (moves_) {
    received_ = sent_;
    peers_.swap_counts(std::span(received_).first(peers_.size()));
    for (Firsts* counts : {&sent_, &received_}) {
      std::exclusive_scan(counts->begin(), counts->end(), counts->begin(), std::int64_t{0});
    }
  }
  if (std::ranges::is_sorted(places_)) {
    places_ = std::vector<std::int32_t>();
  }
  for (Firsts next = sent_; std::int32_t& place : places_) {
    place = static_cast<std::int32_t>(next[place]++);
  }
}

NameList Delivery::send(NameList items) const {
  if (!places_.empty()) {
    std::vector<std::int32_t> order(places_.size());
    for (std::int32_t item = 0; item < std::ssize(places_); ++item) {
      order[places_[item]] = item;
    }
    items = picked(items, order);
  }
  return moves_ ? carry(items, sent_, received_) : std::move(items);
}

std::vector<std::string> Delivery::send(std::vector<std::string> items) const {
  if (moves_) {
    NameList texts;
    for (const std::string& item : std::exchange(items, {})) {
      texts.push_back(item);
    }
    texts = send(std::move(texts));
    for (EntityIndex at = 0; at < texts.size(); ++at) {
      items.emplace_back(texts.name(at));
    }
  }
  return items;
}

NameList Delivery::answer(NameList answers) const {
  answers = moves_ ? carry(answers, received_, sent_) : std::move(answers);
  return places_.empty() ? std::move(answers) : picked(answers, places_);
}

NameList Delivery::carry(const NameList& items, const Firsts& out, const Firsts& in) const {
  NameList arrivals;
  {
    std::vector<std::int64_t> sizes(items.offsets.size());
    std::adjacent_difference(items.offsets.begin(), items.offsets.end(), sizes.begin());
    arrivals.offsets.resize(in.back() + 1);
    peers_.transfer(sizes.data() + 1, out, arrivals.offsets.data() + 1, in, sizeof(sizes[0]));
  }
  std::partial_sum(arrivals.offsets.begin(), arrivals.offsets.end(), arrivals.offsets.begin());
  arrivals.arena.resize(arrivals.offsets.back());
  peers_.transfer(items.arena.data(), byte_firsts(items, out), arrivals.arena.data(),
                  byte_firsts(arrivals, in), 1);
  return arrivals;
}

std::string fetch_name(const Peers& peers, const Firsts& firsts, NameSpan own,
                       std::int64_t number) {
  std::optional<std::string> name;
  if (block_of(firsts, number) == peers.rank()) {
    name = own.name(static_cast<EntityIndex>(number - firsts[peers.rank()]));
  }
  return peers.first(name).value_or("");
}

void keep_earliest(const Peers& peers, NameMap<Sighting>& own) {
  if (peers.is_alone()) {
    return;
  }
  NameList keys;
  NameList texts;
  std::vector<std::int64_t> lines;
  for (const auto& [key, sighting] : own) {
    keys.push_back(key);
    texts.push_back(sighting.text);
    lines.push_back(sighting.line);
  }
  const NameHash hash{peers.all(NameHash::process_seed())[0]};
  const Delivery delivery(peers, own.size(), [&](std::size_t at) {
    return static_cast<int>(hash(keys.name(static_cast<EntityIndex>(at))) % peers.size());
  });
  keys = delivery.send(std::move(keys));
  texts = delivery.send(std::move(texts));
  lines = delivery.send(std::move(lines));

  NameMap<std::int32_t, std::string_view> earliest;
  for (std::int32_t at = 0; at < keys.size(); ++at) {
    std::int32_t& best = earliest.try_emplace(keys.name(at), at).first->second;
    best = lines[at] < lines[best] ? at : best;
  }
  std::vector<std::int32_t> winners(keys.size());
  for (std::int32_t at = 0; at < keys.size(); ++at) {
    winners[at] = earliest[keys.name(at)];
    lines[at] = lines[winners[at]];
  }
  texts = delivery.answer(picked(texts, winners));
  lines = delivery.answer(std::move(lines));
  for (EntityIndex at = 0; auto& [key, sighting] : own) {
    sighting = {lines[at], std::string(texts.name(at))};
    ++at;
  }
}

std::optional<Sighting> first_sighting(const Peers& peers, const std::optional<Sighting>& own) {
  Parcel parcel;
  if (own) {
    parcel.put(own->line);
    parcel.put(own->text);
  }
  parcel = peers.first(std::move(parcel));
  if (!parcel.has_more()) {
    return std::nullopt;
  }
  return Sighting{parcel.take<std::int64_t>(), parcel.take<std::string>()};
}

}  // namespace kinplace::detail

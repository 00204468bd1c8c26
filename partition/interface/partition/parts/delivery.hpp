// Moves the items of a file's parts between ranks. All calls that take or hold Peers are
// collective.
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "partition/parts/peers.hpp"
#include "partition/text/name_hash.hpp"
#include "partition/text/name_list.hpp"

namespace kinplace::detail {

/// A pattern in which each of a rank's items goes to one rank. Items arrive by sender and then in
/// the sender's order, so rows arrive in the order of the file. If no item leaves its rank, nothing
/// is copied.
class Delivery {
 public:
  /// Calls destination(item) for the items in order, unless this rank is alone.
  template <class Destination>
  Delivery(const Peers& peers, std::size_t count, const Destination& destination) : peers_(peers) {
    if (!peers.is_alone()) {
      places_.resize(count);
      for (std::size_t item = 0; item < count; ++item) {
        places_[item] = destination(item);
      }
      sort_items();
    }
  }

  /// Tells whether any item of any rank leaves it.
  [[nodiscard]] bool moves() const { return moves_; }

  /// Sends a value for each item, and returns those that arrive.
  template <class T>
  [[nodiscard]] std::vector<T> send(std::vector<T> items) const {
    if (!places_.empty()) {
      std::vector<T> sorted(items.size());
      for (std::size_t item = 0; item < items.size(); ++item) {
        sorted[places_[item]] = items[item];
      }
      items = std::move(sorted);
    }
    return moves_ ? carry(items, sent_, received_) : std::move(items);
  }
  [[nodiscard]] NameList send(NameList items) const;
  [[nodiscard]] std::vector<std::string> send(std::vector<std::string> items) const;

  /// Sends a value back for each arrival, and returns the value for each item.
  template <class T>
  [[nodiscard]] std::vector<T> answer(std::vector<T> answers) const {
    answers = moves_ ? carry(answers, received_, sent_) : std::move(answers);
    std::vector<T> by_item(places_.size());
    for (std::size_t item = 0; item < places_.size(); ++item) {
      by_item[item] = answers[places_[item]];
    }
    return places_.empty() ? std::move(answers) : std::move(by_item);
  }
  [[nodiscard]] NameList answer(NameList answers) const;

 private:
  /// Turns each item's destination in `places_` into its place, and tells the ranks their counts.
  void sort_items();

  template <class T>
  [[nodiscard]] std::vector<T> carry(const std::vector<T>& items, const Firsts& out,
                                     const Firsts& in) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> arrivals(in.back());
    peers_.transfer(items.data(), out, arrivals.data(), in, sizeof(T));
    return arrivals;
  }
  [[nodiscard]] NameList carry(const NameList& items, const Firsts& out, const Firsts& in) const;

  const Peers& peers_;
  /// The place of each item when they are sorted by destination. It is empty if they are already.
  std::vector<std::int32_t> places_;
  Firsts sent_;
  Firsts received_;
  bool moves_ = false;
};

/// Calls work(begin, end) on ranges that cover [0, count), equally often on all ranks. A batch fits
/// the cache, unless that would make its messages very short.
template <class Work>
void in_batches(const Peers& peers, std::int64_t count, const Work& work) {
  const std::int64_t batch = std::max(1 << 15, 64 * peers.size());
  const std::int64_t most = peers.most(count);
  for (std::int64_t begin = 0; begin < most; begin += batch) {
    work(std::min(begin, count), std::min(begin + batch, count));
  }
}

/// Sends question(i), for each i below `count`, to the rank home(question), where answer(questions)
/// returns the answers to a batch. A question that is repeated often, as the parent of a huge
/// family is, travels only a few times in a batch; code(question) spreads them over 32 bits.
template <class Answer, class Question, class Home, class Code, class Respond>
[[nodiscard]] std::vector<Answer> ask(const Peers& peers, std::int64_t count,
                                      const Question& question, const Home& home, const Code& code,
                                      const Respond& answer) {
  std::vector<Answer> answers;
  answers.reserve(count);
  in_batches(peers, count, [&](std::int64_t begin, std::int64_t end) {
    std::vector<decltype(question(0))> asked(end - begin);
    std::vector<std::int32_t> asked_as(end - begin);
    std::array<std::int32_t, 1024> recent{};
    std::int32_t kept = 0;
    for (std::int64_t at = begin; at < end; ++at) {
      const auto next = asked[kept] = question(at);
      std::int32_t& last = recent[static_cast<std::uint32_t>(code(next)) >> 22];
      last = asked[last] == next ? last : kept;
      kept += last == kept ? 1 : 0;
      asked_as[at - begin] = last;
    }
    asked.resize(kept);
    const Delivery delivery(peers, kept, [&](std::size_t at) { return home(asked[at]); });
    const std::vector<Answer> heard = delivery.answer(answer(delivery.send(std::move(asked))));
    for (const std::int32_t at : asked_as) {
      answers.push_back(heard[at]);
    }
  });
  return answers;
}

/// Spreads the numbers of items over 32 bits.
[[nodiscard]] inline std::uint32_t code_of_item(std::int64_t item) {
  return static_cast<std::uint32_t>(item) * 2654435761U;
}

/// Returns the values of the `wanted` items of an array whose blocks the ranks hold in `own`.
template <class T>
[[nodiscard]] std::vector<T> fetch(const Peers& peers, const Firsts& firsts,
                                   const std::vector<T>& own, std::span<const EntityIndex> wanted) {
  const auto look_up = [&, first = firsts[peers.rank()]](std::span<const EntityIndex> items) {
    std::vector<T> values(items.size());
    for (std::size_t at = 0; at < items.size(); ++at) {
      values[at] = own[items[at] - first];
    }
    return values;
  };
  if (peers.is_alone()) {
    return look_up(wanted);
  }
  return ask<T>(
      peers, std::ssize(wanted), [wanted](std::int64_t at) { return wanted[at]; },
      [&firsts](EntityIndex item) { return block_of(firsts, item); },
      [](EntityIndex item) { return code_of_item(item); }, look_up);
}

/// Returns the name with this number among those whose blocks the ranks hold in `own`. All ranks
/// pass the same number.
[[nodiscard]] std::string fetch_name(const Peers& peers, const Firsts& firsts, NameSpan own,
                                     std::int64_t number);

/// A text, and the line of a file on which it stands.
struct Sighting {
  std::int64_t line = 0;
  std::string text{};
};

/// Gives each key of `own` the earliest sighting that any rank has for that key.
void keep_earliest(const Peers& peers, NameMap<Sighting>& own);

/// Returns the sighting of the lowest rank that has one.
[[nodiscard]] std::optional<Sighting> first_sighting(const Peers& peers,
                                                     const std::optional<Sighting>& own);

}  // namespace kinplace::detail

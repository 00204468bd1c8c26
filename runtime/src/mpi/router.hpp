#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <kinplace/kernels/matrix_view.hpp>

#include "runtime/communicator.hpp"

namespace kinplace::detail {

/// The items numbered [first, first + count) that go to, or come from, one rank.
struct Route {
  int rank = 0;
  Index first = 0;
  Index count = 0;
};

/// Routes in ascending order of rank, whose ranges of items follow each other with no gaps.
using Routes = std::vector<Route>;

[[nodiscard]] inline Index item_count(const Routes& routes) {
  return routes.empty() ? 0 : routes.back().first + routes.back().count;
}

/// Returns the route to or from `rank`, which is empty if there is none.
[[nodiscard]] Route route_of(const Routes& routes, int rank);

/// Starts sending items along `outgoing`, and receiving those of `incoming`.
void start_transfer(const Communicator& comm, const Routes& outgoing, const void* from,
                    const Routes& incoming, void* to, Index item_size, Requests& requests);

/// A sparse all-to-all pattern in which each of a rank's items goes to one rank. Items arrive by
/// sender, and then in the sender's order. All calls that communicate are collective, and an
/// exception from a callback is thrown on every rank.
class Router {
 public:
  Router() = default;
  /// Collective. Routes `count` items. An item whose destination is negative is not sent.
  Router(const Communicator& comm, Index count, const std::function<int(Index item)>& destination);

  /// Returns the numbers of the items that are sent, in the order of outgoing().
  [[nodiscard]] const std::vector<std::int32_t>& order() const { return order_; }
  [[nodiscard]] const Routes& outgoing() const { return outgoing_; }
  [[nodiscard]] const Routes& incoming() const { return incoming_; }

  /// Sends make(item) for each item, and returns what arrives.
  template <class Make>
  [[nodiscard]] auto deliver(const Make& make) const {
    return carry(outgoing_, incoming_, [&](Index position) { return make(order_[position]); });
  }

  /// Sends answer(arrival) back for each arrival, and returns the answers to the items of order().
  template <class Answer>
  [[nodiscard]] auto reply(const Answer& answer) const {
    return carry(incoming_, outgoing_, answer);
  }

  /// Sends question(item) for each of `count` items, and returns answer(question) as the receiving
  /// rank evaluates it. An item that is not sent gets `none`.
  template <class T, class Question, class Answer>
  [[nodiscard]] std::vector<T> ask(Index count, T none, const Question& question,
                                   const Answer& answer) const {
    std::vector<T> answers;
    const auto asked = deliver(question);
    const std::vector<T> replies = reply([&](Index arrival) { return answer(asked[arrival]); });
    comm_->together([&] { answers.assign(count, none); });
    for (std::size_t position = 0; position < replies.size(); ++position) {
      answers[order_[position]] = replies[position];
    }
    return answers;
  }

 private:
  template <class Make, class T = std::decay_t<std::invoke_result_t<Make, Index>>>
  [[nodiscard]] std::vector<T> carry(const Routes& out, const Routes& in, const Make& make) const {
    std::vector<T> sent;
    std::vector<T> received;
    comm_->together([&] {
      sent.resize(item_count(out));
      for (Index position = 0; position < std::ssize(sent); ++position) {
        sent[position] = make(position);
      }
      received.resize(item_count(in));
    });
    Requests requests;
    start_transfer(*comm_, out, sent.data(), in, received.data(), sizeof(T), requests);
    requests.wait();
    return received;
  }

  const Communicator* comm_ = nullptr;
  std::vector<std::int32_t> order_;
  Routes outgoing_;
  Routes incoming_;
};

/// Collective. Sends each item to the rank that `destination` gives for it.
template <class T, class Destination>
[[nodiscard]] std::vector<T> send_each(const Communicator& comm, const std::vector<T>& items,
                                       const Destination& destination) {
  const Router router(comm, std::ssize(items),
                      [&](Index item) { return destination(items[item]); });
  return router.deliver([&](Index item) { return items[item]; });
}

/// Throws InputError if `count` is too large for a rank's 32-bit indices. `things` names them.
void require_rank_count(Index count, const char* things);

}  // namespace kinplace::detail

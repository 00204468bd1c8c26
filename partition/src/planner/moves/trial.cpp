#include "planner/moves/trial.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kinplace::detail {
namespace {

/// A search ends when its loss is so large that the square exceeds this many times the sum of its
/// steps' squares, since a random walk would hardly come back (after Osipov and Sanders).
constexpr double hopeless = 4;
/// No vertex is queued whose move loses more than this share of its affinity to its node.
constexpr double most_loss = 0.5;
/// A move keeps current the gains of all pins only on nets up to this size.
constexpr std::size_t largest_copied_net = 40;

}  // namespace

Trial::Trial(Gains& gains)
    : gains_(gains),
      reader_(gains.reader()),
      placement_(gains.placement()),
      graph_(placement_.graph()),
      loads_(placement_.loads()),
      copy_index_(graph_.vertex_count(), unlabelled),
      share_index_(graph_.is_plain() ? 0 : graph_.net_count(), unlabelled) {}

void Trial::search(std::span<const Vertex> seeds, const SearchTerms& terms, Findings& findings) {
  terms_ = &terms;
  if (std::exchange(batch_, terms.batch) != terms.batch) {
    loads_ = placement_.loads();
  }
  work_ = 0;
  findings.moves.clear();
  findings.kept = 0;
  for (const Vertex seed : seeds) {
    follow(copy_of(seed));
  }
  double gain = 0;  // since the best prefix
  std::size_t last_gain = 0;
  double squares = 0;
  while (findings.moves.size() < last_gain + terms.patience && work_ < terms.most_work) {
    const std::optional<double> more = step(findings);
    if (!more) {
      break;
    }
    gain += *more;
    squares += *more * *more;
    if (gain < 0 && gain * gain > hopeless * squares) {
      break;
    }
    if (gain >= 0) {
      findings.kept = findings.moves.size();
      squares = 0;
      last_gain = std::exchange(gain, 0) > 0 ? findings.kept : last_gain;
    }
  }
  findings.work = work_;
  undo(findings);
}

/// Returns the number of the vertex's copy, or `unlabelled` if the vertex may not move.
std::int32_t Trial::copy_of(Vertex vertex) {
  std::int32_t& index = copy_index_[vertex];
  if (index != unlabelled) {
    return copies_[index].is_fixed ? unlabelled : index;
  }
  if (terms_->locked.contains(vertex)) {
    return unlabelled;
  }
  const Gains::Row row = gains_.row(vertex, reader_);
  const auto first = static_cast<std::int32_t>(links_.size());
  const auto size = static_cast<std::int32_t>(row.links.size());
  links_.resize(first + size + 2);
  std::ranges::copy(row.links, links_.begin() + first);
  copies_.push_back({vertex, placement_.node_of(vertex), row.base, first, size, size + 2,
                     std::numeric_limits<double>::quiet_NaN(), false, false});
  work_ += 1 + size;
  return index = static_cast<std::int32_t>(copies_.size() - 1);
}

void Trial::change(std::int32_t copy, NodeId node, Weight amount) {
  if (copy == unlabelled) {
    return;
  }
  Copy& row = copies_[copy];
  if (node == row.node) {
    row.base -= amount;
    return;
  }
  std::int32_t at = 0;
  while (at < row.size && links_[row.first + at].node != node) {
    ++at;
  }
  work_ += at / 4;
  if (at == row.capacity) {
    const auto first = static_cast<std::int32_t>(links_.size());
    links_.resize(first + (row.capacity *= 2));
    std::copy_n(links_.begin() + std::exchange(row.first, first), row.size, links_.begin() + first);
  }
  Gains::Link& link = links_[row.first + at];
  link = {amount + (at < row.size ? link.weight : 0), node};
  row.size = std::max(row.size, at + 1);
  if (amount > 0 && static_cast<double>(link.weight) > row.best_link) {
    row.best_link = std::max(row.best_link, worth(row, link, row.best_link));
  }
}

inline double Trial::worth(const Copy& copy, const Gains::Link& link, double least) const {
  double value =
      static_cast<double>(link.weight) - placement_.migration_cost(copy.vertex, link.node);
  if (value < least || link.weight <= 0) {
    return -forbidden;
  }
  if (const Weight burden = loads_.burden(copy.vertex, link.node); burden > 0) {
    value -= terms_->price * static_cast<double>(burden);
  }
  return value >= least && placement_.permits(copy.vertex, link.node) ? value : -forbidden;
}

inline double Trial::worth_of_leaving(const Copy& copy) const {
  const double price = terms_->price == forbidden ? 0 : terms_->price;
  return static_cast<double>(copy.base) +
         (price == 0 ? 0 : price * static_cast<double>(loads_.relief(copy.vertex, copy.node)));
}

/// Returns the best link, and among equals that to the roomiest node. It also sets `best_link`.
Gains::Link Trial::choose(Copy& copy) {
  Gains::Link best{0, unlabelled};
  double most = -forbidden;
  for (const Gains::Link& link : std::span(links_).subspan(copy.first, copy.size)) {
    const double value = worth(copy, link, most);
    if (value > most || (value == most && best.node != unlabelled &&
                         loads_.room(link.node) > loads_.room(best.node))) {
      best = link;
      most = value;
    }
  }
  work_ += copy.size;
  copy.best_link = most;
  return best;
}

void Trial::follow(std::int32_t copy) {
  if (copy != unlabelled && !std::exchange(copies_[copy].is_follower, true)) {
    followers_.push_back(copy);
  }
}

void Trial::enqueue_followers() {
  for (const std::int32_t follower : followers_) {
    Copy& copy = copies_[follower];
    copy.is_follower = false;
    if (std::isnan(copy.best_link)) {
      choose(copy);
    }
    if (copy.best_link > -forbidden &&
        copy.best_link + worth_of_leaving(copy) >= most_loss * static_cast<double>(copy.base)) {
      queue_.set(follower, copy.best_link + worth_of_leaving(copy));
    }
  }
  followers_.clear();
}

/// Makes the best move in the queue, and returns its value. Keys are raised at once, but lowered
/// only here.
std::optional<double> Trial::step(Findings& findings) {
  for (enqueue_followers(); !queue_.empty();) {
    Copy& copy = copies_[queue_.top()];
    const Vertex vertex = copy.vertex;
    const NodeId from = copy.node;
    const auto [affinity, to] = choose(copy);
    const double value = copy.best_link + worth_of_leaving(copy);
    if (to != unlabelled && value < queue_.top_key()) {
      queue_.set(queue_.top(), value);
      continue;
    }
    queue_.pop();
    // Every search of a batch would move the same hub, and spend all its work on that.
    const bool is_hub = 8 * graph_.degree(vertex) > terms_->most_work;
    if (to == unlabelled || is_hub || !loads_.may_leave(vertex, from)) {
      continue;
    }
    copy.is_fixed = true;
    loads_.move(vertex, from, to);
    findings.moves.push_back({vertex, to});
    work_ += graph_.degree(vertex);
    if (graph_.is_plain()) {
      move_ends(vertex, from, to);
      return value;
    }
    Weight surprise = -(copy.base + affinity);
    for (const Net net : graph_.nets(vertex)) {
      surprise += move_pin(net, vertex, from, to);
    }
    return value + static_cast<double>(surprise);
  }
  return std::nullopt;
}

void Trial::move_ends(Vertex vertex, NodeId from, NodeId to) {
  for (const Arc& arc : graph_.arcs(vertex)) {
    if (const std::int32_t copy = copy_of(arc.to); copy != unlabelled) {
      change(copy, from, -arc.weight);
      change(copy, to, arc.weight);
      follow(copies_[copy].node == to ? unlabelled : copy);
    }
  }
}

/// Returns the exact gain on this net. Only the gains of a small net's pins are all kept current.
Weight Trial::move_pin(Net net, Vertex vertex, NodeId from, NodeId to) {
  const Weight weight = graph_.net_weight(net);
  const Placement::Share left = change_share(net, from, vertex, -1);
  const Placement::Share joined = change_share(net, to, vertex, 1);
  const Weight gain = (left.count == 0 ? weight : 0) - (joined.count == 1 ? weight : 0);
  if (is_wide(placement_, net)) {
    return gain;
  }
  if (joined.count == 2) {
    change(copy_of(joined.pin_xor ^ vertex), to, weight);
  }
  if (left.count == 1) {
    const std::int32_t copy = copy_of(left.pin_xor);
    follow(copy);
    change(copy, from, -weight);
  }
  const auto pins = graph_.pins(net);
  if (pins.size() > largest_copied_net ||
      (joined.count > 1 && (left.count == 1 || left.count > few_pins))) {
    return gain;
  }
  work_ += std::ssize(pins);
  for (const Vertex pin : pins) {
    if (joined.count == 1) {
      const std::int32_t copy = copy_of(pin);
      follow(copy);
      change(copy, to, weight);
    } else if (left.count > 1 && placement_.node_of(pin) == from) {
      follow(copy_of(pin));
    }
    if (left.count == 0) {
      change(copy_index_[pin], from, -weight);
    }
  }
  return gain;
}

Placement::Share Trial::change_share(Net net, NodeId node, Vertex pin, std::int32_t amount) {
  std::int32_t at = share_index_[net];
  while (at != unlabelled && shares_[at].share.node != node) {
    at = shares_[at].next;
  }
  if (at == unlabelled) {
    at = static_cast<std::int32_t>(shares_.size());
    shares_.push_back({placement_.share(net, node), net, std::exchange(share_index_[net], at)});
    work_ += std::ssize(placement_.shares(net)) / 4;
  }
  Placement::Share& share = shares_[at].share;
  return share = {node, share.count + amount, share.pin_xor ^ pin};
}

void Trial::undo(const Findings& findings) {
  for (const auto [vertex, to] : findings.moves) {
    loads_.move(vertex, to, placement_.node_of(vertex));
  }
  for (const Copy& copy : copies_) {
    copy_index_[copy.vertex] = unlabelled;
  }
  for (const ChangedShare& changed : shares_) {
    share_index_[changed.net] = unlabelled;
  }
  copies_.clear();
  links_.clear();
  shares_.clear();
  followers_.clear();
  queue_.clear();
}

}  // namespace kinplace::detail

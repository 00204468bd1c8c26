// Greedy packing under rules, with no regard to nets. The most confined vertices come first, each
// apart group together, and then the heaviest. Each takes the roomiest node that its rules allow,
// among a bounded number of candidates, so it takes near-linear time.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "planner/packing/packing.hpp"

namespace kinplace::detail {

/// Finds the roomiest nodes of a domain in logarithmic time, while the rooms shrink. A room that
/// grows may be overlooked.
class DomainRooms {
 public:
  /// `rooms` has the room of each node, and is read whenever a node is asked for.
  DomainRooms(const Domains& domains, std::span<const Weight> rooms)
      : domains_(&domains), rooms_(rooms) {}

  /// Returns the roomiest node that `accept` takes, if it is among the `tries` roomiest. The domain
  /// is not `anywhere`.
  template <class Predicate>
  std::optional<NodeId> roomiest_that(Domain domain, const Predicate& accept, std::int64_t tries) {
    const std::span<const NodeId> nodes = domains_->nodes(domain);
    const auto found =
        order_of(domain).roomiest_that([&](NodeId at) { return accept(nodes[at]); }, tries);
    return found ? std::optional(nodes[*found]) : std::nullopt;
  }
  NodeId roomiest(Domain domain) { return domains_->nodes(domain)[order_of(domain).roomiest()]; }

 private:
  /// Returns the domain's nodes by their position in it, with the roomiest up to date.
  Rooms& order_of(Domain domain);

  const Domains* domains_;
  std::span<const Weight> rooms_;
  std::map<Domain, Rooms> orders_;
};

/// Returns the packing, which may miss the limits. It is empty if some vertex finds no node.
[[nodiscard]] Assignment pack_by_rules(const VertexData& vertices, const Goal& goal);

}  // namespace kinplace::detail

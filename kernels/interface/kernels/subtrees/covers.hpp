// Describes each entity's descendants by a few ranges of positions (Agrawal, Borgida and Jagadish,
// "Efficient Management of Transitive Relationships in Large Data and Knowledge Bases"). Every
// entity keeps the link to its deepest parent, and the resulting forest is numbered in pre-order,
// so that each of its subtrees is one range. An entity's cover is the union of its own position and
// its children's covers. The cost follows the links times the ranges in a cover, and not the pairs
// of ancestor and descendant. Across ranks, each of the four passes takes a round of messages for
// each change of rank along the worst path.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <kinplace/kernels/segments.hpp>

#include "kernels/subtrees/range_table.hpp"

namespace kinplace::detail {

/// An entity on some rank. A negative rank means that there is none.
struct Address {
  std::int32_t rank = -1;
  std::int32_t row = 0;

  friend bool operator==(const Address&, const Address&) = default;
};

/// The ranks that hold a hierarchy. As it stands, it is one process that holds everything.
class CoverRanks {
 public:
  using Words = std::vector<std::int32_t>;

  virtual ~CoverRanks() = default;

  [[nodiscard]] virtual int rank() const { return 0; }
  [[nodiscard]] virtual int size() const { return 1; }
  /// Throws if this rank cannot afford to hold that many ranges.
  virtual void require_room(Index ranges) const = 0;
  /// Collective. Runs local work, and throws on all ranks if it throws on any.
  virtual void together(const std::function<void()>& work) const { work(); }
  /// Collective. Sends each rank its outbox, and fills `inbox`. Returns false if all were empty.
  virtual bool exchange(const std::vector<Words>& /*outboxes*/, Words& /*inbox*/) const {
    return false;
  }
  /// Collective. Returns the sum of the lower ranks' counts.
  [[nodiscard]] virtual Index sum_before(Index /*count*/) const { return 0; }
};

struct Covers {
  std::vector<std::int32_t> positions;
  /// For each entity that is a parent, the positions of itself and its descendants, in order.
  std::vector<std::vector<RowRange>> ranges;
};

/// Collective. Finds the covers of this rank's `entities`, of which all ranks have under 2^31. Each
/// of `families` lists children on this rank, and has its parent at the same index of `parents`.
/// Throws ShapeError for a cycle.
[[nodiscard]] Covers find_covers(const CoverRanks& ranks, Index entities, const Segments& families,
                                 std::span<const Address> parents);

}  // namespace kinplace::detail

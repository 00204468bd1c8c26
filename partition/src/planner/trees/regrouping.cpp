#include "planner/trees/regrouping.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace kinplace::detail {
namespace {

/// A child, and the weight of the descendants to keep room for beside it.
struct Member {
  Vertex vertex;
  Weight below;
};

class Dealer {
 public:
  Dealer(const Families& families, Weight limit)
      : families_(families),
        weights_(families.vertex_weights()),
        limit_(limit),
        family_of_(weights_.size(), unlabelled) {
    for (FamilyIndex family = 0; family < families.count(); ++family) {
      if (families.parent(family) != unlabelled && families.weight(family) > 0) {
        family_of_[families.parent(family)] = family;
      }
    }
  }

  /// Fills the family's pieces one after another, unless that takes more or fewer of them.
  bool deal(FamilyIndex family, Labels& pieces) {
    const std::vector<std::int32_t> labels = labels_of(family, pieces);
    std::vector<Member> members = lightest_subtrees_first(family);
    Weight spare = spare_room(family, std::ssize(labels));
    for (Member& member : members) {
      member.below = member.below <= spare ? member.below : 0;
      spare -= member.below;
    }
    std::ranges::reverse(members);  // any further room turns up on the last node
    Weight room = limit_;
    std::vector<std::uint32_t> turns;
    std::uint32_t turn = 0;
    for (const auto [vertex, below] : members) {
      if (weights_[vertex] > room) {
        room = limit_;
        ++turn;
      }
      room -= weights_[vertex];
      room -= below <= room ? below : 0;
      turns.push_back(turn);
    }
    for (std::size_t i = 0; i < members.size() && turn + 1 == labels.size(); ++i) {
      pieces.of[members[i].vertex] = labels[turns[i]];
    }
    return turn + 1 == labels.size();
  }

 private:
  [[nodiscard]] std::vector<std::int32_t> labels_of(FamilyIndex family,
                                                    const Labels& pieces) const {
    std::vector<std::int32_t> labels;
    for (const Vertex child : families_.children(family)) {
      if (labels.empty() || labels.back() != pieces.of[child]) {
        labels.push_back(pieces.of[child]);
      }
    }
    std::ranges::sort(labels);
    labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
    return labels;
  }

  /// Returns the room that the family leaves on `nodes` nodes, even if each but the last ends in a
  /// gap that no child fits.
  [[nodiscard]] Weight spare_room(FamilyIndex family, std::int64_t nodes) const {
    Weight load = 0;
    Weight heaviest = 1;
    for (const Vertex child : families_.children(family)) {
      load += weights_[child];
      heaviest = std::max(heaviest, weights_[child]);
    }
    const Weight filled = limit_ - heaviest + 1;
    return nodes - 1 > load / filled ? limit_
                                     : std::max<Weight>(limit_ - load + (nodes - 1) * filled, 0);
  }

  /// Returns the children by ascending weight of their descendants, with the childless ones last.
  std::vector<Member> lightest_subtrees_first(FamilyIndex family) {
    std::vector<Member> members;
    for (const Vertex child : families_.children(family)) {
      if (family_of_[child] != unlabelled) {
        members.push_back({child, weight_below(child)});
      }
    }
    std::ranges::stable_sort(members, {}, &Member::below);
    for (const Vertex child : families_.children(family)) {
      if (family_of_[child] == unlabelled) {
        members.push_back({child, 0});
      }
    }
    return members;
  }

  /// Returns the weight of the descendants, or more than the limit if they are too many or too
  /// heavy.
  Weight weight_below(Vertex top) {
    std::int64_t visits_left = 32;
    Weight weight = 0;
    for (pending_.assign(1, family_of_[top]); !pending_.empty();) {
      const auto children = families_.children(pending_.back());
      pending_.pop_back();
      visits_left -= std::ssize(children);
      if (visits_left < 0) {
        return limit_ + 1;
      }
      for (const Vertex child : children) {
        if (weight > limit_) {
          return limit_ + 1;
        }
        weight += weights_[child];
        if (family_of_[child] != unlabelled) {
          pending_.push_back(family_of_[child]);
        }
      }
    }
    return weight;
  }

  const Families& families_;
  const std::vector<Weight>& weights_;
  Weight limit_;
  std::vector<FamilyIndex> family_of_;  ///< The family of which each vertex is the parent.
  std::vector<FamilyIndex> pending_;
};

/// Tells whether the family is too heavy for a node, and its children are in no other net.
bool can_be_dealt(const Families& families, const Hypergraph& siblings, FamilyIndex family,
                  Weight limit) {
  Weight load = 0;
  for (const Vertex child : families.children(family)) {
    if (siblings.nets(child).size() != 1) {
      return false;
    }
    load += siblings.weight(child);
  }
  return load > limit && families.weight(family) > 0;
}

}  // namespace

std::optional<Labels> regroup_split_families(const Families& families, const Hypergraph& siblings,
                                             const Labels& pieces, Weight limit) {
  std::vector<FamilyIndex> heavy;
  for (FamilyIndex family = 0; family < families.count(); ++family) {
    if (can_be_dealt(families, siblings, family, limit)) {
      heavy.push_back(family);
    }
  }
  if (heavy.empty()) {
    return std::nullopt;
  }
  Dealer dealer(families, limit);
  Labels regrouped = pieces;
  bool changed = false;
  for (const FamilyIndex family : heavy) {
    changed = dealer.deal(family, regrouped) || changed;
  }
  return changed ? std::optional(std::move(regrouped)) : std::nullopt;
}

}  // namespace kinplace::detail

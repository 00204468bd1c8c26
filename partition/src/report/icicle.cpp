#include "report/icicle.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

namespace kinplace::detail {
namespace {

using Vertex = Outline::Vertex;

/// Returns a threshold that at most `most` of the positive `values` exceed.
double cutoff(std::vector<double> values, std::size_t most) {
  if (values.size() <= most) {
    return 0;
  }
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(most),
                           std::greater{});
  return values[most];
}

/// A cell of the chart before it is put in order. `owner` is the vertex that it is drawn below.
struct Box {
  Cell cell{};
  Vertex owner = 0;
  /// The outline vertex that the cell shows, or -1 for a cell of the kind `rest`.
  Vertex vertex = -1;
  /// The vertex's index in Outline::order. A rest cell has the least index of its subtrees.
  std::int32_t position = 0;
};

void absorb(Box& rest, const Box& other) {
  rest.cell.weight += other.cell.weight;
  rest.cell.members += other.cell.members;
  rest.position = std::min(rest.position, other.position);
  if (other.cell.node != rest.cell.node) {
    rest.cell.node = Cell::no_single_node;
    ++rest.cell.nodes;
  }
}

/// Merges each run of adjacent rest cells for which `same` is true.
template <class Same>
std::vector<Box> merged(const std::vector<Box>& rests, Same same) {
  std::vector<Box> result;
  for (const Box& rest : rests) {
    if (!result.empty() && same(result.back(), rest)) {
      absorb(result.back(), rest);
    } else {
      result.push_back(rest);
    }
  }
  return result;
}

class IcicleMaker {
 public:
  IcicleMaker(const Outline& outline, const HierarchyData& data, const Plan& plan)
      : outline_(outline), data_(data), plan_(plan) {}

  std::vector<Cell> make(std::span<const EntityIndex> wanted, std::size_t detail) {
    sort_out(choose(wanted, detail));
    add_rests(detail);
    std::ranges::sort(boxes_, {}, [this](const Box& box) { return place_of(box); });
    return depth_first();
  }

 private:
  [[nodiscard]] double importance(Weight weight, EntityIndex count) const {
    const auto total = static_cast<double>(std::max<Weight>(outline_.weight[outline_.top], 1));
    return std::max(static_cast<double>(weight) / total,
                    static_cast<double>(count) / std::max(data_.entity_count(), 1));
  }

  /// Marks the vertices that get cells of their own. No vertex is more important than its parent,
  /// so the marked ones form a tree.
  [[nodiscard]] std::vector<char> choose(std::span<const EntityIndex> wanted,
                                         std::size_t detail) const {
    std::vector<double> values(outline_.parent.size());
    std::ranges::transform(outline_.weight, outline_.count, values.begin(),
                           [this](Weight weight, auto count) { return importance(weight, count); });
    const double least = cutoff(values, detail);
    std::vector<char> is_chosen(values.size());
    std::ranges::transform(values, is_chosen.begin(), [&](double value) { return value > least; });
    is_chosen[outline_.top] = 1;
    for (const EntityIndex entity : wanted) {
      for (Vertex vertex = entity; is_chosen[vertex] == 0; vertex = outline_.parent[vertex]) {
        is_chosen[vertex] = 1;
      }
    }
    return is_chosen;
  }

  /// Makes a box for each chosen vertex, and a one-member rest cell for every other entity.
  void sort_out(const std::vector<char>& is_chosen) {
    // For each vertex, its nearest chosen ancestor and the position of the branch that leads there.
    std::vector<std::pair<Vertex, std::int32_t>> homes(is_chosen.size());
    std::vector<EntityIndex> children(is_chosen.size());
    for (const Vertex parent : outline_.parent) {
      ++children[parent];
    }
    for (std::int32_t position = 1; position < std::ssize(outline_.order); ++position) {
      const Vertex vertex = outline_.order[position];
      const Vertex parent = outline_.parent[vertex];
      homes[vertex] = is_chosen[parent] != 0 ? std::pair(parent, position) : homes[parent];
      Box box{.owner = homes[vertex].first, .vertex = vertex, .position = homes[vertex].second};
      box.cell = outline_.is_chain(vertex)
                     ? Cell{.kind = Cell::Kind::chain, .members = children[vertex]}
                     : cell_of(vertex);
      if (is_chosen[vertex] != 0) {
        boxes_.push_back(box);
      } else if (outline_.is_entity(vertex)) {
        box.cell.kind = Cell::Kind::rest;
        box.vertex = -1;
        rests_.push_back(box);
      }
    }
  }

  [[nodiscard]] Cell cell_of(EntityIndex entity) const {
    return {.kind = Cell::Kind::entity,
            .node = plan_.node_of[entity],
            .weight = data_.weights[entity],
            .entity = entity,
            .members = 1,
            .nodes = 1};
  }

  /// Merges rest cells by owner and node. All but the `detail` / 2 largest merge by owner alone.
  void add_rests(std::size_t detail) {
    const auto key = [](const Box& rest) { return std::pair(rest.owner, rest.cell.node); };
    std::ranges::sort(rests_, {}, key);
    rests_ = merged(rests_, [&](const Box& a, const Box& b) { return key(a) == key(b); });

    std::vector<double> values(rests_.size());
    std::ranges::transform(rests_, values.begin(), [this](const Box& rest) {
      return importance(rest.cell.weight, rest.cell.members);
    });
    const double least = cutoff(values, detail / 2);
    std::vector<Box> small;
    for (std::size_t at = 0; at < rests_.size(); ++at) {
      (values[at] > least ? boxes_ : small).push_back(rests_[at]);
    }
    small = merged(small, [](const Box& a, const Box& b) { return a.owner == b.owner; });
    boxes_.insert(boxes_.end(), small.begin(), small.end());
  }

  /// Returns a box's sort key. Chains keep their order; other boxes go by node, heaviest first.
  [[nodiscard]] std::tuple<Vertex, NodeId, Weight, std::int32_t, NodeId> place_of(
      const Box& box) const {
    const NodeId node =
        box.cell.node == Cell::no_single_node ? std::numeric_limits<NodeId>::max() : box.cell.node;
    if (outline_.is_chain(box.owner)) {
      return {box.owner, 0, 0, box.position, node};
    }
    return {box.owner, node, box.vertex < 0 ? 1 : -outline_.weight[box.vertex], box.position, 0};
  }

  [[nodiscard]] std::vector<Cell> depth_first() const {
    std::vector<Cell> cells;
    std::vector<Box> waiting{{.vertex = outline_.top}};
    while (!waiting.empty()) {
      const Box box = waiting.back();
      waiting.pop_back();
      cells.push_back(box.cell);
      const auto below = std::ranges::equal_range(boxes_, box.vertex, {}, &Box::owner);
      for (auto next = below.end(); next != below.begin();) {
        waiting.emplace_back(*--next).cell.depth = box.cell.depth + 1;
      }
    }
    return cells;
  }

  const Outline& outline_;
  const HierarchyData& data_;
  const Plan& plan_;
  std::vector<Box> boxes_;
  std::vector<Box> rests_;
};

}  // namespace

std::vector<Cell> icicle_cells(const Outline& outline, const HierarchyData& data, const Plan& plan,
                               std::span<const EntityIndex> wanted, std::size_t detail) {
  return IcicleMaker(outline, data, plan).make(wanted, detail);
}

}  // namespace kinplace::detail

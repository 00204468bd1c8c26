#include "report/outline.hpp"

#include <utility>

namespace kinplace::detail {
namespace {

using Vertex = Outline::Vertex;

constexpr std::int32_t none = -1;
/// Longer paths are folded. This is more than fits on a screen, and than natural taxonomies have.
constexpr std::int32_t longest_unfolded = 48;

/// Returns a spanning tree of the hierarchy, found breadth first from the roots.
Outline span(const HierarchyData& data) {
  const EntityIndex entities = data.entity_count();
  Outline tree;
  tree.top = entities;
  tree.parent.assign(entities + 1, tree.top);
  std::vector<FamilyIndex> family_of(entities + 1, none);
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    if (data.parents[family] != no_parent) {
      family_of[data.parents[family]] = family;
      for (const EntityIndex child : data.children(family)) {
        tree.parent[child] = none;
      }
    }
  }
  tree.order.push_back(tree.top);
  for (EntityIndex entity = 0; entity < entities; ++entity) {
    if (tree.parent[entity] == tree.top) {
      tree.order.push_back(entity);
    }
  }
  for (std::size_t at = 0; at < tree.order.size(); ++at) {
    const Vertex parent = tree.order[at];
    if (family_of[parent] == none) {
      continue;
    }
    for (const EntityIndex child : data.children(family_of[parent])) {
      if (tree.parent[child] == none) {
        tree.parent[child] = parent;
        tree.order.push_back(child);
      }
    }
  }
  return tree;
}

void add_up(Outline& tree, const HierarchyData& data) {
  tree.count.assign(data.entity_count(), 1);
  tree.count.resize(tree.parent.size());
  tree.weight = data.weights;
  tree.weight.resize(tree.parent.size());
  for (std::size_t at = tree.order.size() - 1; at > 0; --at) {
    const Vertex vertex = tree.order[at];
    tree.count[tree.parent[vertex]] += tree.count[vertex];
    tree.weight[tree.parent[vertex]] += tree.weight[vertex];
  }
}

/// Folds the long paths of a heavy-path decomposition (Sleator and Tarjan). A path from the root to
/// a leaf meets at most about log2(n) heavy paths, which bounds the depth.
void fold_chains(Outline& tree) {
  std::vector<Vertex> heir(tree.parent.size(), none);
  std::vector<std::int32_t> length(tree.parent.size(), 1);
  for (std::size_t at = tree.order.size() - 1; at > 0; --at) {
    const Vertex vertex = tree.order[at];
    const Vertex parent = tree.parent[vertex];
    if (heir[parent] == none || tree.count[vertex] >= tree.count[heir[parent]]) {
      heir[parent] = vertex;
      length[parent] = length[vertex] + 1;
    }
  }
  std::vector<Vertex> order;
  for (const Vertex vertex : tree.order) {
    const Vertex parent = tree.parent[vertex];
    if (tree.is_entity(vertex) && !tree.is_chain(parent) && length[vertex] > longest_unfolded) {
      const auto chain = static_cast<Vertex>(tree.parent.size());
      tree.parent.push_back(parent);
      order.push_back(chain);
      for (Vertex member = vertex; member != none; member = heir[member]) {
        tree.parent[member] = chain;
      }
    }
    order.push_back(vertex);
  }
  tree.order = std::move(order);
}

}  // namespace

Outline outline_of(const HierarchyData& data) {
  Outline tree = span(data);
  add_up(tree, data);
  fold_chains(tree);
  add_up(tree, data);
  return tree;
}

}  // namespace kinplace::detail

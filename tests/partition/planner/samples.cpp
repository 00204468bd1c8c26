#include "partition/planner/samples.hpp"

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

namespace kinplace::test {
namespace {

void add_once(std::vector<EntityIndex>& members, EntityIndex entity) {
  if (members.empty() || members.back() != entity) {
    members.push_back(entity);
  }
}

}  // namespace

Hierarchy Sample::build(const std::vector<Constraints>& constraints) const {
  HierarchyBuilder builder;
  for (EntityIndex entity = 0; entity < size(); ++entity) {
    builder.add_entity(std::to_string(entity), static_cast<double>(weights[entity]));
    builder.constrain(entity, constraints.empty() ? Constraints{} : constraints[entity]);
  }
  for (const std::vector<std::int64_t>& further : further_weights) {
    builder.add_weights(std::vector<double>(further.begin(), further.end()));
  }
  for (const Family& family : families) {
    if (family.parent == no_parent) {
      builder.add_family(family.children, static_cast<double>(family.weight));
      continue;
    }
    builder.set_family_weight(family.parent, static_cast<double>(family.weight));
    for (const EntityIndex child : family.children) {
      builder.add_link(child, family.parent);
    }
  }
  return builder.build();
}

std::int64_t draw(std::mt19937_64& random, std::int64_t least, std::int64_t most) {
  return least + static_cast<std::int64_t>(random() % (most - least + 1));
}

Sample random_sample(const Shape& shape, std::mt19937_64& random) {
  Sample sample;
  for (EntityIndex entity = 0; entity < shape.entities; ++entity) {
    sample.weights.push_back(draw(random, shape.lightest, shape.heaviest));
    const auto parents = entity == 0 ? 0 : draw(random, shape.fewest_parents, shape.most_parents);
    for (int link = 0; link < parents; ++link) {
      add_once(sample.families[draw(random, 0, entity - 1)].children, entity);
    }
    sample.families.push_back({.parent = entity});
  }
  for (int group = 0; group < shape.groups; ++group) {
    auto& members = sample.families.emplace_back().children;
    for (auto entity = draw(random, 0, shape.entities - 1); entity < shape.entities;
         entity += draw(random, 1, shape.entities / 2 + 1)) {
      members.push_back(static_cast<EntityIndex>(entity));
    }
  }
  std::erase_if(sample.families, [](const auto& family) { return family.children.empty(); });
  for (Sample::Family& family : sample.families) {
    family.weight = shape.heaviest_family > 1 ? draw(random, 0, shape.heaviest_family) : 1;
  }
  return sample;
}

Sample varied_sample(EntityIndex entities, std::mt19937_64& random) {
  const auto one_in = [&](int odds) { return draw(random, 1, odds) == 1; };
  return random_sample({.entities = entities,
                        .fewest_parents = one_in(3) ? 0 : 1,
                        .most_parents = one_in(2) ? 1 : 3,
                        .lightest = one_in(4) ? 0 : 1,
                        .heaviest = one_in(3) ? 1 : draw(random, 2, 30),
                        .heaviest_family = one_in(3) ? 9 : 1,
                        .groups = one_in(4) ? entities / 3 : 0},
                       random);
}

Sample grid(EntityIndex rows, EntityIndex columns) {
  const EntityIndex cells = rows * columns;
  Sample sample{.weights = std::vector<std::int64_t>(cells, 1)};
  for (EntityIndex cell = 0; cell < cells; ++cell) {
    if (cell % columns > 0) {
      sample.families.push_back({.children = {cell - 1, cell}});
    }
    if (cell >= columns) {
      sample.families.push_back({.children = {cell - columns, cell}});
    }
  }
  return sample;
}

Sample geometric_graph(EntityIndex points, int degree, std::mt19937_64& random) {
  constexpr std::int64_t side = 10'000;
  const std::int64_t squared_reach = side * side * degree / 3 / points;
  Sample sample{.weights = std::vector<std::int64_t>(points, 1)};
  std::vector<std::pair<std::int64_t, std::int64_t>> places;
  for (EntityIndex point = 0; point < points; ++point) {
    const std::int64_t x = draw(random, 0, side);
    const std::int64_t y = draw(random, 0, side);
    for (EntityIndex other = 0; other < point; ++other) {
      const std::int64_t dx = x - places[other].first;
      const std::int64_t dy = y - places[other].second;
      if (dx * dx + dy * dy <= squared_reach) {
        sample.families.push_back({.children = {other, point}});
      }
    }
    places.emplace_back(x, y);
  }
  return sample;
}

std::vector<int> pieces_of(const Sample& sample, const std::vector<NodeId>& node_of) {
  std::vector<std::vector<EntityIndex>> neighbours(sample.size());
  for (const Sample::Family& family : sample.families) {
    std::vector<EntityIndex> members = family.children;
    members.push_back(family.parent == Sample::no_parent ? members.front() : family.parent);
    for (const EntityIndex member : members) {
      neighbours[member].insert(neighbours[member].end(), members.begin(), members.end());
    }
  }
  std::vector<int> piece_of(sample.size(), -1);
  int pieces = 0;
  for (EntityIndex first = 0; first < sample.size(); ++first) {
    std::vector<EntityIndex> queue;
    if (piece_of[first] < 0) {
      piece_of[first] = pieces++;
      queue.push_back(first);
    }
    for (std::size_t at = 0; at < queue.size(); ++at) {
      for (const EntityIndex next : neighbours[queue[at]]) {
        if (piece_of[next] < 0 && node_of[next] == node_of[first]) {
          piece_of[next] = piece_of[first];
          queue.push_back(next);
        }
      }
    }
  }
  return piece_of;
}

Figures figures_of(const Sample& sample, const std::vector<NodeId>& node_of, NodeId nodes) {
  Figures figures;
  std::vector<std::int64_t> loads(nodes, 0);
  std::vector<bool> is_empty(nodes, true);
  for (EntityIndex entity = 0; entity < sample.size(); ++entity) {
    loads.at(node_of.at(entity)) += sample.weights[entity];
    is_empty[node_of[entity]] = false;
  }
  figures.max_load = std::ranges::max(loads);
  figures.empty_nodes = static_cast<NodeId>(std::count(is_empty.begin(), is_empty.end(), true));
  std::vector<NodeId> holders;
  for (const Sample::Family& family : sample.families) {
    holders.clear();
    for (const EntityIndex child : family.children) {
      holders.push_back(node_of[child]);
    }
    std::ranges::sort(holders);
    holders.erase(std::unique(holders.begin(), holders.end()), holders.end());
    figures.splits += family.weight * (std::ssize(holders) - 1);
    if (family.parent != Sample::no_parent &&
        !std::ranges::binary_search(holders, node_of[family.parent])) {
      figures.strays += family.weight;
    }
  }
  return figures;
}

std::int64_t limit_of(const std::vector<std::int64_t>& weights, NodeId nodes, int percent) {
  const std::int64_t share = (std::reduce(weights.begin(), weights.end()) + nodes - 1) / nodes;
  return share * (100 + percent) / 100;
}

std::int64_t greedy_peak(std::vector<std::int64_t> weights, NodeId nodes) {
  std::ranges::sort(weights, std::greater{});
  std::vector<std::int64_t> loads(nodes, 0);
  for (const std::int64_t weight : weights) {
    *std::ranges::min_element(loads) += weight;
  }
  return std::ranges::max(loads);
}

}  // namespace kinplace::test

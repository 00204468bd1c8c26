#include "partition/planner/cluster_samples.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <string>

namespace kinplace::test {
namespace {

bool suits(const Node& node, const Constraints& wishes) {
  const auto is_offered = [&](const std::string& tag) {
    return std::ranges::count(node.tags, tag) > 0 || (tag == "gpu" && node.gpus > 0);
  };
  return (wishes.pin.empty() || wishes.pin == node.name || wishes.pin == node.host) &&
         std::ranges::all_of(wishes.needs, is_offered);
}

bool chance(std::mt19937_64& random, std::int64_t one_in) {
  return draw(random, 1, one_in) == 1;
}

std::string numbered(const std::string& stem, std::int64_t number) {
  return stem + std::to_string(number);
}

/// Draws constraints. Each kind is left out of some samples, so that kinds are also tested alone.
std::vector<Constraints> random_constraints(const ClusterSample& cluster, std::mt19937_64& random) {
  std::vector<Constraints> all(cluster.sample.size());
  const auto sprinkle = [&](int one_in, auto change) {
    const bool is_used = chance(random, 2);
    for (Constraints& wishes : all) {
      if (is_used && chance(random, one_in)) {
        change(wishes);
      }
    }
  };
  const auto any_node = [&] { return cluster.nodes[draw(random, 0, cluster.node_count() - 1)]; };
  sprinkle(5,
           [&](Constraints& c) { c.pin = chance(random, 4) ? any_node().host : any_node().name; });
  sprinkle(5, [&](Constraints& c) { c.needs.emplace_back(chance(random, 2) ? "gpu" : "ssd"); });
  sprinkle(1, [&](Constraints& c) { c.memory = draw(random, 0, 9); });
  for (int round = 0; round < 2; ++round) {
    sprinkle(4, [&](Constraints& c) { c.together.push_back(numbered("t", draw(random, 0, 2))); });
    sprinkle(2, [&](Constraints& c) { c.apart.push_back(numbered("a", draw(random, 0, 4))); });
  }
  return all;
}

/// Draws weights that are all 0, all 1, varied, mostly 0, or 0 outside a third of the entities.
std::vector<std::int64_t> random_column(EntityIndex entities, std::mt19937_64& random) {
  const std::int64_t kind = draw(random, 0, 6);
  const std::int64_t third = draw(random, 0, 2);
  std::vector<std::int64_t> column(entities);
  for (EntityIndex entity = 0; entity < entities; ++entity) {
    const bool is_zero =
        (kind == 3 && !chance(random, 4)) || (kind >= 5 && 3 * entity / entities != third);
    column[entity] = kind < 2 ? kind : draw(random, 1, 5) * (is_zero ? 0 : 1);
  }
  return column;
}

/// Raises weights by 1, in turns, until every position modulo `period` has the same sum.
void level_positions(std::vector<std::int64_t>& column, std::size_t period) {
  std::vector<std::int64_t> sums(period, 0);
  for (std::size_t at = 0; at < column.size(); ++at) {
    sums[at % period] += column[at];
  }
  const std::int64_t most = std::ranges::max(sums);
  for (std::size_t at = 0; std::ranges::min(sums) < most; at = (at + 1) % column.size()) {
    if (sums[at % period] < most) {
      ++sums[at % period];
      ++column[at];
    }
  }
}

}  // namespace

Nodes ClusterSample::plan(PlanOptions options) const {
  options.imbalance = percent / 100.0;
  const Hierarchy hierarchy = sample.build(constraints);
  return old.empty()
             ? make_plan(hierarchy, Machine(nodes), options).node_of
             : replan(hierarchy, Machine(nodes), {old}, options, moved_percent / 100.0).node_of;
}

Score ClusterSample::score(const Nodes& node_of, PlanOptions options) const {
  options.imbalance = percent / 100.0;
  return score_plan(sample.build(constraints), Machine(nodes), {node_of}, options);
}

bool ClusterSample::meets_constraints(const Nodes& node_of) const {
  std::vector<std::int64_t> memory(nodes.size(), 0);
  std::map<std::string_view, NodeId> node_of_group;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> holder;
  bool holds = moved_weight(node_of) * 100 <= total_weight() * moved_percent;
  for (std::size_t entity = 0; entity < constraints.size() && holds; ++entity) {
    const NodeId id = node_of[entity];
    memory[id] += constraints[entity].memory;
    holds = suits(nodes[id], constraints[entity]) &&
            memory[id] <= nodes[id].memory.value_or(memory[id]);
    for (const std::string& group : constraints[entity].together) {
      holds = holds && node_of_group.emplace(group, id).first->second == id;
    }
    for (const std::string& group : constraints[entity].apart) {
      holds = holds && holder.try_emplace({group, nodes[id].host}, entity).first->second == entity;
    }
  }
  return holds;
}

std::vector<std::int64_t> ClusterSample::limits(int which) const {
  const std::int64_t total = total_weight(which);
  const std::int64_t speeds = total_speed();
  std::vector<std::int64_t> result;
  for (const Node& node : nodes) {
    const auto share = (total * static_cast<std::int64_t>(node.speed) + speeds - 1) / speeds;
    result.push_back(share * (100 + percent) / 100);
  }
  return result;
}

std::vector<std::int64_t> ClusterSample::loads(const Nodes& node_of, int which) const {
  std::vector<std::int64_t> result(nodes.size(), 0);
  for (EntityIndex entity = 0; entity < sample.size(); ++entity) {
    result.at(node_of.at(entity)) += sample.column(which)[entity];
  }
  return result;
}

bool ClusterSample::meets_limits(const Nodes& node_of) const {
  bool holds = true;
  for (int which = 0; which < sample.weight_count() && holds; ++which) {
    holds = std::ranges::equal(loads(node_of, which), limits(which), std::less_equal{});
  }
  return holds;
}

bool ClusterSample::meets_least_loads(const Nodes& node_of, int least_percent) const {
  bool holds = true;
  for (int which = 0; which < sample.weight_count() && holds; ++which) {
    const std::int64_t total = total_weight(which);
    holds = std::ranges::equal(loads(node_of, which), nodes, [&](auto load, const Node& node) {
      const auto share = total * static_cast<std::int64_t>(node.speed) / total_speed();
      return load >= share * least_percent / 100;
    });
  }
  return holds;
}

std::int64_t ClusterSample::total_speed() const {
  std::int64_t speeds = 0;
  for (const Node& node : nodes) {
    speeds += static_cast<std::int64_t>(node.speed);
  }
  return speeds;
}

std::int64_t ClusterSample::total_weight(int which) const {
  return std::reduce(sample.column(which).begin(), sample.column(which).end());
}

std::int64_t ClusterSample::moved_weight(const Nodes& node_of) const {
  std::int64_t weight = 0;
  for (std::size_t entity = 0; entity < old.size(); ++entity) {
    const bool has_moved = old[entity] != OldPlan::new_entity && old[entity] != node_of[entity];
    weight += has_moved ? sample.weights[entity] : 0;
  }
  return weight;
}

Figures ClusterSample::figures(const Nodes& node_of) const {
  return figures_of(sample, node_of, node_count());
}

Figures ClusterSample::host_figures(const Nodes& node_of) const {
  Nodes first_on_host;
  for (const NodeId node : node_of) {
    const auto first = std::ranges::find(nodes, nodes[node].host, &Node::host);
    first_on_host.push_back(static_cast<NodeId>(first - nodes.begin()));
  }
  return figures(first_on_host);
}

void ClusterSample::for_each_plan(const std::function<void(const Nodes&)>& visit) const {
  Nodes node_of(sample.size(), 0);
  for (std::size_t carry = 0; carry < node_of.size();) {
    visit(node_of);
    for (carry = 0; carry < node_of.size() && ++node_of[carry] == node_count(); ++carry) {
      node_of[carry] = 0;
    }
  }
}

std::vector<Node> nodes_with(const std::vector<int>& speeds, int per_host) {
  std::vector<Node> nodes;
  for (const int speed : speeds) {
    const auto id = std::ssize(nodes);
    nodes.push_back({.name = numbered("n", id),
                     .speed = static_cast<double>(speed),
                     .host = numbered("h", id / per_host)});
  }
  return nodes;
}

ClusterSample tiny_cluster_sample(std::mt19937_64& random) {
  std::vector<int> speeds(draw(random, 1, 4), 1);
  const int fastest = chance(random, 2) ? 1 : 4;
  std::ranges::generate(speeds, [&] { return draw(random, 1, fastest); });
  const auto entities = static_cast<EntityIndex>(draw(random, 1, speeds.size() == 4 ? 6 : 8));
  ClusterSample cluster{.sample = varied_sample(entities, random),
                        .nodes = nodes_with(speeds, chance(random, 3) ? 2 : 1),
                        .percent = chance(random, 2) ? 3 : 30};
  for (Node& node : cluster.nodes) {
    const std::int64_t mean = std::int64_t{5} * entities / cluster.node_count();
    node.memory =
        chance(random, 8) ? std::nullopt : std::optional(draw(random, mean, mean * 3 / 2));
    node.gpus = chance(random, 3) ? 0 : 1;
    node.tags.assign(chance(random, 3) ? 0 : 1, "ssd");
  }
  cluster.constraints = random_constraints(cluster, random);
  return cluster;
}

Nodes plant_weights(ClusterSample& cluster, int count, std::mt19937_64& random) {
  Nodes turns;
  for (NodeId node = 0; node < cluster.node_count(); ++node) {
    turns.insert(turns.end(), static_cast<std::size_t>(cluster.nodes[node].speed), node);
  }
  Sample& sample = cluster.sample;
  sample.further_weights.resize(count - 1);
  for (int which = 0; which < count; ++which) {
    auto& column = which == 0 ? sample.weights : sample.further_weights[which - 1];
    column = random_column(sample.size(), random);
    level_positions(column, turns.size());
    const std::int64_t scale = chance(random, 3) ? 100'000'000'003 : 1;
    std::ranges::for_each(column, [&](std::int64_t& weight) { weight *= scale; });
  }
  Nodes witness(sample.size());
  for (EntityIndex entity = 0; entity < sample.size(); ++entity) {
    witness[entity] = turns[entity % turns.size()];
  }
  return witness;
}

ClusterSample varied_cluster_sample(int kind, std::mt19937_64& random) {
  std::vector<int> speeds(draw(random, 2, 8));
  const int fastest = chance(random, 2) ? 1 : 3;
  std::ranges::generate(speeds, [&] { return draw(random, 1, fastest); });
  const auto rows = static_cast<EntityIndex>(draw(random, 15, 40));
  return {.sample = kind % 3 == 0
                        ? grid(rows, 30)
                        : random_sample({.entities = rows * 30, .most_parents = kind % 3}, random),
          .nodes = nodes_with(speeds, chance(random, 3) ? 2 : 1)};
}

void plant_constraints(ClusterSample& cluster, const Nodes& witness, int one_in, int spare_percent,
                       std::mt19937_64& random) {
  std::vector<std::int64_t> memory(cluster.nodes.size(), 0);
  std::set<std::pair<std::string, std::string>> taken;
  const std::int64_t groups = cluster.sample.size() / one_in / 3;
  cluster.constraints.assign(cluster.sample.size(), {});
  for (EntityIndex entity = 0; entity < cluster.sample.size(); ++entity) {
    Constraints& wishes = cluster.constraints[entity];
    Node& node = cluster.nodes[witness[entity]];
    memory[witness[entity]] += wishes.memory = draw(random, 0, 99);
    wishes.pin = chance(random, one_in) ? node.name : "";
    if (witness[entity] % 2 == 0 && chance(random, one_in)) {
      wishes.needs = {"gpu"};
      node.gpus = 1;
    }
    if (chance(random, one_in)) {
      wishes.together = {numbered(node.name + "-", draw(random, 0, groups / cluster.node_count()))};
    }
    const std::string group = numbered("a", draw(random, 0, groups));
    if (chance(random, one_in) && taken.emplace(group, node.host).second) {
      wishes.apart = {group};
    }
  }
  for (NodeId node = 0; node < cluster.node_count(); ++node) {
    cluster.nodes[node].memory = memory[node] * (100 + spare_percent) / 100;
  }
}

}  // namespace kinplace::test

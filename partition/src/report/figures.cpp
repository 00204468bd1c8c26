// Builds the report's JSON. Exact figures are strings, as JavaScript numbers have too few digits.
#include "report/figures.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "model/limits.hpp"
#include "model/machine_data.hpp"
#include "partition/constraint_data.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "report/icicle.hpp"
#include "report/migration.hpp"
#include "report/split_reasons.hpp"
#include "report/traffic.hpp"

namespace kinplace::detail {
namespace {

using Json = nlohmann::json;

constexpr std::size_t most_cells = 150'000;
constexpr std::size_t most_nodes = 16'384;
constexpr std::size_t most_families = 50;
constexpr std::size_t most_holders = 24;
constexpr std::size_t most_marks = 6;
constexpr std::size_t most_links = 50;
constexpr std::size_t most_moves = 200;
constexpr NodeId most_groups = 128;

/// Returns the `most` indices below `count` that have the greatest values, greatest first.
template <class ValueOf>
std::vector<std::int32_t> greatest(std::size_t count, std::size_t most, ValueOf value_of) {
  std::vector<std::int32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  most = std::min(most, count);
  std::ranges::partial_sort(numbers, numbers.begin() + static_cast<std::ptrdiff_t>(most), {},
                            [&](std::int32_t at) { return std::pair(-value_of(at), at); });
  numbers.resize(most);
  return numbers;
}

Json exact(const std::optional<Decimal>& figure) {
  return figure ? Json(figure->to_string()) : Json();
}

/// Returns an entity's name, after its caption on one line if it has one: "align reads (7)".
std::string shown_name(const HierarchyData& data, EntityIndex entity) {
  std::string caption;
  if (entity < std::ssize(data.captions)) {
    for (const std::string_view word : split_words(data.captions[entity])) {
      caption.append(caption.empty() ? "" : " ").append(word);
    }
  }
  const std::string_view name = data.name(entity);
  return caption.empty() || caption == name ? abridged(name)
                                            : abridged(caption + " (" + std::string(name) + ")");
}

Json weights_of(const Score& score) {
  Json json = Json::array();
  for (const Balance& balance : score.loads) {
    json.push_back({{"name", abridged(balance.name)},
                    {"max_load", exact(balance.max_load)},
                    {"limit", exact(balance.limit)}});
  }
  return json;
}

Json moves_of(const Subject& subject, const OldPlan& old) {
  const HierarchyData& data = subject.hierarchy.data();
  const Moves moves = count_moves(subject.hierarchy, old, subject.plan);
  const Migration moved = migration_of(data, old, subject.plan);
  const auto as_load = [&](Weight weight) { return exact(Decimal{weight, data.weight_places}); };
  Json json;
  json["entities"] = moves.entities;
  json["weight"] = exact(moves.weight);
  json["fraction"] = moves.fraction;
  json["added"] = std::ranges::count(old.node_of, OldPlan::new_entity);
  json["route_count"] = moved.routes.size();
  json["routes"] = json["heaviest"] = Json::array();
  const auto route_weight = [&](std::int32_t at) { return moved.routes[at].weight; };
  for (const std::int32_t at : greatest(moved.routes.size(), most_moves, route_weight)) {
    const MovesBetweenNodes& route = moved.routes[at];
    json["routes"].push_back({{"from", route.from},
                              {"to", route.to},
                              {"entities", route.entities},
                              {"weight", as_load(route.weight)}});
  }
  const auto entity_weight = [&](std::int32_t at) { return data.weights[moved.entities[at]]; };
  for (const std::int32_t at : greatest(moved.entities.size(), most_moves, entity_weight)) {
    const EntityIndex entity = moved.entities[at];
    json["heaviest"].push_back({{"name", shown_name(data, entity)},
                                {"from", old.node_of[entity]},
                                {"to", subject.plan.node_of[entity]},
                                {"weight", as_load(data.weights[entity])}});
  }
  return json;
}

Json verdict_of(const Subject& subject) {
  const Score& score = subject.score;
  const bool by_traffic = subject.options.objective == Objective::traffic;
  std::optional<Decimal> gap = score.bound_is_loose ? std::nullopt : score.lower_bound;
  if (gap) {
    gap->digits = (by_traffic ? score.traffic : score.splits).digits - gap->digits;
  }
  Json json;
  json["objective"] = by_traffic ? "traffic" : "siblings";
  json["imbalance"] = subject.options.imbalance;
  json["splits"] = exact(score.splits);
  json["strays"] = exact(score.strays);
  json["traffic"] = exact(score.traffic);
  json["lower_bound"] = exact(score.lower_bound);
  json["gap"] = exact(gap);
  json["optimal"] = score.optimal;
  json["empty_nodes"] = score.empty_nodes;
  json["balanced"] = score.balanced;
  json["imbalance_cause"] = printable(score.imbalance_cause);
  json["host_splits"] = exact(score.host_splits);
  json["host_traffic"] = exact(score.host_traffic);
  json["has_constraints"] = !subject.hierarchy.constraint_data().empty();
  json["broken_constraint"] = printable(score.broken_constraint);
  json["disconnection"] = printable(score.disconnection);
  return json;
}

/// The entity count and the memory on one node.
struct Use {
  EntityIndex entities = 0;
  std::int64_t memory = 0;
};

std::vector<Use> uses_of(const Subject& subject) {
  const HierarchyData& data = subject.hierarchy.data();
  const auto& memory = subject.hierarchy.constraint_data().memory;
  std::vector<Use> uses(subject.machine.node_count());
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    Use& use = uses[subject.plan.node_of[entity]];
    ++use.entities;
    use.memory += memory.empty() ? 0 : memory[entity];
  }
  return uses;
}

/// Returns the load of each node, for each weight.
std::vector<std::vector<Weight>> node_loads_of(const Subject& subject) {
  const HierarchyData& data = subject.hierarchy.data();
  std::vector<std::vector<Weight>> loads;
  for (int which = 0; which < data.weight_count(); ++which) {
    std::vector<Weight>& sums = loads.emplace_back(subject.machine.node_count());
    for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
      sums[subject.plan.node_of[entity]] += data.weights_of(which)[entity];
    }
  }
  return loads;
}

class Figures {
 public:
  explicit Figures(const Subject& subject)
      : subject_(subject),
        data_(subject.hierarchy.data()),
        machine_(subject.machine.data()),
        outline_(outline_of(data_)),
        loads_(node_loads_of(subject)),
        uses_(uses_of(subject)),
        traffic_(traffic_of(data_, subject.plan)),
        worst_(greatest(data_.family_count(), most_families, [&](auto at) { return splits(at); })) {
    for (const std::vector<Weight>& loads : loads_) {
      const Weight total = std::reduce(loads.begin(), loads.end());
      limits_.push_back(load_limits(total, machine_, subject.options.imbalance));
    }
    std::erase_if(worst_, [&](FamilyIndex family) { return splits(family) == 0; });
    json_["title"] = abridged(subject.title);
    json_["verdict"] = verdict_of(subject);
    json_["weights"] = weights_of(subject.score);
    json_["moves"] = subject.old != nullptr ? moves_of(subject, *subject.old) : Json();
    json_["counts"] = counts();
    json_["traffic"] = traffic();
    json_["families"] = families();
  }

  /// Rebuilds the JSON to name about `detail` entities and nodes at most. Returns the cell count.
  std::size_t set_detail(std::size_t detail) {
    std::vector<EntityIndex> parents;
    for (const FamilyIndex family : worst_) {
      if (data_.parents[family] != no_parent) {
        parents.push_back(data_.parents[family]);
      }
    }
    const std::vector<Cell> cells = icicle_cells(outline_, data_, subject_.plan, parents, detail);
    json_["icicle"] = icicle(cells);
    for (std::size_t at = 0; at < worst_.size(); ++at) {
      const auto cell = std::ranges::find_if(cells, [&](const Cell& one) {
        return one.kind == Cell::Kind::entity && one.entity == data_.parents[worst_[at]];
      });
      json_["families"][at]["cell"] = cell == cells.end() ? Json() : Json(cell - cells.begin());
    }
    json_["nodes"] = nodes(std::min(detail, most_nodes));
    return cells.size();
  }

  /// Returns the JSON with each < escaped, so it cannot end the script element or open a comment.
  [[nodiscard]] std::string text() const {
    std::string safe;
    for (const char letter : json_.dump()) {
      safe += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
    }
    return safe;
  }

 private:
  [[nodiscard]] Weight splits(FamilyIndex family) const {
    return data_.family_weights[family] * (traffic_.holders[family] - 1);
  }
  [[nodiscard]] Json as_load(Weight weight, int which) const {
    return exact(Decimal{weight, data_.places_of(which)});
  }
  [[nodiscard]] Json as_cost(Weight weight) const {
    return exact(Decimal{weight, data_.family_weight_places});
  }

  /// Tells whether the node's entities fit in its memory, but take nine tenths of it or more.
  [[nodiscard]] bool is_nearly_out_of_memory(NodeId node) const {
    const Wide used = uses_[node].memory;
    const Wide room = machine_.memory(node);
    return room < unlimited_memory && used > 0 && used <= room && 10 * used >= 9 * room;
  }

  [[nodiscard]] Json counts() const {
    const auto parented = std::ranges::find(data_.parents, no_parent) - data_.parents.begin();
    std::vector<EntityIndex> children(data_.child_list.begin(),
                                      data_.child_list.begin() + data_.child_offsets[parented]);
    std::ranges::sort(children);
    Json json;
    json["entities"] = data_.entity_count();
    json["families"] = data_.family_count();
    json["parents"] = parented;
    json["has_shared_children"] = std::ranges::adjacent_find(children) != children.end();
    json["split_families"] = data_.family_count() - std::ranges::count(traffic_.holders, 1);
    json["nodes"] = machine_.node_count;
    json["hosts"] = machine_.host_count;
    NodeId nearly_out = 0;
    for (NodeId node = 0; node < machine_.node_count; ++node) {
      nearly_out += is_nearly_out_of_memory(node) ? 1 : 0;
    }
    json["nearly_out_of_memory"] = nearly_out;
    return json;
  }

  /// Returns the `most` nodes that are fullest by any load or by memory, in rank order.
  [[nodiscard]] Json nodes(std::size_t most) const {
    const auto fullness = [&](NodeId node) {
      const auto part = [](std::int64_t used, std::int64_t room) {
        return static_cast<double>(used) / std::max(static_cast<double>(room), 0.5);
      };
      double fullest = part(uses_[node].memory, machine_.memory(node));
      for (std::size_t which = 0; which < loads_.size(); ++which) {
        fullest = std::max(fullest, part(loads_[which][node], limits_[which][node]));
      }
      return fullest;
    };
    std::vector<NodeId> ranks = greatest(machine_.node_count, most, fullness);
    std::ranges::sort(ranks);
    Json json = Json::array();
    for (const NodeId rank : ranks) {
      json.push_back(node(rank));
    }
    return json;
  }

  [[nodiscard]] Json node(NodeId rank) const {
    const Use& use = uses_[rank];
    Json json;
    json["rank"] = rank;
    json["name"] = abridged(machine_.name(rank));
    json["entities"] = use.entities;
    for (int which = 0; which < data_.weight_count(); ++which) {
      json["load"].push_back(as_load(loads_[which][rank], which));
      json["limit"].push_back(as_load(limits_[which][rank], which));
      json["over"].push_back(loads_[which][rank] > limits_[which][rank]);
    }
    if (machine_.shares_hosts()) {
      json["host"] = abridged(machine_.host_name(rank));
    }
    if (!machine_.speeds.empty()) {
      json["speed"] = machine_.nodes[rank].speed;
    }
    if (machine_.memory(rank) < unlimited_memory) {
      json["memory"] = use.memory;
      json["memory_limit"] = machine_.memory(rank);
      json["nearly_out"] = is_nearly_out_of_memory(rank);
    }
    return json;
  }

  [[nodiscard]] Json link(const NodePair& link) const {
    return Json::array({link.first, link.second, as_cost(link.traffic)});
  }

  [[nodiscard]] Json traffic() const {
    const std::vector<NodePair>& links = traffic_.links;
    const NodeId group_size = (machine_.node_count - 1) / most_groups + 1;
    Json json;
    json["pairs"] = links.size();
    json["group_size"] = group_size;
    json["groups"] = json["heaviest"] = Json::array();
    for (const NodePair& sum : between_groups(links, group_size)) {
      json["groups"].push_back(link(sum));
    }
    const auto traffic_at = [&](std::int32_t at) { return links[at].traffic; };
    for (const std::int32_t at : greatest(links.size(), most_links, traffic_at)) {
      json["heaviest"].push_back(link(links[at]));
    }
    return json;
  }

  [[nodiscard]] Json families() const {
    const SplitReasons reasons(subject_.hierarchy, subject_.machine, limits_,
                               subject_.options.objective);
    Json json = Json::array();
    for (const FamilyIndex index : worst_) {
      const std::optional<SplitReason> found = reasons.find(index);
      json.push_back(family(index));
      json.back()["reason"] = found ? reason(*found) : Json();
    }
    return json;
  }

  [[nodiscard]] Json family(FamilyIndex index) const {
    const auto children = data_.children(index);
    const EntityIndex parent = data_.parents[index];
    const std::vector<Holder> holders = holders_of(children, subject_.plan);
    Json json;
    json["parent"] = parent == no_parent ? Json() : Json(shown_name(data_, parent));
    json["children"] = children.size();
    json["nodes"] = holders.size();
    json["splits"] = as_cost(splits(index));
    for (const EntityIndex child : children.first(std::min<std::size_t>(children.size(), 3))) {
      json["first_children"].push_back(shown_name(data_, child));
    }
    for (const Holder& holder : std::span(holders).first(std::min(holders.size(), most_holders))) {
      json["holders"].push_back(Json::array({holder.node, holder.children}));
    }
    return json;
  }

  [[nodiscard]] Json reason(const SplitReason& found) const {
    constexpr std::array kinds{"apart", "pins", "tags", "memory", "weight", "component"};
    const bool is_memory = found.kind == SplitReason::Kind::memory;
    Json json;
    json["kind"] = kinds.at(static_cast<std::size_t>(found.kind));
    json["amount"] = is_memory ? Json(found.amount) : as_load(found.amount, found.which);
    json["room"] = is_memory ? Json(found.room) : as_load(found.room, found.which);
    json["which"] = found.which;
    json["has_companions"] = found.has_companions;
    json["is_restricted"] = found.is_restricted;
    json["mark_count"] = found.marks.size();
    json["marks"] = Json::array();
    for (const auto& [entity, label] :
         std::span(found.marks).first(std::min(found.marks.size(), most_marks))) {
      json["marks"].push_back(Json::array({shown_name(data_, entity), abridged(label)}));
    }
    return json;
  }

  /// Returns the icicle chart's cells as one array per field. `label` is an entity's name or a
  /// member count. `spread` counts the nodes that hold an entity's children or a rest's members.
  [[nodiscard]] Json icicle(const std::vector<Cell>& cells) const {
    std::vector<NodeId> holders(data_.entity_count());
    for (FamilyIndex family = 0; family < data_.family_count(); ++family) {
      if (data_.parents[family] != no_parent) {
        holders[data_.parents[family]] = traffic_.holders[family];
      }
    }
    Json json;
    std::string kinds;
    for (const Cell& cell : cells) {
      const bool is_entity = cell.kind == Cell::Kind::entity;
      kinds += static_cast<char>(cell.kind);
      json["depth"].push_back(cell.depth);
      json["node"].push_back(cell.node);
      json["weight"].push_back(cell.weight);
      json["label"].push_back(is_entity ? Json(shown_name(data_, cell.entity))
                                        : Json(cell.members));
      json["spread"].push_back(is_entity ? holders[cell.entity] : cell.nodes);
    }
    json["kind"] = kinds;
    json["weight_places"] = data_.weight_places;
    return json;
  }

  const Subject& subject_;
  const HierarchyData& data_;
  const MachineData& machine_;
  Outline outline_;
  std::vector<std::vector<Weight>> loads_;
  LimitsByWeight limits_;
  std::vector<Use> uses_;
  Traffic traffic_;
  std::vector<FamilyIndex> worst_;
  Json json_;
};

}  // namespace

std::string figures_of(const Subject& subject, std::size_t most_bytes) {
  Figures figures(subject);
  for (std::size_t detail = most_cells;;) {
    const std::size_t cells = figures.set_detail(detail);
    std::string text = figures.text();
    if (text.size() <= most_bytes || detail == 0) {
      return text;
    }
    const std::size_t used = std::min(detail, std::max(cells, most_nodes));
    detail = used * most_bytes / text.size() * 9 / 10;
  }
}

}  // namespace kinplace::detail

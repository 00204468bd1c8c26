#include "planner/constraints/proofs.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <ranges>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "model/machine_data.hpp"
#include "partition/constraint_data.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// Throws for the first label that `is_known` rejects, and names the entities that have it.
template <class IsKnown>
void require_known(const Marks& marks, IsKnown is_known, std::string_view lack,
                   const ConflictReporter& reporter) {
  for (std::int32_t label = 0; label < marks.label_count(); ++label) {
    if (!is_known(marks.label(label))) {
      std::vector<EntityIndex> entities;
      std::ranges::transform(marks.with_label(label), std::back_inserter(entities),
                             &Marks::Mark::entity);
      reporter.entities(fmt::format("{} {}", lack, in_quotes(marks.label(label))), entities);
    }
  }
}

[[noreturn]] void report_void_domain(EntityIndex entity, const MachineData& machine,
                                     const ConflictReporter& reporter) {
  const auto any_node = [&](auto test) {
    return std::ranges::any_of(std::views::iota(0, machine.node_count), test);
  };
  const ConstraintData& constraints = reporter.hierarchy().constraint_data();
  require_known(
      constraints.pins,
      [&](const std::string& name) {
        return machine.find(name) ||
               any_node([&](NodeId node) { return machine.host_name(node) == name; });
      },
      fmt::format("the machine, whose first node is {}, has no node or host",
                  in_quotes(machine.name(0))),
      reporter);
  require_known(
      constraints.needs,
      [&](const std::string& tag) {
        return any_node([&](NodeId node) { return machine.offers(node, tag); });
      },
      "no node offers", reporter);
  reporter.entities("no node meets all the pins and needs of one entity", {&entity, 1});
}

void require_common_node(const Rules& rules, const MachineData& machine,
                         const ConflictReporter& reporter) {
  struct Narrowing {
    Domain domain = anywhere;
    std::vector<EntityIndex> by{};
  };
  Domains domains = rules.domains;
  std::unordered_map<Vertex, Narrowing> narrowings;
  for (EntityIndex entity = 0; entity < std::ssize(rules.domain_of); ++entity) {
    if (domains.is_void(rules.domain(entity))) {
      report_void_domain(entity, machine, reporter);
    }
    if (rules.domain(entity) == anywhere) {
      continue;
    }
    auto& [domain, by] = narrowings[reporter.vertex_of(entity)];
    const Domain common = domains.intersect(domain, rules.domain(entity));
    if (std::exchange(domain, common) != common) {
      by.push_back(entity);
    }
    if (domains.is_void(common)) {
      reporter.entities("entities that must be together have no node in common", by);
    }
  }
}

void require_apart_not_together(const ConflictReporter& reporter) {
  std::map<std::pair<std::int32_t, Vertex>, EntityIndex> first_of;
  for (const auto [group, entity] : reporter.hierarchy().constraint_data().apart.all()) {
    const auto [first, is_new] = first_of.try_emplace({group, reporter.vertex_of(entity)}, entity);
    if (!is_new) {
      reporter.entities("two entities must be both together and apart",
                        std::array{first->second, entity});
    }
  }
}

/// What the nodes of each domain offer, and which domains lie within which.
class Space {
 public:
  Space(const Rules& rules, const Goal& goal) : rules_(rules), goal_(goal) {
    for (Domain domain = 0; domain < rules.domains.count(); ++domain) {
      offers_.push_back(survey(domain));
    }
  }

  struct Offer {
    std::int64_t hosts = 0;
    Weight memory = 0;
    Weight most_memory = 0;
  };

  [[nodiscard]] const Offer& offer(Domain domain) const { return offers_[domain]; }

  /// Calls `check(domain, vertices confined to it)` for each domain of `vertices` and for the whole
  /// machine. If there are very many domains, it ignores that some contain others.
  template <class Check>
  void for_each_domain(const std::vector<Vertex>& vertices, Check check) const {
    constexpr std::size_t most_compared = 64;
    std::map<Domain, std::vector<Vertex>> by_domain;
    for (const Vertex vertex : vertices) {
      if (rules_.domain(vertex) != anywhere) {
        by_domain[rules_.domain(vertex)].push_back(vertex);
      }
    }
    for (const auto& [outer, own] : by_domain) {
      std::vector<Vertex> within = own;
      for (auto inner = by_domain.begin();
           inner != by_domain.end() && by_domain.size() <= most_compared; ++inner) {
        if (inner->first != outer && std::ranges::includes(rules_.domains.nodes(outer),
                                                           rules_.domains.nodes(inner->first))) {
          within.insert(within.end(), inner->second.begin(), inner->second.end());
        }
      }
      check(outer, within);
    }
    check(anywhere, vertices);
  }

 private:
  [[nodiscard]] Offer survey(Domain domain) const {
    std::vector<NodeId> nodes(domain == anywhere ? goal_.node_count() : 0);
    std::iota(nodes.begin(), nodes.end(), 0);
    std::ranges::copy(rules_.domains.nodes(domain), std::back_inserter(nodes));
    Offer offer;
    for (NodeId& node : nodes) {
      const Weight memory = goal_.memory.empty() ? 0 : goal_.memory[node];
      offer.memory += std::min(memory, unlimited_memory - offer.memory);
      offer.most_memory = std::max(offer.most_memory, memory);
      node = goal_.host(node);
    }
    std::ranges::sort(nodes);
    offer.hosts = std::unique(nodes.begin(), nodes.end()) - nodes.begin();
    return offer;
  }

  const Rules& rules_;
  const Goal& goal_;
  std::vector<Offer> offers_;
};

void require_hosts(const Rules& rules, Vertex vertices, const Space& space,
                   const ConflictReporter& reporter) {
  std::map<std::int32_t, std::vector<Vertex>> groups;
  for (Vertex vertex = 0; vertex < vertices && !rules.apart.empty(); ++vertex) {
    for (const std::int32_t group : rules.apart[vertex]) {
      groups[group].push_back(vertex);
    }
  }
  for (const auto& group : groups) {
    space.for_each_domain(group.second, [&](Domain domain, const std::vector<Vertex>& within) {
      if (const std::int64_t hosts = space.offer(domain).hosts; std::ssize(within) > hosts) {
        reporter.vertices(
            fmt::format("{} entities must be on different hosts, and only {} {} open to them",
                        within.size(), hosts, hosts == 1 ? "is" : "are"),
            within);
      }
    });
  }
}

/// Throws if the nodes cannot hold enough vertices of some memory size, whatever room is left over.
/// It tries the largest few sizes in `needy`, which is sorted largest first.
void require_slots(const Rules& rules, const Goal& goal, const std::vector<Vertex>& needy,
                   const ConflictReporter& reporter) {
  int sizes_left = 32;
  for (std::size_t count = 1; count <= needy.size() && sizes_left > 0; ++count) {
    const Weight size = rules.memory(needy[count - 1]);
    if (count < needy.size() && rules.memory(needy[count]) == size) {
      continue;
    }
    --sizes_left;
    Wide slots = 0;
    for (const Weight memory : goal.memory) {
      slots += memory / size;
    }
    if (slots < static_cast<Wide>(count)) {
      reporter.vertices(
          fmt::format("{} entities need {} of memory or more each, and the nodes hold only {} such",
                      count, in_bytes(size), static_cast<Weight>(slots)),
          std::span(needy).first(count));
    }
  }
}

void require_memory(const Rules& rules, const Goal& goal, const Space& space,
                    const ConflictReporter& reporter) {
  std::vector<Vertex> needy;
  for (Vertex vertex = 0; vertex < std::ssize(rules.memory_of); ++vertex) {
    const Weight most = space.offer(rules.domain(vertex)).most_memory;
    if (rules.memory(vertex) > most) {
      reporter.vertices(
          fmt::format("one node must give {} of memory, and none that is open has more than {}",
                      in_bytes(rules.memory(vertex)), in_bytes(most)),
          {&vertex, 1});
    }
    if (rules.memory(vertex) > 0) {
      needy.push_back(vertex);
    }
  }
  space.for_each_domain(needy, [&](Domain domain, std::vector<Vertex> within) {
    Weight need = 0;
    for (const Vertex vertex : within) {
      need += rules.memory(vertex);
    }
    if (need > space.offer(domain).memory) {
      std::ranges::stable_sort(within, std::greater{},
                               [&](Vertex one) { return rules.memory(one); });
      reporter.vertices(
          fmt::format("entities need {} of memory, and the nodes that are open to them have {}",
                      in_bytes(need), in_bytes(space.offer(domain).memory)),
          within);
    }
  });
  constexpr std::size_t most_counted = 1 << 16;
  const auto end =
      needy.begin() + static_cast<std::ptrdiff_t>(std::min(needy.size(), most_counted));
  std::ranges::partial_sort(needy, end, {},
                            [&](Vertex one) { return std::pair(-rules.memory(one), one); });
  needy.erase(end, needy.end());
  require_slots(rules, goal, needy, reporter);
}

/// Returns the entity's weight if it has to move even when its vertex takes the best previous node
/// in its domain, and otherwise 0.
Weight forced_move(const Rules& rules, Vertex vertex, NodeId old_node, Weight weight) {
  const PreviousLoad* best = nullptr;
  for (const PreviousLoad& previous_load : rules.previous_loads[vertex]) {
    if (rules.allows(vertex, previous_load.previous_node) &&
        (best == nullptr || previous_load.weight > best->weight)) {
      best = &previous_load;
    }
  }
  return old_node == OldPlan::new_entity || (best != nullptr && best->previous_node == old_node)
             ? 0
             : weight;
}

}  // namespace

void require_compatible(const Rules& rules, const MachineData& machine,
                        const ConflictReporter& reporter) {
  require_common_node(rules, machine, reporter);
  require_apart_not_together(reporter);
}

void require_space(const Rules& rules, const Goal& goal, const ConflictReporter& reporter) {
  const Space space(rules, goal);
  require_hosts(rules, reporter.vertex_count(), space, reporter);
  require_memory(rules, goal, space, reporter);
}

Weight require_moves_allowed(const Rules& rules, const OldPlan& old, double max_moved,
                             const ConflictReporter& reporter) {
  const HierarchyData& data = reporter.hierarchy().data();
  const Weight most = part_of(std::reduce(data.weights.begin(), data.weights.end()), max_moved);
  Weight lost = 0;
  Weight forced = 0;
  std::vector<EntityIndex> movers;
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    const NodeId node = old.node_of[entity];
    if (const Weight weight =
            forced_move(rules, reporter.vertex_of(entity), node, data.weights[entity]);
        weight > 0) {
      lost += node == OldPlan::lost_node ? weight : 0;
      forced += weight;
      movers.push_back(entity);
    }
  }
  if (forced > most) {
    reporter.entities(
        fmt::format("the cap (--max-moved) lets a weight of {} move, but {} is on nodes "
                    "that are gone or that "
                    "its constraints rule out",
                    Decimal{most, data.weight_places}.to_string(),
                    Decimal{forced, data.weight_places}.to_string()),
        movers);
  }
  return most - lost;
}

}  // namespace kinplace::detail

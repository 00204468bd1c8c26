#include "planner/core/rules.hpp"

#include <iterator>
#include <utility>

namespace kinplace::detail {
namespace {

/// Joins the lists of each label's members, and calls `tidy` to remove the repeats.
template <class Item, class Tidy>
SparseLists<Item> merge_lists(const SparseLists<Item>& lists, const Labels& labels, Tidy tidy) {
  if (lists.empty()) {
    return {};
  }
  std::vector<typename SparseLists<Item>::Entry> entries;
  entries.reserve(lists.items().size());
  for (Vertex vertex = 0; vertex < std::ssize(labels.of); ++vertex) {
    for (const Item& item : labels.of[vertex] == unlabelled ? std::span<Item>{} : lists[vertex]) {
      entries.emplace_back(labels.of[vertex], item);
    }
  }
  const SparseLists<Item> merged(labels.count, entries);
  entries.clear();
  std::vector<Item> list;
  for (std::int32_t label = 0; label < labels.count; ++label) {
    list.assign(merged[label].begin(), merged[label].end());
    if (list.size() > 1) {
      tidy(list);
    }
    for (const Item& item : list) {
      entries.emplace_back(label, item);
    }
  }
  return {labels.count, entries};
}

void keep_distinct(std::vector<std::int32_t>& numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

void add_up_by_previous_node(std::vector<PreviousLoad>& previous_loads) {
  std::ranges::sort(previous_loads, {}, &PreviousLoad::previous_node);
  auto last = previous_loads.begin();
  for (const PreviousLoad& previous_load : std::span(previous_loads).subspan(1)) {
    if (previous_load.previous_node == last->previous_node) {
      last->weight += previous_load.weight;
    } else {
      *++last = previous_load;
    }
  }
  previous_loads.erase(last + 1, previous_loads.end());
  std::swap(previous_loads.front(),
            *std::ranges::max_element(previous_loads, {}, &PreviousLoad::weight));
}

Domain translate(std::span<const NodeId> nodes, std::span<const NodeId> node_for, Domains& into) {
  std::vector<NodeId> left;
  for (const NodeId node : nodes) {
    if (node_for[node] != unlabelled) {
      left.push_back(node_for[node]);
    }
  }
  keep_distinct(left);
  return left.empty() ? anywhere : into.add(std::move(left));
}

}  // namespace

Domain Domains::add(std::vector<NodeId> nodes) {
  const auto [found, is_new] = numbers_.try_emplace(nodes, count());
  if (is_new) {
    sets_.push_back(std::move(nodes));
  }
  return found->second;
}

Domain Domains::intersect(Domain a, Domain b) {
  if (a == anywhere || b == anywhere || a == b) {
    return std::max(a, b);
  }
  const auto [found, is_new] = intersections_.try_emplace({a, b}, anywhere);
  if (is_new) {
    std::vector<NodeId> common;
    std::ranges::set_intersection(sets_[a], sets_[b], std::back_inserter(common));
    found->second = add(std::move(common));
  }
  return found->second;
}

Rules contract(const Rules& rules, const Labels& labels) {
  Rules coarse;
  if (!rules.domain_of.empty()) {
    coarse.domains = rules.domains;
    coarse.domain_of.assign(labels.count, anywhere);
    for (Vertex vertex = 0; vertex < std::ssize(labels.of); ++vertex) {
      if (rules.domain_of[vertex] != anywhere && labels.of[vertex] != unlabelled) {
        Domain& domain = coarse.domain_of[labels.of[vertex]];
        const Domain common = coarse.domains.intersect(domain, rules.domain_of[vertex]);
        domain = coarse.domains.is_void(common) ? domain : common;
      }
    }
  }
  if (!rules.memory_of.empty()) {
    coarse.memory_of = labels.sum(rules.memory_of);
  }
  coarse.apart = merge_lists(rules.apart, labels, keep_distinct);
  coarse.previous_loads = merge_lists(rules.previous_loads, labels, add_up_by_previous_node);
  return coarse;
}

Rules translate(const Rules& rules, std::span<const Vertex> vertices,
                std::span<const NodeId> node_for) {
  Rules result;
  const auto count = static_cast<Vertex>(vertices.size());
  std::vector<Domain> new_domain(rules.domains.count(), unlabelled);
  std::vector<SparseLists<std::int32_t>::Entry> apart;
  std::vector<SparseLists<PreviousLoad>::Entry> previous_loads;
  std::vector<PreviousLoad> own;
  for (Vertex at = 0; at < count; ++at) {
    const Vertex vertex = vertices[at];
    if (const Domain domain = rules.domain(vertex); domain != anywhere) {
      if (new_domain[domain] == unlabelled) {
        new_domain[domain] = translate(rules.domains.nodes(domain), node_for, result.domains);
      }
      result.domain_of.resize(count, anywhere);
      result.domain_of[at] = new_domain[domain];
    }
    if (rules.memory(vertex) > 0) {
      result.memory_of.resize(count, 0);
      result.memory_of[at] = rules.memory(vertex);
    }
    for (const std::int32_t group : rules.apart[vertex]) {
      apart.emplace_back(at, group);
    }
    own.clear();
    for (const auto [previous_node, weight] : rules.previous_loads[vertex]) {
      if (node_for[previous_node] != unlabelled) {
        own.push_back({node_for[previous_node], weight});
      }
    }
    if (own.size() > 1) {
      add_up_by_previous_node(own);
    }
    for (const PreviousLoad& previous_load : own) {
      previous_loads.emplace_back(at, previous_load);
    }
  }
  result.apart = {count, apart};
  result.previous_loads = {count, previous_loads};
  return result;
}

}  // namespace kinplace::detail

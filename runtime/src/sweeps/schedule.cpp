#include "sweeps/schedule.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "kernels/link_sums.hpp"

namespace kinplace::detail {
namespace {

/// A batch is short enough to stay in the cache, and to be finished soon after a message arrives.
constexpr Index longest_batch = 4096;

SweepGraph make_graph(const SweepLinks& links, Direction direction) {
  const auto entities = static_cast<std::int32_t>(links.rows.entities);
  const Index nodes = entities + item_count(links.outgoing(direction));
  require_rank_count(nodes, "entities and links");
  const auto add_sources = [&](const auto& add) {
    for (std::int32_t link = 0; link < std::ssize(links.child_of); ++link) {
      const std::int32_t child = links.child_of[link];
      const std::int32_t slot = links.parents.slots[links.family_of[link]];
      const std::int32_t parent = links.parent_places[links.family_of[link]].row;
      if (direction == Direction::up) {
        add(slot < 0 ? parent : entities + slot, {child, link});
      } else {
        add(child, {slot < 0 ? parent : ~slot, link});
      }
    }
    for (std::int32_t slot = 0; slot < std::ssize(links.parents.rows); ++slot) {
      if (direction == Direction::up) {
        add(links.parents.rows[slot], {~slot, no_link});
      } else {
        add(entities + slot, {links.parents.rows[slot], no_link});
      }
    }
  };
  return {entities, {nodes, add_sources}, links.outgoing(direction), links.incoming(direction)};
}

/// Groups slots into a message for each stage and route, and returns each slot's new number. The
/// ranks at both ends of a route do this alike.
std::vector<std::int32_t> group_slots(const Routes& routes, std::span<const std::int32_t> stages,
                                      std::vector<SweepSchedule::Message>& messages) {
  std::vector<std::int32_t> order(stages.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::int32_t slot) { return stages[slot]; });
  std::vector<std::int32_t> numbers(order.size());
  for (std::int32_t number = 0; number < std::ssize(order); ++number) {
    const std::int32_t slot = order[number];
    const int rank = (std::ranges::upper_bound(routes, slot, {}, &Route::first) - 1)->rank;
    if (number == 0 || messages.back().stage != stages[slot] ||
        messages.back().slots.rank != rank) {
      messages.push_back({stages[slot], {rank, number, 0}});
    }
    ++messages.back().slots.count;
    numbers[slot] = number;
  }
  return numbers;
}

/// Returns each node's phase: twice its stage, plus 1 if no other rank depends on it.
std::vector<Index> find_phases(const SweepGraph& graph, const SweepStages& stages) {
  std::vector<Index> phases(stages.order.size());
  std::vector<bool> is_urgent(phases.size());
  for (const std::int32_t node : std::views::reverse(stages.order)) {
    const bool urgent = is_urgent[node] || node >= graph.entity_count;
    phases[node] = 2 * Index{stages.of_node[node]} + (urgent ? 0 : 1);
    for (const auto [from, link] : graph.sources[node]) {
      if (urgent && from >= 0) {
        is_urgent[from] = true;
      }
    }
  }
  return phases;
}

/// Returns each node's level in its phase, which is above those of its sources there. Only nodes
/// without sources have level 0. Going up, each is put as late as it can be, which in a tree gives
/// the tree's own levels, so that a row is used while it is still in the cache.
std::vector<std::int32_t> find_levels(const SweepGraph& graph, const SweepStages& stages,
                                      std::span<const Index> phases, Direction direction,
                                      std::span<Index> level_counts) {
  std::vector<std::int32_t> levels(phases.size());
  const auto is_in_phase = [&](std::int32_t from, std::int32_t node) {
    return from >= 0 && phases[from] == phases[node];
  };
  for (const std::int32_t node : stages.order) {
    for (const auto [from, link] : graph.sources[node]) {
      levels[node] = std::max(levels[node], 1 + (is_in_phase(from, node) ? levels[from] : 0));
    }
    level_counts[phases[node]] = std::max<Index>(level_counts[phases[node]], levels[node] + 1);
  }
  std::vector<std::int32_t> later(direction == Direction::up ? phases.size() : 0);
  for (const std::int32_t node :
       stages.order | std::views::take(later.size()) | std::views::reverse) {
    for (const auto [from, link] : graph.sources[node]) {
      levels[node] = static_cast<std::int32_t>(level_counts[phases[node]]) - 1 - later[node];
      if (is_in_phase(from, node)) {
        later[from] = std::max(later[from], later[node] + 1);
      }
    }
  }
  return levels;
}

/// Lists the nodes that are targets by phase and level, each level in the order of the rows.
Lists<std::int32_t> sort_into_levels(const SweepGraph& graph, const SweepStages& stages,
                                     std::span<const Index> phases, Direction direction) {
  std::vector<Index> firsts(phases.empty() ? 1 : std::ranges::max(phases) + 2);
  const std::vector<std::int32_t> levels =
      find_levels(graph, stages, phases, direction, std::span(firsts).subspan(1));
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  const Index count = direction == Direction::up ? graph.sources.count() : graph.entity_count;
  return {firsts.back(), [&](const auto& add) {
            for (std::int32_t node = 0; node < count; ++node) {
              add(firsts[phases[node]] + levels[node], node);
            }
          }};
}

/// Groups a batch's nodes by their kind and number of sources, so that the processor can predict
/// the branches of the loop over them. Slots stay last.
void group_alike(const SweepGraph& graph, std::span<std::int32_t> nodes) {
  const auto kind = [&](std::int32_t node) {
    constexpr Index many = 8;
    const std::span<const Source> sources = graph.sources[node];
    const bool has_partial = !sources.empty() && sources.back().link == no_link;
    const Index group = node >= graph.entity_count ? 2 : (has_partial ? 1 : 0);
    return group * many + std::min(std::ssize(sources), many - 1);
  };
  if (!std::ranges::is_sorted(nodes, {}, kind)) {
    std::ranges::stable_sort(nodes, {}, kind);
  }
}

void add_batches(const SweepGraph& graph, Lists<std::int32_t>& levels,
                 std::span<const Index> phases, SweepSchedule& schedule) {
  for (Index level = 0; level < levels.count(); ++level) {
    const Index level_end = levels.offsets[level + 1];
    for (Index first = levels.offsets[level]; first < level_end; first += longest_batch) {
      const Index end = std::min(first + longest_batch, level_end);
      const Index phase = phases[levels.items[first]];
      group_alike(graph, std::span(levels.items).subspan(first, end - first));
      auto& batches = phase % 2 == 0 ? schedule.urgent : schedule.local;
      const Index last_level = batches.empty() ? -1 : batches.back().level;
      batches.push_back(
          {phase / 2, first, end, last_level + (first == levels.offsets[level] ? 1 : 0)});
      schedule.stage_count = phase / 2 + 1;
    }
  }
}

void lay_out(const SweepGraph& graph, const SweepStages& stages, Direction direction,
             SweepSchedule& schedule) {
  const Index entities = graph.entity_count;
  const std::vector<std::int32_t> outgoing =
      group_slots(graph.outgoing, std::span(stages.of_node).subspan(entities), schedule.sends);
  const std::vector<std::int32_t> incoming =
      group_slots(graph.incoming, stages.of_incoming, schedule.receives);
  schedule.sent_rows.resize(direction == Direction::up ? 0 : outgoing.size());
  for (Index slot = 0; slot < std::ssize(schedule.sent_rows); ++slot) {
    schedule.sent_rows[outgoing[slot]] = graph.sources[entities + slot].front().from;
  }

  const std::vector<Index> phases = find_phases(graph, stages);
  Lists<std::int32_t> levels = sort_into_levels(graph, stages, phases, direction);
  add_batches(graph, levels, phases, schedule);
  schedule.targets.reserve(levels.items.size());
  schedule.offsets.reserve(levels.items.size() + 1);
  schedule.sources.reserve(graph.sources.items.size() + LinkSums::lookahead);
  schedule.links.reserve(graph.sources.items.size());
  for (const std::int32_t node : levels.items) {
    schedule.targets.push_back(node < entities ? node : ~outgoing[node - entities]);
    for (const auto [from, link] : graph.sources[node]) {
      schedule.sources.push_back(from >= 0 ? from : ~incoming[~from]);
      schedule.links.push_back(link);
    }
    schedule.offsets.push_back(std::ssize(schedule.sources));
  }
  schedule.sources.resize(schedule.sources.size() + LinkSums::lookahead);
}

}  // namespace

SweepLinks::SweepLinks(const Communicator& comm, const Share& share)
    : parents(comm, share.parent_places, comm.rank()), rows(share) {
  comm.together([&] {
    parent_places = share.parent_places;
    Lists<std::int32_t> families = share.families_by_child();
    child_of.reserve(families.items.size());
    for (std::int32_t row = 0; row < families.count(); ++row) {
      child_of.insert(child_of.end(), families[row].size(), row);
    }
    family_of = std::move(families.items);
  });
}

SweepSchedule::SweepSchedule(const Communicator& comm, const SweepLinks& all_links,
                             Direction direction) {
  const SweepGraph graph = comm.together([&] { return make_graph(all_links, direction); });
  const SweepStages stages = find_stages(comm, graph);
  comm.together([&] { lay_out(graph, stages, direction, *this); });
}

}  // namespace kinplace::detail

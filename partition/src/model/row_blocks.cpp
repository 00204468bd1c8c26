#include "model/row_blocks.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "model/draft.hpp"
#include "model/huge_pages.hpp"
#include "model/scaling.hpp"
#include "model/threads.hpp"
#include "partition/parts/delivery.hpp"
#include "partition/scramble.hpp"

namespace kinplace::detail {
namespace {

/// Returns the sums of `count(block)` over the blocks before each, and last over all blocks.
template <class Count>
std::vector<std::int64_t> block_starts(const std::vector<RowBlock>& blocks, const Count& count) {
  std::vector<std::int64_t> starts{0};
  starts.reserve(blocks.size() + 1);
  for (const RowBlock& block : blocks) {
    starts.push_back(starts.back() + std::invoke(count, block));
  }
  return starts;
}

bool has_family_weights(const std::vector<RowBlock>& blocks) {
  return std::ranges::any_of(blocks,
                             [](const RowBlock& block) { return !block.family_weights.empty(); });
}

/// Returns the weight with which `vertex` lists `neighbour`, or nothing if it does not.
std::optional<double> listed_weight(const std::vector<RowBlock>& blocks, EntityIndex vertex,
                                    EntityIndex neighbour) {
  const RowBlock& block =
      *std::prev(std::ranges::upper_bound(blocks, vertex, {}, &RowBlock::first_row));
  const std::span<const EntityIndex> row = block.row(vertex - block.first_row);
  const auto found = std::ranges::lower_bound(row, neighbour);
  if (found == row.end() || *found != neighbour) {
    return std::nullopt;
  }
  return block.family_weights.empty() ? 1 : block.family_weights[&*found - block.members.data()];
}

struct ListedEdge {
  EntityIndex from = 0;
  EntityIndex to = 0;
  double weight = 1;
};

std::vector<ListedEdge> listed_edges(const RowBlock& block) {
  std::vector<ListedEdge> edges;
  for (std::int64_t row = 0; row < block.row_count(); ++row) {
    for (const EntityIndex other : block.row(row)) {
      edges.push_back({static_cast<EntityIndex>(block.first_row + row), other,
                       block.family_weights.empty() ? 1 : block.family_weights[edges.size()]});
    }
  }
  return edges;
}

/// Writes both ends of the block's edges to `ends`, and their weights, if any, to `weights`.
void copy_edges(const RowBlock& block, std::span<EntityIndex> ends, std::span<double> weights) {
  std::size_t edge = 0;
  for (std::int64_t row = 0; row < block.row_count(); ++row) {
    const auto vertex = static_cast<EntityIndex>(block.first_row + row);
    // Each member is written, and kept only if it is the higher end, so that there is no branch.
    for (auto at = block.offsets[row]; at < block.offsets[row + 1] && 2 * edge < ends.size();
         ++at) {
      const EntityIndex neighbour = block.members[at];
      ends[2 * edge] = vertex;
      ends[2 * edge + 1] = neighbour;
      if (!weights.empty()) {
        weights[edge] = block.family_weights[at];
      }
      edge += vertex < neighbour ? 1 : 0;
    }
  }
}

/// Sorts a row. Most are short, and an insertion sort without branches is quickest for those.
void sort_members(std::span<EntityIndex> row) {
  if (std::ranges::is_sorted(row)) {
    return;
  }
  if (row.size() > 16) {
    std::ranges::sort(row);
    return;
  }
  for (std::size_t last = 1; last < row.size(); ++last) {
    EntityIndex carried = row[last];
    for (EntityIndex& member : row.first(last)) {
      const EntityIndex lesser = std::min(member, carried);
      carried = std::max(member, carried);
      member = lesser;
    }
    row[last] = carried;
  }
}

void sort_with_weights(std::span<EntityIndex> row, std::span<double> weights) {
  if (std::ranges::is_sorted(row)) {
    return;
  }
  std::vector<std::pair<EntityIndex, double>> arcs(row.size());
  for (std::size_t at = 0; at < row.size(); ++at) {
    arcs[at] = {row[at], weights[at]};
  }
  std::ranges::sort(arcs);
  for (std::size_t at = 0; at < row.size(); ++at) {
    std::tie(row[at], weights[at]) = arcs[at];
  }
}

/// Sets the offsets of families that are all pairs.
void offset_pairs(std::int64_t families, HierarchyData& data) {
  assign_huge(data.child_offsets, families + 1, 0);
  for (std::int64_t family = 0; family <= families; ++family) {
    data.child_offsets[family] = 2 * family;
  }
}

/// Fills the arrays that `data` still lacks, each in a task of its own. It has its member list, and
/// its offsets unless the families are pairs.
Hierarchy complete(HierarchyData data, std::int64_t families, const std::vector<double>& weights,
                   NumberedEntities entities, int threads) {
  const auto tasks = std::to_array<std::function<void()>>({
      [&] { name_by_number(entities, data); },
      [&] { assign_huge(data.parents, families, no_parent); },
      [&] { assign_huge(data.family_weights, weights.empty() ? families : 0, 1); },
      [&] {
        if (std::ssize(data.child_offsets) <= families) {
          offset_pairs(families, data);
        }
      },
  });
  for_tasks(tasks.size(), families > 1 << 15 ? threads : 1, [&](std::size_t at) { tasks[at](); });
  if (!weights.empty()) {
    ScaledWeights scaled = scale_weights(weights, data.child_offsets);
    data.family_weights = std::move(scaled.weights);
    data.family_weight_places = scaled.places;
  }
  return Hierarchy(std::move(data));
}

}  // namespace

void RowBlock::restart(std::int64_t first) {
  first_row = first;
  offsets.resize(1);
  members.clear();
  family_weights.clear();
  entity_weights.clear();
  edge_count = 0;
  checksum = 0;
}

std::optional<EntityIndex> RowBlock::end_vertex() {
  const auto vertex = static_cast<EntityIndex>(first_row + row_count());
  const std::span listed = std::span(members).subspan(offsets.back());
  const std::span weights =
      std::span(family_weights).last(family_weights.empty() ? 0 : listed.size());
  offsets.push_back(static_cast<std::uint32_t>(members.size()));
  weights.empty() ? sort_members(listed) : sort_with_weights(listed, weights);
  for (std::size_t at = 0; at < listed.size(); ++at) {
    if (at > 0 && listed[at] == listed[at - 1]) {
      return listed[at];
    }
    const std::uint64_t lower = std::min(vertex, listed[at]);
    std::uint64_t hash = scramble(lower << 32 | std::max(vertex, listed[at]));
    if (!weights.empty()) {
      hash = scramble(hash ^ std::bit_cast<std::uint64_t>(std::abs(weights[at])));  // -0 is 0
    }
    const std::int64_t is_lower = vertex < listed[at] ? 1 : 0;
    edge_count += is_lower;
    checksum += hash * (2 * is_lower - 1);
  }
  return std::nullopt;
}

void RowBlock::end_net() {
  const auto begin = members.begin() + offsets.back();
  sort_members({begin, members.end()});
  members.erase(std::unique(begin, members.end()), members.end());
  offsets.push_back(static_cast<std::uint32_t>(members.size()));
}

void require_symmetry(const Peers& peers, const Firsts& firsts, const std::vector<RowBlock>& blocks,
                      const DescribeOneWayEdge& describe) {
  const std::vector<std::uint64_t> sums =
      peers.all(std::transform_reduce(blocks.begin(), blocks.end(), std::uint64_t{0}, std::plus{},
                                      std::mem_fn(&RowBlock::checksum)));
  if (std::reduce(sums.begin(), sums.end()) == 0) {
    return;
  }
  std::optional<ListedEdge> fault;
  for (std::int64_t at = 0, most = peers.most(std::ssize(blocks)); at < most; ++at) {
    const std::vector<ListedEdge> edges =
        at < std::ssize(blocks) && !fault ? listed_edges(blocks[at]) : std::vector<ListedEdge>();
    const Delivery delivery(peers, edges.size(),
                            [&](std::size_t edge) { return block_of(firsts, edges[edge].to); });
    std::vector<char> are_mutual;
    for (const auto& [from, to, weight] : delivery.send(edges)) {
      are_mutual.push_back(listed_weight(blocks, to, from) == weight ? 1 : 0);
    }
    are_mutual = delivery.answer(std::move(are_mutual));
    if (const auto found = std::ranges::find(are_mutual, 0); found != are_mutual.end()) {
      fault = edges[found - are_mutual.begin()];
    }
  }
  if (fault = peers.first(fault); fault) {
    throw InputError(describe(fault->from, fault->to));
  }
}

void name_by_number(NumberedEntities entities, HierarchyData& data) {
  const std::int64_t end = std::int64_t{entities.count} + entities.first_number;
  std::int64_t size = entities.count;
  for (std::int64_t power = 10; power < end; power *= 10) {
    size += end - std::max<std::int64_t>(power, entities.first_number);
  }
  reserve_huge(data.name_arena, size);
  map_pages(data.name_arena.data(), size);
  data.name_arena.resize(size);
  assign_huge(data.name_offsets, entities.count + 1, 0);
  char* const text = data.name_arena.data();
  char* at = text;
  auto offset = data.name_offsets.begin();
  for (std::int64_t number = entities.first_number; number < end; ++number) {
    at = std::to_chars(at, text + size, static_cast<std::uint32_t>(number)).ptr;
    *++offset = at - text;
  }
}

void weigh_entities(const Peers& peers, const std::vector<RowBlock>& blocks,
                    NumberedEntities entities, int threads, HierarchyData& data) {
  for (int which = 0; which < entities.weight_count; ++which) {
    std::vector<double> given;
    for (const RowBlock& block : blocks) {
      given.reserve(block.entity_weights.empty() ? 0 : entities.count);
      for (std::size_t at = which; at < block.entity_weights.size(); at += entities.weight_count) {
        given.push_back(block.entity_weights[at]);
      }
    }
    if (which > 0) {
      add_weight_column(data.further_weights, "", std::move(given), peers);
    } else if (!peers.any(!given.empty())) {
      assign_huge(data.weights, entities.count, 1, threads);
    } else {
      set_entity_weights(std::move(given), data, peers);
    }
  }
}

Hierarchy assemble_graph(std::vector<RowBlock> blocks, NumberedEntities entities, int threads,
                         const DescribeOneWayEdge& describe) {
  require_symmetry(Peers::alone(), {0, entities.count}, blocks, describe);
  const std::vector<std::int64_t> starts = block_starts(blocks, &RowBlock::edge_count);
  const std::int64_t edges = starts.back();
  if (edges > max_count) {
    throw InputError(fmt::format("a graph can have at most {} edges", max_count));
  }
  HierarchyData data;
  weigh_entities(Peers::alone(), blocks, entities, threads, data);
  std::vector<double> weights;
  assign_huge(data.child_list, 2 * edges, 0, threads);
  assign_huge(weights, has_family_weights(blocks) ? edges : 0, 0, threads);
  for_tasks(blocks.size(), threads, [&](std::size_t at) {
    copy_edges(blocks[at],
               std::span(data.child_list).subspan(2 * starts[at], 2 * blocks[at].edge_count),
               std::span(weights).subspan(weights.empty() ? 0 : starts[at]));
  });
  blocks.clear();
  return complete(std::move(data), edges, weights, entities, threads);
}

Hierarchy assemble_hypergraph(std::vector<RowBlock> blocks, NumberedEntities entities,
                              int threads) {
  const auto nets = block_starts(blocks, &RowBlock::row_count);
  const auto starts =
      block_starts(blocks, [](const RowBlock& block) { return block.offsets.back(); });
  HierarchyData data;
  weigh_entities(Peers::alone(), blocks, entities, threads, data);
  std::vector<double> weights(has_family_weights(blocks) ? nets.back() : 0);
  assign_huge(data.child_offsets, nets.back() + 1, 0);
  assign_huge(data.child_list, starts.back(), 0, threads);
  for_tasks(blocks.size(), threads, [&](std::size_t at) {
    const RowBlock& block = blocks[at];
    std::ranges::copy(block.members, data.child_list.begin() + starts[at]);
    for (std::int64_t row = 1; row <= block.row_count(); ++row) {
      data.child_offsets[nets[at] + row] = starts[at] + block.offsets[row];
    }
    if (!weights.empty()) {
      std::ranges::copy(block.family_weights, weights.begin() + nets[at]);
    }
  });
  blocks.clear();
  return complete(std::move(data), nets.back(), weights, entities, threads);
}

}  // namespace kinplace::detail

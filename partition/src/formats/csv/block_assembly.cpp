// Makes one rank's block of a hierarchy from the draft of a CSV file. Links are kept with their
// children, so no rank needs a whole family.

#include <fmt/format.h>

#include "formats/csv/hierarchy_rows.hpp"
#include "model/block_cycles.hpp"
#include "model/huge_pages.hpp"
#include "model/scaling.hpp"
#include "partition/text/line_error.hpp"

namespace kinplace::detail {
namespace {

/// Sorts and merges each entity's parents. An entity that is its own only parent is a root.
void tidy_parents(EntityIndex first, HierarchyBlock& block) {
  const auto list = block.parents.begin();
  auto kept = list;
  auto begin = list;
  for (std::int64_t entity = first;
       std::int64_t& offset : std::span(block.parent_offsets).subspan(1)) {
    const auto end = list + offset;
    auto distinct_end = end;
    if (end - begin > 1) {
      std::sort(begin, end);
      distinct_end = std::unique(begin, end);
    }
    distinct_end -= distinct_end - begin == 1 && *begin == entity ? 1 : 0;
    kept = kept == begin ? distinct_end : std::copy(begin, distinct_end, kept);
    offset = kept - list;
    begin = end;
    ++entity;
  }
  block.parents.erase(kept, block.parents.end());
}

void add_parents(const EntityBlocks& blocks, std::span<const EntityIndex> children,
                 std::span<const EntityIndex> parents, HierarchyBlock& block) {
  const EntityIndex first = blocks.first();
  std::vector<std::int64_t>& offsets = block.parent_offsets;
  assign_huge(offsets, blocks.names.size() + 2, 0);
  for (std::size_t link = 0; link < children.size(); ++link) {
    offsets[children[link] - first + 2] += parents[link] == no_parent ? 0 : 1;
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  assign_huge(block.parents, offsets.back(), 0);
  for (std::size_t link = 0; link < children.size(); ++link) {
    if (parents[link] != no_parent) {
      block.parents[offsets[children[link] - first + 1]++] = parents[link];
    }
  }
  offsets.pop_back();
  tidy_parents(first, block);
}

/// Puts each link's quantity beside its parent. Repeated links add up only in a literal reading.
void add_quantities(const HierarchyRows& rows, const LinkedRows& linked, const EntityBlocks& blocks,
                    const Delivery& delivery, std::span<const EntityIndex> children,
                    std::span<const EntityIndex> parents, std::size_t link_count,
                    HierarchyBlock& block) {
  struct Quantity {
    std::int64_t line;
    double value;
  };
  std::vector<Quantity> given(link_count);
  for (std::size_t link = 0; link < link_count; ++link) {
    const EntityIndex row = linked.row_of(link, rows.size());
    given[link] = {rows.lines.line(row), rows.quantities[row]};
  }
  given = delivery.send(std::move(given));
  block.quantities.resize(block.parents.size());
  std::vector<std::int64_t> lines(block.parents.size(), no_line);
  std::pair repeat(no_line, no_line);
  for (std::size_t link = 0; link < given.size(); ++link) {
    const EntityIndex own = children[link] - blocks.first();
    const auto end = block.parents.begin() + block.parent_offsets[own + 1];
    const auto found =
        std::lower_bound(block.parents.begin() + block.parent_offsets[own], end, parents[link]);
    if (found != end && *found == parents[link]) {
      const auto [line, value] = given[link];
      const std::size_t at = found - block.parents.begin();
      block.quantities[at] = lines[at] == no_line ? value : block.quantities[at] + value;
      repeat = std::min(repeat, {std::max(lines[at], line), std::min(lines[at], line)});
      lines[at] = std::min(lines[at], line);
    }
  }
  if (repeat.first != no_line && !rows.table.options().literal) {
    refuse_line(rows.table.file_name(), repeat.first,
                fmt::format("this link is on line {} too, and may be a repeat or a further "
                            "quantity; merge the two, or give --literal to add them up",
                            repeat.second));
  }
}

void add_links(const HierarchyRows& rows, const LinkedRows& linked, const EntityBlocks& blocks,
               const HierarchyDraft& draft, HierarchyBlock& block) {
  const Delivery delivery(rows.peers, draft.link_children.size(), [&](std::size_t link) {
    return blocks.owner(draft.link_children[link]);
  });
  std::array<std::vector<EntityIndex>, 2> arrivals;
  std::span<const EntityIndex> children = draft.link_children;
  std::span<const EntityIndex> parents = draft.link_parents;
  if (delivery.moves()) {
    children = arrivals[0] = delivery.send(draft.link_children);
    parents = arrivals[1] = delivery.send(draft.link_parents);
  }
  add_parents(blocks, children, parents, block);
  if (rows.quantity_column) {
    add_quantities(rows, linked, blocks, delivery, children, parents, draft.link_children.size(),
                   block);
  }
}

/// Scales the weights of the families whose parents are in the block.
void weigh_families(const Peers& peers, std::span<const double> family_weights,
                    std::span<const std::int32_t> child_counts, HierarchyBlock& block) {
  std::vector<double> given;
  std::vector<std::int64_t> child_offsets{0};
  for (std::size_t own = 0; own < child_counts.size(); ++own) {
    if (child_counts[own] > 0) {
      given.push_back(family_weights[own]);
      child_offsets.push_back(child_offsets.back() + child_counts[own]);
    }
  }
  const ScaledWeights scaled = scale_weights(given, child_offsets, peers);
  block.family_weight_places = scaled.places;
  if (peers.any(std::ranges::count(scaled.weights, 1) < std::ssize(given))) {
    for (auto next = scaled.weights.begin(); const std::int32_t count : child_counts) {
      block.parent_weights.push_back(count > 0 ? *next++ : 1);
    }
  }
}

/// Throws with the line of the cycle's first link.
[[noreturn]] void refuse_cycle(const HierarchyRows& rows, const LinkedRows& linked,
                               const HierarchyDraft& draft, const BlockCycle& cycle) {
  // The serial order has the further links of all rows after the first ones.
  constexpr std::int64_t further = std::int64_t{1} << 60;
  std::int64_t place = no_line;
  for (std::int64_t link = 0; link < std::ssize(draft.link_children) && place == no_line; ++link) {
    if (draft.link_children[link] == cycle.child && draft.link_parents[link] == cycle.parent) {
      place =
          rows.lines.line(linked.row_of(link, rows.size())) + (link < rows.size() ? 0 : further);
    }
  }
  refuse_line(rows.table.file_name(), rows.peers.least(place) % further, cycle.description);
}

}  // namespace

HierarchyBlock assemble_block(const HierarchyRows& rows, const LinkedRows& linked,
                              HierarchyDraft draft) {
  const Peers& peers = rows.peers;
  HierarchyData data;
  move_entities(draft, data, peers);
  const Hierarchy entities(std::move(data));
  const EntityBlocks blocks = EntityBlocks::of(peers, entities);
  HierarchyBlock block{.entities = entities, .firsts = linked.firsts};
  add_links(rows, linked, blocks, draft, block);
  const std::vector<std::int32_t> child_counts = count_children(blocks, block.parents);
  block.family_count = peers.sum(std::ssize(child_counts) - std::ranges::count(child_counts, 0));
  if (rows.family_weight_column) {
    weigh_families(peers, draft.family_weights, child_counts, block);
  }
  if (const std::optional<BlockCycle> cycle = find_cycle(blocks, block, child_counts)) {
    refuse_cycle(rows, linked, draft, *cycle);
  }
  block.entities = constrained(peers, entities, std::move(draft.constraints));
  return block;
}

}  // namespace kinplace::detail

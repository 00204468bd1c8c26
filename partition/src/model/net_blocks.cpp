#include "model/net_blocks.hpp"

#include <utility>

#include "model/huge_pages.hpp"
#include "model/scaling.hpp"

namespace kinplace::detail {
namespace {

HierarchyBlock numbered_block(const Peers& peers, Firsts firsts, const std::vector<RowBlock>& rows,
                              NumberedEntities entities) {
  entities.count = static_cast<EntityIndex>(firsts[peers.rank() + 1] - firsts[peers.rank()]);
  entities.first_number += static_cast<int>(firsts[peers.rank()]);
  HierarchyData data;
  weigh_entities(peers, rows, entities, 1, data);
  name_by_number(entities, data);
  HierarchyBlock block{.entities = Hierarchy(std::move(data)), .firsts = std::move(firsts)};
  assign_huge(block.parent_offsets, entities.count + 1, 0);
  return block;
}

/// `given` is empty on all ranks if every net weighs 1.
void weigh_nets(const Peers& peers, const std::vector<double>& given, HierarchyBlock& block) {
  const std::int64_t count = std::ssize(block.net_offsets) - 1;
  block.family_count = peers.sum(count);
  if (peers.any(!given.empty())) {
    ScaledWeights scaled = scale_weights(given, block.net_offsets, peers);
    block.net_weights = std::move(scaled.weights);
    block.family_weight_places = scaled.places;
  } else {
    assign_huge(block.net_weights, count, 1);
  }
}

/// Appends the edges of `rows` that their vertices keep.
void keep_edges(const RowBlock& rows, std::vector<std::int64_t>& ends,
                std::vector<double>& weights) {
  std::size_t kept = ends.size() / 2;
  ends.resize(2 * (kept + rows.members.size()));
  weights.resize(rows.family_weights.empty() ? weights.size() : ends.size() / 2);
  for (std::int64_t row = 0; row < rows.row_count(); ++row) {
    const std::int64_t vertex = rows.first_row + row;
    // Each edge is written, and kept only at one end, so that there is no branch.
    for (auto at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at) {
      ends[2 * kept] = std::min<std::int64_t>(vertex, rows.members[at]);
      ends[2 * kept + 1] = std::max<std::int64_t>(vertex, rows.members[at]);
      if (!rows.family_weights.empty()) {
        weights[kept] = rows.family_weights[at];
      }
      kept += keeper_of(std::span<const std::int64_t>(&ends[2 * kept], 2)) == vertex ? 1 : 0;
    }
  }
  ends.resize(2 * kept);
  weights.resize(weights.empty() ? 0 : kept);
}

/// Collective. Returns a block of rows that holds only the weights of this rank's entities.
RowBlock collect_weights(const Peers& peers, const Firsts& firsts,
                         const std::vector<RowBlock>& rows) {
  std::vector<double> weights;
  for (const RowBlock& block : rows) {
    weights.insert(weights.end(), block.entity_weights.begin(), block.entity_weights.end());
  }
  const std::int64_t first = peers.firsts(std::ssize(weights))[peers.rank()];
  const Delivery delivery(peers, weights.size(), [&](std::size_t at) {
    return block_of(firsts, first + static_cast<std::int64_t>(at));
  });
  return {.entity_weights = delivery.send(std::move(weights))};
}

/// Nets on their way to their ranks.
struct DealtNets {
  std::vector<int> ranks;
  std::vector<FamilyIndex> numbers;
  std::vector<std::int32_t> sizes;
  std::vector<double> weights;
  std::vector<EntityIndex> members;
};

DealtNets deal_nets(std::vector<RowBlock> rows, const Firsts& firsts) {
  DealtNets nets;
  for (RowBlock& block : rows) {
    for (std::int64_t row = 0; row < block.row_count(); ++row) {
      nets.ranks.push_back(block_of(firsts, keeper_of(block.row(row))));
      nets.numbers.push_back(static_cast<FamilyIndex>(block.first_row + row));
      nets.sizes.push_back(static_cast<std::int32_t>(block.row(row).size()));
    }
    nets.members.insert(nets.members.end(), block.members.begin(), block.members.end());
    nets.weights.insert(nets.weights.end(), block.family_weights.begin(),
                        block.family_weights.end());
    block = {};
  }
  return nets;
}

}  // namespace

HierarchyBlock assemble_graph_block(const Peers& peers, Firsts firsts, std::vector<RowBlock> rows,
                                    NumberedEntities entities, const DescribeOneWayEdge& describe) {
  require_symmetry(peers, firsts, rows, describe);
  HierarchyBlock block = numbered_block(peers, std::move(firsts), rows, entities);
  std::size_t listed = 0;
  std::size_t most = 0;
  for (const RowBlock& some : rows) {
    listed += some.members.size();
    most = std::max(most, some.members.size());
  }
  reserve_huge(block.net_members, listed + listed / 8 + 2 * most);
  std::vector<double> weights;
  for (RowBlock& some : rows) {
    keep_edges(std::exchange(some, {}), block.net_members, weights);
  }
  assign_huge(block.net_offsets, block.net_members.size() / 2 + 1, 0);
  for (std::int64_t edge = 0; std::int64_t& offset : block.net_offsets) {
    offset = 2 * edge++;
  }
  weigh_nets(peers, weights, block);
  return block;
}

HierarchyBlock assemble_hypergraph_block(const Peers& peers, std::vector<RowBlock> rows,
                                         NumberedEntities entities) {
  const Firsts firsts = even_firsts(entities.count, peers.size());
  HierarchyBlock block =
      numbered_block(peers, firsts, {collect_weights(peers, firsts, rows)}, entities);
  DealtNets nets = deal_nets(std::move(rows), firsts);
  std::size_t net = 0;
  std::size_t end = 0;
  const Delivery by_member(peers, nets.members.size(), [&](std::size_t member) {
    end += member == end ? nets.sizes[net++] : 0;
    return nets.ranks[net - 1];
  });
  nets.members = by_member.send(std::move(nets.members));
  block.net_members.assign(nets.members.begin(), nets.members.end());

  const Delivery by_net(peers, nets.ranks.size(), [&](std::size_t at) { return nets.ranks[at]; });
  block.net_numbers = by_net.send(std::move(nets.numbers));
  for (const std::int32_t size : by_net.send(std::move(nets.sizes))) {
    block.net_offsets.push_back(block.net_offsets.back() + size);
  }
  if (peers.any(!nets.weights.empty())) {
    nets.weights = by_net.send(std::move(nets.weights));
  }
  weigh_nets(peers, nets.weights, block);
  return block;
}

}  // namespace kinplace::detail

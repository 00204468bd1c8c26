// Makes a Distribution from the blocks of a DistributedHierarchy and their plans. Each entity goes
// to its node with its parents, and the rank that gets it sorts those links into families. The
// block's rank hears its row, and so can tell the ranks of its children where it is.

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "distribution/linking.hpp"
#include "runtime/block_data.hpp"
#include "runtime/rank_peers.hpp"

namespace kinplace {
namespace detail {
namespace {

struct NumberPair {
  EntityIndex first = 0;
  EntityIndex second = 0;

  auto operator<=>(const NumberPair&) const = default;
};

/// Sorts by a member that is below `bound`, and keeps the order of equal ones: a radix sort.
void sort_by(std::vector<NumberPair>& pairs, EntityIndex NumberPair::* key, EntityId bound) {
  if (std::ranges::is_sorted(pairs, {}, key)) {
    return;
  }
  constexpr int digit_bits = 11;
  std::vector<NumberPair> sorted(pairs.size());
  for (int shift = 0; bound >> shift > 0; shift += digit_bits) {
    const auto digit = [&](NumberPair pair) {
      return pair.*key >> shift & ((1 << digit_bits) - 1);
    };
    std::vector<std::size_t> next(1 << digit_bits);
    for (const NumberPair pair : pairs) {
      ++next[digit(pair)];
    }
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const NumberPair pair : pairs) {
      sorted[next[digit(pair)]++] = pair;
    }
    std::swap(pairs, sorted);
  }
}

void require_block_plan(const BlockData& data, const Plan& plan) {
  if (std::ssize(plan.node_of) != data.block.entity_count()) {
    throw InputError(fmt::format("the plan of rank {} places {} entities, but its block has {}",
                                 data.comm.rank(), plan.node_of.size(), data.block.entity_count()));
  }
  for (EntityId entity = data.first(); const NodeId node : plan.node_of) {
    if (node < 0 || node >= data.comm.size()) {
      throw InputError(fmt::format("the plan puts entity {} on node {}, but the ranks are 0 to {}",
                                   entity, node, data.comm.size() - 1));
    }
    ++entity;
  }
}

/// Collective. Returns the pairs (parent, position of the child) for the `entities` that this rank
/// gets, in ascending order.
std::vector<NumberPair> send_links(const Peers& peers, const BlockData& data, const Plan& plan,
                                   std::span<const EntityIndex> entities) {
  std::vector<NumberPair> links;
  links.reserve(data.parents.items.size());
  for (Index own = 0; own < data.parents.count(); ++own) {
    for (const EntityId parent : data.parents[own]) {
      links.push_back(
          {static_cast<EntityIndex>(parent), static_cast<EntityIndex>(data.first() + own)});
    }
  }
  const Delivery delivery(peers, links.size(), [&, first = data.first()](std::size_t link) {
    return plan.node_of[links[link].second - first];
  });
  links = delivery.send(std::move(links));
  for (EntityIndex position = 0; NumberPair & link : links) {
    while (entities[position] != link.second) {
      ++position;
    }
    link.second = position;
  }
  sort_by(links, &NumberPair::first, data.firsts.back());
  return links;
}

/// Fills in the entities and families, in the order of scatter_shares. Returns each entity's row.
std::vector<std::int32_t> order_by_family(std::span<const EntityIndex> entities,
                                          const std::vector<NumberPair>& links, Share& share) {
  std::vector<std::int32_t> rows(entities.size(), -1);
  share.entities.reserve(entities.size());
  share.children.items.reserve(links.size());
  const auto row_of = [&](std::size_t position) {
    if (rows[position] < 0) {
      rows[position] = static_cast<std::int32_t>(share.entities.size());
      share.entities.push_back(entities[position]);
    }
    return rows[position];
  };
  for (const auto [parent, child] : links) {
    if (share.family_parents.empty() || share.family_parents.back() != parent) {
      share.family_parents.push_back(parent);
      share.children.close();
    }
    share.children.items.push_back(row_of(child));
    ++share.children.offsets.back();
  }
  for (std::size_t position = 0; position < rows.size(); ++position) {
    row_of(position);  // those that are no one's child come last
  }
  return rows;
}

Share place_block(const Peers& peers, const BlockData& data, const Plan& plan) {
  require_block_plan(data, plan);
  std::vector<EntityIndex> entities(plan.node_of.size());
  std::iota(entities.begin(), entities.end(), static_cast<EntityIndex>(data.first()));
  const Delivery delivery(peers, entities.size(),
                          [&](std::size_t own) { return plan.node_of[own]; });
  entities = delivery.send(std::move(entities));
  Share share;
  std::vector<Place> places;
  places.reserve(plan.node_of.size());
  for (const std::int32_t row :
       delivery.answer(order_by_family(entities, send_links(peers, data, plan, entities), share))) {
    places.push_back({plan.node_of[places.size()], row});
  }
  entities.assign(share.family_parents.begin(), share.family_parents.end());
  share.parent_places = fetch(peers, data.firsts, places, entities);
  share.neighbours.offsets.resize(share.entities.size() + 1);
  return share;
}

/// Collective. Returns the links that scatter_edges would.
std::vector<Link> place_edges(const Peers& peers, const BlockData& data, const Plan& plan) {
  std::vector<EntityIndex> ends;
  for (Index net = 0; net < data.nets.count(); ++net) {
    if (data.nets[net].size() == 2) {
      ends.insert(ends.end(), data.nets[net].begin(), data.nets[net].end());
    }
  }
  std::vector<NumberPair> arcs(ends.size());
  for (std::size_t at = 0; at < ends.size(); ++at) {
    arcs[at] = {ends[at], ends[at ^ 1]};
  }
  ends = fetch(peers, data.firsts, plan.node_of, ends);
  arcs =
      Delivery(peers, arcs.size(), [&](std::size_t at) { return ends[at]; }).send(std::move(arcs));
  sort_by(arcs, &NumberPair::second, data.firsts.back());
  sort_by(arcs, &NumberPair::first, data.firsts.back());
  arcs.erase(std::unique(arcs.begin(), arcs.end()), arcs.end());
  std::vector<Link> links(arcs.size());
  std::ranges::transform(arcs, links.begin(),
                         [](NumberPair arc) { return Link{arc.first, arc.second}; });
  return links;
}

}  // namespace
}  // namespace detail

Distribution::Distribution(const DistributedHierarchy& hierarchy, const Plan& plan) {
  if (hierarchy.comm().size() == 1 && hierarchy.is_gathered()) {
    *this = Distribution(hierarchy.comm().get(), &hierarchy.block(), &plan);
    return;
  }
  const detail::BlockData& data = hierarchy.data();
  const auto context = std::make_shared<detail::Context>(data.comm.get());
  data_ = std::make_shared<detail::DistributionData>(
      context, among_peers(data.comm, [&](const detail::Peers& peers) {
        return detail::place_block(peers, data, plan);
      }));
  context->constraints = {context->comm, &hierarchy.block(), hierarchy.first(), &plan};
  const std::vector<Link> edges = among_peers(data.comm, [&](const detail::Peers& peers) {
    return detail::place_edges(peers, data, plan);
  });
  if (data.comm.combine(std::ssize(edges), MPI_MAX) > 0) {
    detail::apply_edit(data_, {.changes = {.neighbour_links = edges}});
  }
}

}  // namespace kinplace

#include <algorithm>
#include <map>
#include <utility>

#include "balance/steps.hpp"
#include "distribution/id_table.hpp"
#include "kernels/exact/long_sum.hpp"
#include "partition/scramble.hpp"

namespace kinplace::detail {
namespace {

/// How many families or links join each set of clusters.
using Nets = std::map<std::vector<std::int32_t>, std::int32_t>;

/// A cluster that holds children of a parent, but not that parent.
struct Member {
  Place parent;
  std::int32_t cluster = 0;

  friend auto operator<=>(const Member&, const Member&) = default;
};

/// Collective. Returns the other clusters, on any rank, that hold children of this rank's parents.
std::vector<Member> gather_members(const DistributionData& data,
                                   const std::vector<std::int32_t>& clusters) {
  const Share& share = data.share;
  const std::vector<std::int32_t> of_parents =
      fetch(data.comm, share.parent_places, [&](std::int32_t row) { return clusters[row]; });
  const std::vector<Member> members = data.comm.together([&] {
    std::vector<Member> own;
    for (Index family = 0; family < share.children.count(); ++family) {
      for (const std::int32_t row : share.children[family]) {
        const Member member{share.parent_places[family], clusters[row]};
        if (member.cluster != of_parents[family] && (own.empty() || own.back() != member)) {
          own.push_back(member);
        }
      }
    }
    return own;
  });
  return send_each(data.comm, members, [](const Member& member) { return member.parent.rank; });
}

void add_family_nets(std::vector<Member> members, const std::vector<std::int32_t>& clusters,
                     Nets& nets) {
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  for (auto member = members.begin(); member != members.end();) {
    const Place parent = member->parent;
    std::vector<std::int32_t> pins{clusters[parent.row]};
    for (; member != members.end() && member->parent == parent; ++member) {
      pins.push_back(member->cluster);
    }
    std::ranges::sort(pins);
    ++nets[pins];
  }
}

/// Collective.
Nets find_nets(const DistributionData& data, const std::vector<std::int32_t>& clusters) {
  std::vector<Member> members = gather_members(data, clusters);
  const std::vector<std::int32_t> of_ghosts =
      data.halo.ask([&](std::int32_t row) { return clusters[row]; });
  return data.comm.together([&] {
    Nets nets;
    add_family_nets(std::move(members), clusters, nets);
    const Index count = data.share.entity_count();
    std::vector<std::int32_t> pins;
    for (Index row = 0; row < count; ++row) {
      for (const std::int32_t other : data.share.neighbours[row]) {
        const std::int32_t cluster = other < count ? clusters[other] : of_ghosts[other - count];
        if (cluster != clusters[row]) {
          pins = {std::min(cluster, clusters[row]), std::max(cluster, clusters[row])};
          ++nets[pins];
        }
      }
    }
    return nets;
  });
}

/// Collective.
std::vector<std::int32_t> gather_nets(const Communicator& comm, const Nets& nets, Index most_pins) {
  Index own_pins = 0;
  for (const auto& [pins, weight] : nets) {
    own_pins += std::ssize(pins);
  }
  const Index all_pins = std::max(comm.combine(own_pins, MPI_SUM), most_pins);
  const std::vector<std::int32_t> message = comm.together([&] {
    std::vector<const Nets::value_type*> heaviest;
    for (const auto& net : nets) {
      heaviest.push_back(&net);
    }
    // Ties are broken by a hash, or the clusters with low numbers would keep all their nets.
    std::ranges::stable_sort(heaviest, {}, [](const auto* net) {
      return std::pair(-net->second, scramble(std::int64_t{net->first[0]} << 32 | net->first[1]));
    });
    std::vector<std::int32_t> words;
    auto room = static_cast<Index>(Int128{own_pins} * most_pins / all_pins);
    for (const auto* net : heaviest) {
      if (const auto& [pins, weight] = *net; std::ssize(pins) <= room) {
        room -= std::ssize(pins);
        words.insert(words.end(), {weight, static_cast<std::int32_t>(pins.size())});
        words.insert(words.end(), pins.begin(), pins.end());
      }
    }
    return words;
  });
  DeferredError error;
  std::vector<std::int32_t> all = comm.gather(message, error);
  error.raise_everywhere(comm.get());
  return all;
}

}  // namespace

std::vector<std::int32_t> nets_between(const DistributionData& data,
                                       const std::vector<std::int32_t>& cluster_of_row,
                                       Index cluster_count) {
  constexpr Index pins_per_cluster = 32;
  return gather_nets(data.comm, find_nets(data, cluster_of_row), pins_per_cluster * cluster_count);
}

}  // namespace kinplace::detail

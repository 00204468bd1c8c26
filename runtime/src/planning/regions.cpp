#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/exact/long_sum.hpp"
#include "mpi/all_to_all.hpp"
#include "planning/bands.hpp"

namespace kinplace::detail {
namespace {

/// Writes each net into the message for every region that has a pin of it, as its size, the halves
/// of its weight, and its pins there. The pins outside the region become the terminals of their
/// nodes.
class NetPoster {
 public:
  /// `places` has the key of each vertex in its region, or Level::none.
  NetPoster(const Round& round, const std::vector<VertexKey>& places)
      : round_(round),
        places_(places),
        mail_(round.level.comm->size()),
        outside_(round.limits.memory.size()) {}

  Mail<std::int32_t> run() && {
    const Level& level = round_.level;
    for (Index family = 0; family < level.family_count(); ++family) {
      const Weight weight = level.weights[family];
      if (round_.split_price == 0 || level.parent(family) == Level::none) {
        post(level.members[family], Level::none, weight * std::max<Weight>(round_.split_price, 1));
      } else {
        // The net with the parent costs the splits and the stray.
        post(level.members[family], Level::none, weight * (round_.split_price - 1));
        post(level.members[family], level.parent(family), weight);
      }
    }
    return std::move(mail_);
  }

 private:
  void post(std::span<const std::int32_t> members, std::int32_t parent, Weight weight) {
    const auto for_each_pin = [&](const auto& visit) {
      std::ranges::for_each(members, visit);
      if (parent != Level::none) {
        visit(parent);
      }
    };
    movable_.clear();
    for_each_pin([&](std::int32_t pin) {
      if (places_[pin] != Level::none) {
        movable_.emplace_back(places_[pin], round_.node_of[pin]);
      }
    });
    if (movable_.empty() || (members.size() == 1 && parent == Level::none)) {
      return;
    }
    nodes_.clear();
    for_each_pin([&](std::int32_t pin) {
      if (outside_[round_.node_of[pin]]++ == 0) {
        nodes_.push_back(round_.node_of[pin]);
      }
    });
    std::ranges::sort(movable_);
    for (std::size_t next = 0; next < movable_.size();) {
      next = post_to_region(next, weight);
    }
    std::ranges::for_each(nodes_, [&](NodeId node) { outside_[node] = 0; });
  }

  /// Posts the net to the region of movable_[first], and returns where the next region's pins
  /// start.
  std::size_t post_to_region(std::size_t first, Weight weight) {
    const int region = rank_of(movable_[first].first);
    std::vector<std::int32_t>& words = mail_[region];
    const std::size_t start = words.size();
    for (const std::int32_t word : {0, rank_of(weight), row_in(weight)}) {
      words.push_back(word);
    }
    std::size_t end = first;
    for (; end < movable_.size() && rank_of(movable_[end].first) == region; ++end) {
      words.push_back(row_in(movable_[end].first));
      --outside_[movable_[end].second];
    }
    std::ranges::copy_if(nodes_, std::back_inserter(words),
                         [&](NodeId node) { return outside_[node] > 0; });
    words[start] = static_cast<std::int32_t>(words.size() - start - 3);
    for (; first < end; ++first) {
      ++outside_[movable_[first].second];
    }
    return end;
  }

  const Round& round_;
  const std::vector<VertexKey>& places_;
  Mail<std::int32_t> mail_;
  /// For the net at hand: its pins in any region, its nodes, and its number of pins on each node.
  std::vector<std::pair<VertexKey, NodeId>> movable_;
  std::vector<NodeId> nodes_;
  std::vector<std::int32_t> outside_;
};

HierarchyData nets_from(const Mail<std::int32_t>& mail) {
  HierarchyData nets;
  for (std::span<const std::int32_t> words : mail) {
    for (; !words.empty(); words = words.subspan(3 + words[0])) {
      nets.family_weights.push_back(key_of(words[1], static_cast<std::uint32_t>(words[2])));
      for (const std::int32_t pin : words.subspan(3, words[0])) {
        nets.child_list.push_back(pin);
      }
      nets.child_offsets.push_back(std::ssize(nets.child_list));
    }
  }
  nets.parents.resize(nets.family_weights.size(), no_parent);
  return nets;
}

/// Returns this region's part of an amount, in proportion to its count. The parts add up exactly.
Weight part_for_region(Weight amount, const RankCounts& counts, Index key) {
  const auto up_to = [&](Index count) { return Weight(Int128{amount} * count / counts.all[key]); };
  return counts.all[key] == 0 ? 0 : up_to(counts.through[key]) - up_to(counts.before(key));
}

/// Collective. Gives the band its loads plus its part of the room, or of the excess, of each node.
void set_band_limits(const Round& round, const Vertices& vertices, Band& band) {
  const Communicator& comm = *round.level.comm;
  const auto nodes = static_cast<NodeId>(round.limits.memory.size());
  // A node's terminal counts for a little, so that a node with no vertex in the band has room too.
  const RankCounts counts(comm, comm.together([&] {
    const bool has_region = vertices.count() > nodes;
    std::vector<Weight> shares(vertices.count(), 16);
    std::fill_n(shares.begin(), nodes, int{has_region});
    return sum_by_node(shares, band.node_of, nodes);
  }));
  const RankCounts sizes(comm, {vertices.count() - nodes});
  const auto bounds_for = [&](int column, const std::vector<Weight>& whole) {
    std::vector<Weight> bounds = sum_by_node(vertices[column], band.node_of, nodes);
    for (NodeId node = 0; node < nodes; ++node) {
      const Weight room = whole[node] - round.standing.loads[column][node];
      bounds[node] = std::max<Weight>(bounds[node] + part_for_region(room, counts, node), 0);
    }
    return bounds;
  };
  comm.together([&] {
    band.limits = {.memory = bounds_for(Vertices::memory, round.limits.memory),
                   .hosts = round.limits.hosts};
    for (int which = 0; which < std::ssize(round.limits.most); ++which) {
      const int column = Vertices::first_weight + which;
      band.limits.most.push_back(bounds_for(column, round.limits.most[which]));
      if (!round.limits.least.empty()) {
        band.limits.least.push_back(bounds_for(column, round.limits.least[which]));
      }
    }
  });
  band.most_moved = part_for_region(round.most_moved - round.standing.moved, sizes, 0);
}

/// Moves the vertices' columns into the band.
void fill_band(Vertices vertices, Band& band) {
  const auto take = [&](int column) {
    return std::move(vertices.columns[column]).value_or(std::vector<Weight>());
  };
  const auto previous = vertices[Vertices::previous_node];
  band.previous_nodes.assign(previous.begin(), previous.end());
  band.move_weights = take(Vertices::move_weight);
  for (std::size_t vertex = 0; vertex < previous.size(); ++vertex) {
    if (previous[vertex] >= 0 && previous[vertex] != band.node_of[vertex]) {
      band.most_moved += band.move_weights[vertex];
    }
  }
  band.memory = take(Vertices::memory);
  for (int column = Vertices::first_weight; column < vertices.column_count(); ++column) {
    band.weights.push_back(take(column));
  }
}

}  // namespace

std::vector<NodeId> refine_regions(const Round& round, const std::vector<int>& regions) {
  const Level& level = round.level;
  const Communicator& comm = *level.comm;
  const auto nodes = static_cast<NodeId>(round.limits.memory.size());
  const Router router(comm, std::ssize(regions), [&](Index vertex) { return regions[vertex]; });
  const auto deliver = [&](const auto& values) {
    auto arrived = router.deliver([&](Index vertex) { return values[vertex]; });
    comm.together([&] { arrived.insert(arrived.begin(), nodes, 0); });  // for the terminals
    return arrived;
  };
  const auto take_answers = [&](auto values, const auto& answer) {
    const auto answers = router.reply(answer);
    for (std::size_t at = 0; at < answers.size(); ++at) {
      values[router.order()[at]] = answers[at];
    }
    return values;
  };
  std::vector<VertexKey> places = take_answers(
      comm.together([&] { return std::vector<VertexKey>(level.ghosts.count(), Level::none); }),
      [&](Index at) { return key_of(comm.rank(), nodes + at); });
  level.ghosts.spread(places);
  Mail<std::int32_t> mail = exchange_mail(
      comm, comm.together([&] { return NetPoster(round, std::exchange(places, {})).run(); }));

  Band band{.node_of = deliver(round.node_of), .move_price = round.move_price};
  std::iota(band.node_of.begin(), band.node_of.begin() + nodes, 0);
  Vertices vertices =
      level.vertices.transform([&](int column) { return deliver(level.vertices[column]); });
  set_band_limits(round, vertices, band);
  const std::vector<NodeId> refined = comm.together([&] {
    band.nets = nets_from(std::exchange(mail, {}));
    fill_band(std::move(vertices), band);
    return std::ssize(band.node_of) == nodes ? band.node_of
                                             : refine_band(std::move(band), round.options);
  });
  return take_answers(comm.together([&] { return round.node_of; }),
                      [&](Index at) { return refined[nodes + at]; });
}

}  // namespace kinplace::detail

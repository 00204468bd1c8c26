// Tests changes, moves and requests for ghosts against a model that every rank holds whole.
#include <gmock/gmock.h>

#include "scattered.hpp"

namespace kinplace::test {
namespace {

using testing::ElementsAreArray;

/// All ranks make the same random edits to this, and pass their own part to the distribution.
class Model {
 public:
  /// Ids are multiples of `spacing`, so that they are dense for 1.
  Model(unsigned seed, EntityId spacing) : random_(seed), spacing_(spacing) {}

  /// Changes about one entity in `rarity`, in the ways that the bits of `kinds` allow.
  void change(Distribution& cells, unsigned rarity, unsigned kinds) {
    const std::vector<EntityId> before = own_;
    Edits edits;
    if (kinds % 2 == 1) {
      remove(rarity, edits);
      add(150 / rarity + 1, edits);
    }
    for (auto& [id, entity] : entities_) {
      const bool is_orphan = !std::ranges::all_of(entity.parents, exists());
      if (is_orphan || entity.is_new || ((kinds & 2) != 0 && random_() % rarity == 0)) {
        const std::vector<EntityId> parents = pick(2, entity.level);
        entity.parents = {parents.begin(), parents.end()};
        relink(id, parents, edits.parents, edits.cleared_parents);
      }
      std::erase_if(entity.neighbours, std::not_fn(exists()));
      if (std::exchange(entity.is_new, false) || ((kinds & 4) != 0 && random_() % rarity == 0)) {
        entity.neighbours = pick(4);
        relink(id, entity.neighbours, edits.neighbours, edits.cleared_neighbours);
      }
    }
    std::erase_if(requested_, std::not_fn(exists()));
    const Migration move =
        cells.change({edits.removed, edits.added, edits.parents, edits.neighbours,
                      edits.cleared_parents, edits.cleared_neighbours});
    std::vector<EntityId> expected = own_;
    std::fill(expected.end() - std::ssize(edits.added), expected.end(), 0);
    EXPECT_EQ(move.migrate(before), expected);
  }

  void move(Distribution& cells, unsigned rarity) {
    Index moved = 0;
    for (auto& [id, entity] : entities_) {
      const int rank = random_() % rarity == 0 ? any_rank() : entity.owner;
      moved += std::exchange(entity.owner, rank) != rank ? 1 : 0;
    }
    std::vector<int> ranks(own_.size());
    std::ranges::transform(own_, ranks.begin(), [&](EntityId id) { return entities_[id].owner; });
    const Migration move = cells.migrate_to(ranks);
    EXPECT_EQ(move.moved(), moved);
    own_ = move.migrate(own_);
  }

  void request(Distribution& cells) {
    for (int rank = 0; rank < world_size(); ++rank) {
      if (const std::vector<EntityId> ids = pick(12); rank == world_rank()) {
        requested_ = ids;
      }
    }
    const std::vector<std::int32_t> rows = cells.request_ghosts(requested_);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      EXPECT_EQ(cells.row_of(requested_[i]), rows[i]);
    }
  }

  void expect_links(const Distribution& cells) {
    std::vector<Link> parents;
    std::vector<Link> neighbours;
    std::set<EntityId> ghosts(requested_.begin(), requested_.end());
    for (const EntityId id : own_) {
      for (const EntityId parent : entities_[id].parents) {
        parents.push_back({id, parent});
      }
      for (const EntityId other : entities_[id].neighbours) {
        neighbours.push_back({id, other});
        ghosts.insert(other);
      }
    }
    std::erase_if(ghosts, [&](EntityId id) { return entities_[id].owner == world_rank(); });
    EXPECT_THAT(cells.entities(), ElementsAreArray(own_));
    EXPECT_EQ(cells.parent_links(), parents);
    EXPECT_EQ(cells.neighbour_links(), neighbours);
    EXPECT_EQ(std::multiset(cells.ghosts().begin(), cells.ghosts().end()),
              std::multiset(ghosts.begin(), ghosts.end()));
    EXPECT_EQ(cells.global_count(), std::ssize(entities_));
  }

  void expect_places(const Distribution& cells) {
    std::vector<EntityId> field = own_;
    field.resize(cells.row_count());
    Halo(cells, field).exchange();
    EXPECT_THAT(std::span(field).subspan(own_.size()), ElementsAreArray(cells.ghosts()));
    std::vector<EntityId> ids;
    std::vector<int> owners;
    for (EntityId number = -301; number <= 300; ++number) {
      const EntityId id = ids.emplace_back(number * spacing_);
      owners.push_back(entities_.contains(id) ? entities_[id].owner : -1);
      const auto row = std::ranges::find(field, id);
      EXPECT_EQ(cells.row_of(id).value_or(std::ssize(field)), row - field.begin());
    }
    EXPECT_EQ(cells.owner_of(ids), owners);
  }

  void expect_families(Distribution& cells) {
    std::map<EntityId, double> sums;
    for (const auto& [id, entity] : entities_) {
      for (const EntityId parent : entity.parents) {
        if (entities_[parent].owner == world_rank()) {
          sums[parent] += entity.level;
        }
      }
    }
    std::vector<double> levels(own_.size());
    std::ranges::transform(own_, levels.begin(), [&](EntityId id) { return entities_[id].level; });
    std::vector<double> found(cells.parents().size());
    cells.reduce_to_parents(levels, found, Op::sum);
    std::map<EntityId, double> by_id;
    for (std::size_t i = 0; i < found.size(); ++i) {
      by_id[own_[cells.parent_rows()[i]]] = found[i];
    }
    EXPECT_EQ(by_id, sums);
  }

 private:
  struct Entity {
    int owner = 0;
    int level = 0;  ///< A parent's level is below its children's, so there is no cycle.
    bool is_new = true;
    std::set<EntityId> parents{};
    std::vector<EntityId> neighbours{};
  };

  struct Edits {
    std::vector<EntityId> removed, added, cleared_parents, cleared_neighbours;
    std::vector<Link> parents, neighbours;
  };

  [[nodiscard]] std::function<bool(EntityId)> exists() const {
    return [this](EntityId id) { return entities_.contains(id); };
  }
  int any_rank() { return static_cast<int>(random_() % world_size()); }

  /// Returns up to `most` entities whose level is below `level`, which may repeat.
  std::vector<EntityId> pick(unsigned most, int level = 100) {
    std::vector<EntityId> ids;
    for (auto left = random_() % (most + 1); left > 0; --left) {
      const auto& [id, entity] = *std::next(entities_.begin(), random_() % entities_.size());
      if (entity.level < level) {
        ids.push_back(id);
      }
    }
    return ids;
  }

  void remove(unsigned rarity, Edits& edits) {
    std::erase_if(entities_, [&](const auto& entry) {
      const bool goes = random_() % rarity == 0 && random_() % 2 == 0;
      if (goes && std::erase(own_, entry.first) > 0) {
        edits.removed.push_back(entry.first);
      }
      return goes;
    });
  }

  /// An id that has just been removed may come back, on any rank, and keeps the links to it.
  void add(unsigned count, Edits& edits) {
    for (; count > 0; --count) {
      const auto number = static_cast<int>(random_() % 600);
      const Entity entity{.owner = any_rank(), .level = number * 7 % 11};
      const EntityId id = (number - 300) * spacing_;
      if (entities_.emplace(id, entity).second && entity.owner == world_rank()) {
        edits.added.push_back(own_.emplace_back(id));
      }
    }
  }

  void relink(EntityId id, const std::vector<EntityId>& targets, std::vector<Link>& links,
              std::vector<EntityId>& cleared) {
    if (entities_[id].owner == world_rank()) {
      std::ranges::for_each(targets, [&](EntityId target) { links.push_back({id, target}); });
      cleared.insert(cleared.end(), targets.empty() ? 1 : 0, id);
    }
  }

  std::mt19937 random_;
  EntityId spacing_;
  std::map<EntityId, Entity> entities_;
  std::vector<EntityId> own_;
  std::vector<EntityId> requested_;
};

TEST(Change, RandomEditsMovesAndRequestsMatchAModel) {
  for (const EntityId spacing : {EntityId{1}, EntityId{1} << 54}) {
    Model model(1, spacing);
    Distribution cells(MPI_COMM_WORLD, std::vector<EntityId>());
    model.change(cells, 1, 7);
    for (unsigned step = 0; step < 27; ++step) {
      const unsigned rarity = std::array{100, 3, 20}[step / 9];
      if (const unsigned kind = step % 9; kind == 0) {
        model.request(cells);
      } else if (kind == 8) {
        model.move(cells, rarity);
      } else {
        model.change(cells, rarity, kind);
      }
      model.expect_links(cells);
      model.expect_places(cells);
      model.expect_families(cells);
    }
  }
}

TEST(Change, LeavesAnOperationInProgressItsOldLinks) {
  const Scattered all = Scattered(1, 200).link(1, 1, 200, 2);
  Distribution cells = all.distribute();
  const std::vector<EntityId> own = all.own_ids();
  const std::vector<double> ones(own.size(), 1);
  std::vector<double> before(cells.parents().size());
  std::vector<double> during(before.size());
  cells.reduce_to_parents(ones, before, Op::sum);
  Pending<ReduceReport> pending = cells.begin_reduce_to_parents(ones, during, Op::sum);
  (void)cells.change({.cleared_neighbours = own});
  (void)cells.change({.cleared_parents = own});
  pending.wait();
  EXPECT_EQ(during, before);
  EXPECT_EQ(cells.row_count(), std::ssize(own));
  EXPECT_TRUE(cells.parents().empty());
}

TEST(Change, RefusesBadIdsAndRanksOnEveryRankAndChangesNothing) {
  const Scattered all = Scattered(2, 100).link(2, 1, 100, 2);
  Distribution cells = all.distribute();
  std::vector<double> field(cells.row_count());
  Halo halo(cells, field);
  const auto refused = [](const char* words) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
  };
  const std::vector<EntityId> unknown(is_last_rank() ? 1 : 0, 5);
  const std::vector<EntityId> taken(is_last_rank() ? 1 : 0, all.ids[0]);
  std::vector<int> ranks(cells.entities().size(), is_last_rank() ? world_size() : 0);
  EXPECT_THAT([&] { cells.request_ghosts(unknown); }, refused("5 is requested as a ghost"));
  EXPECT_THAT([&] { (void)cells.change({.cleared_parents = unknown}); }, refused("cannot clear"));
  EXPECT_THAT([&] { (void)cells.change({.added = taken}); }, refused("own"));
  EXPECT_THAT([&] { (void)cells.migrate_to(ranks); }, refused("but the ranks are 0 to"));
  std::ranges::fill(ranks, world_rank());
  EXPECT_EQ(cells.migrate_to(ranks).moved(), 0);
  EXPECT_NO_THROW(halo.exchange());
  EXPECT_EQ(cells.owner_of(all.ids), all.owners);
  EXPECT_EQ(cells.neighbour_links(), all.links(all.neighbours, all.own_ids()));
}

TEST(Distribution, CutFromAGraphKeepsItsEdgesAsNeighbourLinks) {
  const std::vector<std::int64_t> offsets{0, 2, 4, 7, 8, 8};
  const std::vector<EntityIndex> ends{2, 1, 0, 2, 3, 1, 0, 2};
  const Hierarchy graph = graph_from_csr(offsets, ends);
  const Plan plan{.node_of = {0, 1 % world_size(), 2 % world_size(), 0, 0}};
  const Distribution cells(MPI_COMM_WORLD, &graph, &plan);
  std::vector<Link> expected;
  for (const EntityId id : cells.entities()) {
    for (const EntityId other :
         std::set(ends.data() + offsets[id], ends.data() + offsets[id + 1])) {
      expected.push_back({id, other});
    }
    EXPECT_EQ(cells.entities()[*cells.row_of(id)], id);
  }
  EXPECT_EQ(cells.neighbour_links(), expected);
  EXPECT_EQ(cells.owner_of(std::vector<EntityId>{0, 1, 2, 3, 4}), plan.node_of);
}

}  // namespace
}  // namespace kinplace::test

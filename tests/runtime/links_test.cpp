// Tests a Distribution made from each rank's own entities, and the operations along its links.
#include <gmock/gmock.h>

#include "kernels/support/oracle.hpp"
#include "scattered.hpp"

namespace kinplace::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<double> children_oracle(const Scattered& all, const std::vector<double>& values,
                                    std::span<const EntityId> parents, Op op) {
  std::vector<std::vector<double>> terms(all.count());
  for (int i = 0; i < all.count(); ++i) {
    for (const int parent : std::set(all.parents[i].begin(), all.parents[i].end())) {
      terms[parent].push_back(values[i]);
    }
  }
  std::vector<double> expected;
  for (const EntityId parent : parents) {
    expected.push_back(oracle::reduce(terms[all.position(parent)], op));
  }
  return expected;
}

TEST(OwnEntities, KeepTheirOrderAndKnowWhichAreParents) {
  const Scattered all = Scattered(1, 300).link(1, 3, 300, 3);
  const Distribution cells = all.distribute();
  EXPECT_THAT(cells.entities(), testing::ElementsAreArray(all.own_ids()));
  std::set<EntityId> parents;
  for (const Link& link : all.links(all.parents, all.ids)) {
    if (all.owners[all.position(link.to)] == world_rank()) {
      parents.insert(link.to);
    }
  }
  EXPECT_THAT(cells.parents(), testing::ElementsAreArray(parents));
  for (std::size_t i = 0; i < cells.parents().size(); ++i) {
    EXPECT_EQ(cells.entities()[cells.parent_rows()[i]], cells.parents()[i]);
  }
  EXPECT_EQ(cells.neighbour_links(), all.links(all.neighbours, cells.entities()));
}

TEST(OwnEntities, ReduceToParentsExactlyWithSeveralUnderWay) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const Scattered all = Scattered(seed, seed == 0 ? 2 : 400).link(seed, 1 + seed % 3, 40);
    const std::vector<double> values = awkward_values(seed, all.count(), seed * 100);
    Distribution cells = all.distribute();
    const std::vector<double> own = all.pick(values, cells.entities());
    std::vector results(all_ops.size(), std::vector<double>(cells.parents().size()));
    std::vector<Pending<ReduceReport>> pending;
    pending.reserve(all_ops.size());
    for (std::size_t i = 0; i < all_ops.size(); ++i) {
      pending.push_back(cells.begin_reduce_to_parents(own, results[i], all_ops[i]));
    }
    for (const std::size_t i : {2, 0, 3, 1}) {
      pending[i].wait();
      EXPECT_EQ(bits_of(results[i]),
                bits_of(children_oracle(all, values, cells.parents(), all_ops[i])));
    }
    EXPECT_THROW(pending[0].wait(), std::logic_error);
  }
}

TEST(Broadcast, GivesEachChildTheRowOfItsLowestParent) {
  const Scattered all = Scattered(2, 500).link(2, 3, 100);
  Distribution cells = all.distribute();
  const Index count = std::ssize(cells.entities());
  std::vector<EntityId> rows;
  for (const EntityId parent : cells.parents()) {
    rows.insert(rows.end(), {parent, ~parent});
  }
  std::vector<EntityId> out(2 * count, 7);
  cells.broadcast_to_children(row_major(rows, std::ssize(cells.parents()), 2),
                              column_major(out, count, 2));
  for (Index row = 0; row < count; ++row) {
    const std::vector<Link> links = all.links(all.parents, cells.entities().subspan(row, 1));
    const EntityId lowest = links.empty() ? 7 : std::ranges::min(links, {}, &Link::to).to;
    EXPECT_EQ(out[row], lowest);
    EXPECT_EQ(out[count + row], links.empty() ? 7 : ~lowest);
  }
}

struct Odd {
  std::array<std::uint8_t, 3> bytes;
};

TEST(Halo, BringsEveryNeighboursRowInAnyLayout) {
  const Scattered all = Scattered(3, 600).link(3, 1, 600, 4);
  const Distribution cells = all.distribute();
  const Index count = cells.row_count();
  std::vector<EntityId> dense(count);
  std::vector<EntityId> columns(2 * count);
  std::vector<Odd> odd(count);
  std::array halos{Halo(cells, dense), Halo(cells, column_major(columns, count, 2)),
                   Halo(cells, odd)};
  for (const EntityId step : {1, 2}) {
    for (std::size_t row = 0; row < cells.entities().size(); ++row) {
      dense[row] = columns[count + row] = cells.entities()[row] ^ step;
      odd[row].bytes[2] = static_cast<std::uint8_t>(dense[row]);
    }
    std::ranges::for_each(halos, &Halo::begin);
    std::ranges::for_each(halos.rbegin(), halos.rend(), &Halo::wait);
    const std::vector<Link> links = all.links(all.neighbours, cells.entities());
    EXPECT_EQ(cells.neighbours().positions(), std::ssize(links));
    for (Index link = 0; link < cells.neighbours().positions(); ++link) {
      const Index row = cells.neighbours().row(link);
      EXPECT_EQ(dense[row], links[link].to ^ step);
      EXPECT_EQ(columns[count + row], dense[row]);
      EXPECT_EQ(odd[row].bytes[2], static_cast<std::uint8_t>(dense[row]));
    }
  }
}

TEST(Halo, RefusesAWrongFieldOnEveryRankAndAChangedDistribution) {
  Distribution cells = Scattered(4, 60).link(4, 1, 60, 2).distribute();
  std::vector<double> field(cells.row_count() + (is_last_rank() ? 1 : 0));
  EXPECT_THAT([&] { Halo(cells, field); }, ThrowsMessage<ShapeError>(HasSubstr("must have")));
  field.resize(cells.row_count());
  Halo halo(cells, field);
  EXPECT_THROW(halo.wait(), std::logic_error);
  (void)cells.change({});
  EXPECT_THAT([&] { halo.exchange(); }, ThrowsMessage<ShapeError>(HasSubstr("has changed")));
}

TEST(Operations, RefuseRanksThatDisagreeAndWriteNothing) {
  if (world_size() == 1) {
    GTEST_SKIP() << "it takes two to disagree";
  }
  Distribution cells = Scattered(5, 200).link(5, 1, 200).distribute();
  const Index cols = is_last_rank() ? 2 : 1;
  const Index parents = std::ssize(cells.parents());
  std::vector<double> of_parents(parents * cols, 1);
  std::vector<double> of_all(cells.row_count() * cols, 2);
  const auto small = row_major(of_parents, parents, cols);
  const auto large = row_major(of_all, cells.row_count(), cols);
  const auto disagree_on = [](const char* what) {
    return ThrowsMessage<ShapeError>(HasSubstr(what));
  };
  EXPECT_THAT([&] { cells.broadcast_to_children(small, large); }, disagree_on("bytes in a row"));
  EXPECT_THAT([&] { cells.reduce_subtrees(large, small, Op::sum); }, disagree_on("width"));
  EXPECT_THAT([&] { (void)cells.total(large, Op::sum); }, disagree_on("columns"));
  const auto different_calls = [&] {
    is_last_rank() ? cells.broadcast_to_children(small, large)
                   : (void)cells.reduce_to_parents(large, small, Op::sum);
  };
  EXPECT_THAT(different_calls, disagree_on("which call"));
  EXPECT_THAT(of_parents, testing::Each(1));
  EXPECT_THAT(of_all, testing::Each(2));
}

auto refused_with(const std::string& words) {
  return ThrowsMessage<InputError>(HasSubstr(words));
}

TEST(OwnEntities, BadIdsAndLinksAreNamedOnEveryRank) {
  const auto build = [](const std::vector<EntityId>& ids, const std::vector<Link>& parents,
                        const std::vector<Link>& neighbours) {
    return [=] {
      const std::vector<EntityId> usual{world_rank()};
      is_last_rank() ? Distribution(MPI_COMM_WORLD, ids, parents, neighbours)
                     : Distribution(MPI_COMM_WORLD, usual);
    };
  };
  EXPECT_THAT(build({-5, -5}, {}, {}), refused_with("entity -5 twice"));
  EXPECT_THAT(build({-5}, {{-5, 99}}, {}), refused_with("parent 99, which no rank owns"));
  EXPECT_THAT(build({-5}, {}, {{-5, 99}}), refused_with("neighbour 99, which no rank owns"));
  EXPECT_THAT(build({-5}, {{-6, -5}}, {}), refused_with("does not own -6"));
  EXPECT_THAT(build({-5, -6}, {{-5, -5}, {-5, -6}}, {}), refused_with("-5 is its own ancestor"));
  EXPECT_NO_THROW(build({-5}, {{-5, -5}}, {})());
  if (world_size() > 1) {
    EXPECT_THAT(build({0}, {}, {}), refused_with("both own entity 0"));
  }
}

TEST(OwnEntities, ACycleIsNamedByOneOfItsMembers) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    Scattered all = Scattered(seed, 120).link(seed, 1 + seed % 2, 10);
    const int last = 51 + static_cast<int>(seed * seed);
    // The cycle is 50 to `last`. Entities above it hang from it, and those below are its ancestors.
    std::vector<testing::Matcher<std::string>> members;
    for (int i = 50; i <= last; ++i) {
      all.parents[i] = {i == 50 ? last : i - 1};
      if (seed % 2 == 1) {
        all.parents[i].push_back(i - 50 < 50 ? i - 50 : 0);
      }
      members.emplace_back(HasSubstr("entity " + std::to_string(all.ids[i]) + " is its own"));
    }
    EXPECT_THAT([&] { (void)all.distribute(); },
                ThrowsMessage<InputError>(testing::AnyOfArray(members)));
  }
}

}  // namespace
}  // namespace kinplace::test

#include <limits>
#include <stdexcept>

#include <gmock/gmock.h>

#include "bus.hpp"
#include "kernels/support/oracle.hpp"

namespace kinplace::test {
namespace {

using Choice = LinkMatrices::Choice;

/// A sweep over a whole hierarchy, which every rank can also compute alone.
struct SweepCase {
  /// Returns a number that picks the link's matrix from `matrices`, which has one for each entity.
  [[nodiscard]] int matrix_of(int child, int parent) const {
    return std::array{0, parent, child, (child + parent) % all.count()}[static_cast<int>(*choice)];
  }
  [[nodiscard]] static double scalar_of(int child, int parent) {
    return (child * 7 + parent) % 11 / 7.0 - 0.6;
  }
  [[nodiscard]] static double adjusted(double value, int entity) {
    return std::sin(value) + entity;
  }

  [[nodiscard]] double term(const std::vector<double>& rows, int from, int child, int parent,
                            Index col) const {
    double product = choice ? 0 : rows[from * width + col];
    for (Index k = 0; choice && k < width; ++k) {
      const double factor = matrices[(matrix_of(child, parent) * width + k) * width + col];
      product = std::fma(rows[from * width + k], factor, product);
    }
    return has_scalars ? scalar_of(child, parent) * product : product;
  }

  /// Sums with MPFR, entity by entity. Parents come before their children in `all`.
  [[nodiscard]] std::vector<double> expected(bool is_up) const {
    std::vector<double> rows = values;
    std::vector<std::vector<int>> sources(all.count());
    for (int child = 0; child < all.count(); ++child) {
      for (const int parent : std::set(all.parents[child].begin(), all.parents[child].end())) {
        sources[is_up ? parent : child].push_back(is_up ? child : parent);
      }
    }
    for (int step = 0; step < all.count(); ++step) {
      const int to = is_up ? all.count() - 1 - step : step;
      for (Index col = 0; col < width; ++col) {
        std::vector<double> terms{rows[to * width + col]};
        for (const int from : sources[to]) {
          terms.push_back(term(rows, from, std::max(from, to), std::min(from, to), col));
        }
        const double sum = oracle::reduce(terms, op);
        rows[to * width + col] = has_function ? adjusted(sum, to) : sum;
      }
    }
    return rows;
  }

  /// Returns the blocks of `size` elements that belong to the entities in `some`.
  [[nodiscard]] std::vector<double> pick(const std::vector<double>& blocks, Index size,
                                         std::span<const EntityId> some) const {
    std::vector<double> picked;
    for (const EntityId id : some) {
      std::copy_n(blocks.begin() + all.position(id) * size, size, std::back_inserter(picked));
    }
    return picked;
  }

  SweepReport run(const Distribution& cells, Sweep& sweep, bool is_up,
                  MatrixView<double> field) const {
    std::vector<double> scalars;
    std::vector<std::int32_t> choices;
    for (const auto [child, parent] : cells.parent_links()) {
      scalars.push_back(scalar_of(all.position(child), all.position(parent)));
      choices.push_back(choice ? matrix_of(all.position(child), all.position(parent)) : 0);
    }
    const auto owners = choice == Choice::by_parent ? cells.families() : cells.entities();
    // Going down, the factors stay on the host wherever the field lies.
    const Device place = is_up ? device : Device::cpu(1);
    const Buffer own(place, pick(matrices, width * width, owners));
    const Buffer placed_matrices(place, matrices);
    const Buffer placed_scalars(place, scalars);
    const auto each = Factors::each(own.view(), std::ssize(owners), width, width);
    const auto table = Factors::each(placed_matrices.view(), all.count(), width, width);
    const std::array times{LinkMatrices::shared(table[0]), LinkMatrices::by_parent(each),
                           LinkMatrices::by_child(each), LinkMatrices::from_table(table, choices)};
    SweepOptions options{.op = op};
    options.times = choice ? std::optional(times[static_cast<int>(*choice)]) : std::nullopt;
    options.scalars = has_scalars ? std::optional(placed_scalars.view()) : std::nullopt;
    const auto adjust = [&](const ReadyBatch& batch) {
      for (Index i = 0; i < batch.values.rows() * width; ++i) {
        const int entity = all.position(cells.entities()[batch.rows[i / width]]);
        batch.values.data()[i] = adjusted(batch.values.data()[i], entity);
      }
    };
    options.on_ready = has_function ? adjust : options.on_ready;
    return is_up ? sweep.up(field, options) : sweep.down(field, options);
  }

  /// Checks both directions, and returns the most messages that this rank sent in one.
  Index check() const {  // NOLINT(modernize-use-nodiscard)
    Distribution cells = all.distribute();
    cells.set_device(device);
    Sweep sweep(cells);
    Index messages = 0;
    for (const bool is_up : {true, false}) {
      Buffer own(device, pick(values, width, cells.entities()));
      const auto field = row_major(own.view(), std::ssize(cells.entities()), width);
      messages = std::max(messages, run(cells, sweep, is_up, field).messages_sent);
      EXPECT_EQ(bits_of(own.to_vector()), bits_of(pick(expected(is_up), width, cells.entities())))
          << is_up;
    }
    return messages;
  }

  Scattered all;
  Index width = 1;
  std::optional<Choice> choice{};
  bool has_scalars = false;
  bool has_function = false;
  Op op = Op::sum;
  Device device = Device::cpu(1);
  std::vector<double> values = awkward_values(1, all.count() * width, 4);
  std::vector<double> matrices = awkward_values(2, all.count() * width * width, 1);
};

class SweptFields : public OnEachDevice {};
INSTANTIATE_ON_EACH_DEVICE(SweptFields);

TEST_P(SweptFields, AreExactForAnyShapePlacementAndKindOfLink) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    SweepCase sweep{
        .all = Scattered(seed, seed == 0 ? 1 : 60)
                   .link(seed, 1 + seed % 2 * 2, std::array{2, 8, 60}[seed % 3]),
        .width = std::array{1, 8, 3, 0, 43, 4, 16}[seed % 7],
        .choice = seed % 5 == 4 ? std::nullopt : std::optional(static_cast<Choice>(seed % 5)),
        .has_scalars = seed % 4 < 2,
        .has_function = seed % 9 > 5,
        .op = seed < 26 ? Op::sum : all_ops[1 + seed % 2],
        .device = device};
    sweep.values = awkward_values(seed, sweep.values.size(), seed % 4 * 60);
    if (seed % 8 < 3) {
      std::ranges::sort(sweep.all.owners);
    }
    sweep.check();
  }
}

TEST_P(SweptFields, HonourZerosInfinitiesNanAndOverflowOnTheWay) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  std::mt19937 random(1);
  for (const std::vector<double>& pool : {std::vector{-0.0},
                                          {-0.0, -0.0, -0.0, 0.0},
                                          {1.7e308, -1.7e308, 5e-324},
                                          {1, -1, 0x1p-53, 1e-100, 1e-200, 1e100, -1e100},
                                          {1, 2, 3, 4, 5, 6, 7, 8, infinity, -infinity},
                                          {1, 2, 3, 4, 5, 6, 7, 8, 9, std::nan("")}}) {
    SweepCase sweep{.all = Scattered(1, 80), .width = 9, .device = device};
    for (int i = 1; i < sweep.all.count(); ++i) {
      sweep.all.parents[i] = {(i - 1) / 25};
    }
    std::ranges::generate(sweep.values, [&] { return pool[random() % pool.size()]; });
    sweep.check();
  }
}

TEST_P(SweptFields, AreExactForAHugeFamilyWhereverEachRanksFieldLies) {
  // The odd ranks keep their fields on the host.
  SweepCase star{.all = Scattered(1, 1600 + 60 * world_size()),
                 .width = 2,
                 .device = world_rank() % 2 == 0 ? device : Device::cpu(1)};
  std::fill(star.all.parents.begin() + 1, star.all.parents.end(), std::vector{0});
  std::fill_n(star.all.owners.begin() + 1, 1600, world_size() > 2 ? 2 : 0);
  star.values = awkward_values(1, star.values.size(), 60);
  star.check();
}

TEST_P(SweptFields, FollowChoicesThatChangeInPlace) {
  Scattered all(1, 20);
  std::fill(all.parents.begin() + 1, all.parents.end(), std::vector{0});
  Distribution cells = distribute(all);
  Sweep sweep(cells);
  const std::vector table{2.0, 3.0};
  std::vector<std::int32_t> choices(cells.parent_links().size());
  for (const std::int32_t choice : {0, 1}) {
    std::ranges::fill(choices, choice);
    Buffer field(device, std::vector(cells.entities().size(), 1.0));
    sweep.up(field.view(),
             {.times = LinkMatrices::from_table(Factors::each(table, 2, 1, 1), choices)});
    EXPECT_EQ(cells.total(field.view(), Op::max), 1 + 19 * table[choice]);
  }
}

TEST(Sweeps, SendAMessageForEachChangeOfRankAndNoneForDepth) {
  constexpr int depth = 9'000;
  for (const int pieces : {1, 2, 12}) {
    // Three chains run side by side, so their rows share each message.
    SweepCase sweep{.all = Scattered(1, 3 * depth), .matrices = {}};
    sweep.matrices.resize(sweep.all.count());
    for (int i = 0; i < sweep.all.count(); ++i) {
      sweep.all.owners[i] = i / 3 * pieces / depth % world_size();
      sweep.all.parents[i].assign(i >= 3 ? 1 : 0, i - 3);
    }
    const Index most = world_size() == 1 || pieces == 1 ? 0 : (pieces - 1) / world_size() + 1;
    EXPECT_LE(sweep.check(), most);
  }
}

TEST(Sweeps, SendOneMessageForALevelThatIsSplitOverAllRanks) {
  SweepCase star{.all = Scattered(1, 10'000)};
  std::fill(star.all.parents.begin() + 1, star.all.parents.end(), std::vector{0});
  EXPECT_EQ(star.check(), star.all.owners[0] == world_rank() ? world_size() - 1 : 1);
}

TEST(Sweeps, DoLocalWorkOfAnyLevelWhileAnotherRankHoldsALeafBack) {
  if (world_size() == 1) {
    GTEST_SKIP() << "it takes two to wait";
  }
  // Rank 0 has the root 0 and a chain below it. The root's other child, 1, is on the last rank.
  Scattered all(1, 1000);
  for (int i = 0; i < all.count(); ++i) {
    all.owners[i] = i == 1 ? world_size() - 1 : 0;
    all.parents[i].assign(i > 0 ? 1 : 0, i < 3 ? 0 : i - 1);
  }
  Distribution cells = all.distribute();
  std::vector<double> sizes(cells.entities().size(), 1);
  const auto hold_leaf_until_chain_is_done = [&](const ReadyBatch& batch) {
    const int entity = all.position(cells.entities()[batch.rows.front()]);
    if (entity == 2) {
      MPI_Send(nullptr, 0, MPI_BYTE, world_size() - 1, 0, MPI_COMM_WORLD);
    } else if (entity == 1) {
      MPI_Recv(nullptr, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  };
  Sweep(cells).up(sizes, {.on_ready = hold_leaf_until_chain_is_done});
  EXPECT_EQ(cells.total(sizes, Op::max), 1000);
}

TEST_P(SweptFields, TakeTransposedMatricesAndColumnMajorFieldsWithGhosts) {
  const SweepCase sweep{
      .all = Scattered(3, 50).link(3, 2, 10, 2), .width = 5, .choice = Choice::shared};
  const Distribution cells = distribute(sweep.all);
  std::vector<double> flipped(25);
  for (int i = 0; i < 25; ++i) {
    flipped[i] = sweep.matrices[i % 5 * 5 + i / 5];
  }
  const std::vector<double> before = sweep.pick(sweep.values, 5, cells.entities());
  std::vector<double> after = sweep.pick(sweep.expected(true), 5, cells.entities());
  after.resize(cells.row_count() * 5, 7);
  std::vector<double> columns(after.size(), 7);
  const auto field = column_major(columns, cells.row_count(), 5);
  for (Index i = 0; i < std::ssize(before); ++i) {
    field(i / 5, i % 5) = before[i];
  }
  Sweep(cells).up(
      column_major(on(device, columns).view(), field.rows(), 5),
      {.times = LinkMatrices::shared(transposed(row_major(on(device, flipped).view(), 5, 5)))});
  for (Index i = 0; i < std::ssize(after); ++i) {
    EXPECT_EQ(field(i / 5, i % 5), after[i]);
  }
}

TEST(Sweeps, AnExceptionFromOneRanksFunctionReachesAllAndLeavesTheField) {
  Scattered all = Scattered(1, 200).link(1, 2, 5);
  const Distribution cells = all.distribute();
  Sweep sweep(cells);
  std::vector<double> field(cells.entities().size(), 1);
  const auto fail_halfway = [&](const ReadyBatch& batch) {
    for (Index i = 0; i < batch.values.rows(); ++i) {
      EXPECT_GE(batch.values(i, 0), 1);
      if (cells.entities()[batch.rows[i]] == all.ids[100]) {
        throw InputError("no good");
      }
    }
  };
  const auto is_passed_on = testing::ThrowsMessage<InputError>(testing::HasSubstr("no good"));
  EXPECT_THAT([&] { sweep.up(field, {.on_ready = fail_halfway}); }, is_passed_on);
  EXPECT_THAT([&] { sweep.down(field, {.on_ready = fail_halfway}); }, is_passed_on);
  EXPECT_THAT(field, testing::Each(1));
  sweep.up(field);
  const SweepCase ones{.all = all, .values = std::vector(200, 1.0)};
  EXPECT_EQ(field, all.pick(ones.expected(true), cells.entities()));
}

TEST(Sweeps, BadArgumentsOnOneRankAreThrownOnAll) {
  Distribution cells = Scattered(1, 200).link(1, 1, 5).distribute();
  Sweep sweep(cells);
  const std::size_t links = cells.parent_links().size();
  const int extra = is_last_rank() ? 1 : 0;
  std::vector<double> field(cells.entities().size(), 1);
  const std::vector<double> many(1000, 2);
  const auto table = [&](std::size_t count, Index size = 1) {
    return Factors::each(std::span(many).first(count * size * size), count, size, size);
  };
  const auto expect_refused = [&](const char* cause, const SweepOptions& options) {
    EXPECT_THAT([&] { sweep.up(field, options); },
                testing::ThrowsMessage<ShapeError>(testing::HasSubstr(cause)));
  };
  expect_refused("parent_links()", {.scalars = std::span(many).first(links + extra)});
  expect_refused("entities()", {.times = LinkMatrices::by_child(table(field.size() + extra))});
  expect_refused("families()", {.times = LinkMatrices::by_parent(table(field.size() + 1))});
  expect_refused("2 x 2", {.times = LinkMatrices::shared(table(1, 1 + extra)[0])});
  expect_refused("matrix 1",
                 {.times = LinkMatrices::from_table(table(1), std::vector(links, extra))});
  expect_refused("matrix -1",
                 {.times = LinkMatrices::from_table(table(1), std::vector(links, -extra))});
  expect_refused("overlap", {.scalars = std::span(field).first(links)});
  expect_refused("sum, min or max", {.op = Op::mean});
  if (world_size() > 1) {
    expect_refused("disagree", {.op = is_last_rank() ? Op::min : Op::sum});
  }
  (void)cells.change({.added = std::vector<EntityId>(extra, 5)});
  expect_refused("make a new one", {});
  EXPECT_THAT(field, testing::Each(1));
}

}  // namespace
}  // namespace kinplace::test

// Compares results for fields on a GPU with those for the same fields on the host, which the other
// tests compare with exact oracles, and counts the bytes that cross the emulated card's bus.
#include <cstdlib>
#include <functional>
#include <limits>

#include <gmock/gmock.h>

#include <kinplace/runtime/roll_up.hpp>

#include "bus.hpp"
#include "kernels/support/gpus.hpp"
#include "kernels/support/watched_gpu.hpp"
#include "scattered.hpp"
#include "watched_mpi.hpp"

namespace kinplace::test {
namespace {

/// The bytes of each result, by a name that says what made it.
using Results = std::vector<std::pair<std::string, std::string>>;

template <class T>
void note(Results& results, const std::string& name, const std::vector<T>& values) {
  results.emplace_back(
      name, std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
}

/// Has short, medium and long families on any of the rank counts that are tested.
Scattered hierarchy(int count, unsigned most_parents) {
  Scattered all = Scattered(1, count).link(1, most_parents, 20, 2);
  for (int i = count / 3; i < count; ++i) {
    all.parents[i] = {i % 8 == 0 ? 7 : count / 4};
  }
  return all;
}

/// Returns `cols` values for each row of `cells`, one column after another. The first column is
/// tame, the second spans most of the type's range, and the third has zeros, ties and no numbers.
template <class T>
std::vector<T> columns(const Distribution& cells, Index cols = 3) {
  using Limits = std::numeric_limits<T>;
  const Index rows = cells.row_count();
  const auto seed = static_cast<unsigned>(world_rank());
  std::vector<T> values;
  for (Index col = 0; col < cols; ++col) {
    const double decades =
        col % 3 != 1 ? 6 : (std::is_integral_v<T> ? 31 : 2 * Limits::max_exponent10);
    for (const double value : awkward_values(seed + col, rows, decades)) {
      values.push_back(static_cast<T>(col == 2 ? -0.0 * std::abs(value) : value));
    }
  }
  const std::array rare{Limits::infinity(), Limits::quiet_NaN(), -Limits::infinity(), T{1}};
  for (Index row = 0; cols > 2 && row < rows; row += 23) {
    values[2 * rows + row] = rare[row % 4];
  }
  return values;
}

template <class T>
void reduce_each_way(Distribution& cells, const Device& in, const Device& out, Results& results) {
  const Buffer values(in, columns<T>(cells));
  const auto x = column_major(values.view(), cells.row_count(), 3);
  const Index parents = std::ssize(cells.parents());
  Buffer<T> sums(out, parents * 3);
  for (const Op op : std::span(all_ops).first(std::is_integral_v<T> ? 3 : 4)) {
    const std::string name = testing::PrintToString(std::pair(number_type<T>, op));
    cells.reduce_to_parents(x, row_major(sums.view(), parents, 3), op);
    note(results, "parents " + name, sums.to_vector());
    cells.reduce_subtrees(x, row_major(sums.view(), parents, 3), op);
    note(results, "subtrees " + name, sums.to_vector());
    note(results, "total " + name, std::vector{cells.total(x.block(0, 0, x.rows(), 2), op)});
  }
  for (Index col = 0; col < 3; ++col) {
    const auto y = x.block(0, col, x.rows(), 1);
    const auto least = cells.argmin(y);
    const auto most = cells.argmax(y);
    const T dot = cells.dot(x.block(0, 0, x.rows(), 1),
                            std::is_integral_v<T> ? x.block(0, 0, x.rows(), 1) : y);
    note(results, "extremes and dot", std::vector{least.value, most.value, dot});
    note(results, "entities", std::vector{*least.entity, *most.entity});
  }
}

void multiply_and_reduce(Distribution& cells, const Device& device, Results& results) {
  const Buffer values(device, columns<double>(cells, 2));
  const auto x = column_major(values.view(), cells.row_count(), 2);
  const Index families = std::ssize(cells.families());
  const Buffer w(device, awkward_values(3, (families + 1) * 6, 4));
  Buffer<double> sums(device, std::ssize(cells.parents()) * 3);
  const auto out = row_major(sums.view(), std::ssize(cells.parents()), 3);
  const auto keep = [&](const ReduceReport& report) {
    note(results, "products", sums.to_vector());
    note(results, "their total", report.total);
  };
  const Factors shared = Factors::shared(row_major(w.view().first(6), 2, 3));
  const Factors each = Factors::each(w.view().subspan(6), families, 2, 3);
  keep(cells.reduce_to_parents(x, out, Op::mean, {.times = shared, .with_total = true}));
  keep(cells.reduce_to_parents(x, out, Op::sum, {.times = each, .with_total = true}));
  keep(cells.reduce_subtrees(x, out, Op::max, {.times = shared, .with_total = true}));
}

/// Returns families whose sums tie, or lie at the ends of the type's range, or pass them on the
/// way.
template <class T>
std::vector<std::vector<T>> hard_families() {
  using Limits = std::numeric_limits<T>;
  constexpr T most = Limits::max();
  constexpr T least = Limits::lowest();
  if constexpr (std::is_integral_v<T>) {
    return {{most},      {least}, {most, 1, -1}, {least, -1, 2}, {most, most, least, least, 1},
            {most, -600}};
  } else {
    constexpr T half = Limits::epsilon() / 2;
    constexpr T tiny = Limits::denorm_min();
    return {{1, half},
            {1, half, tiny},
            {1, 3 * half, -tiny},
            {most, most},
            {least, least, most},
            {most, least, most, least, most, least, most, least, most, least, most, least, tiny},
            {most, 1, tiny, -1, least},
            {1, -1}};
  }
}

/// Sums each of hard_families(), below a parent whose own value is 0.
template <class T>
void sum_hard_families(const Device& device, Results& results) {
  std::vector<EntityId> ids;
  std::vector<Link> links;
  std::vector<T> values;
  for (EntityId id = 0; const std::vector<T>& family : hard_families<T>()) {
    const EntityId parent = id;
    for (Index child = -1; child < std::ssize(family); ++child, ++id) {
      if (id % world_size() == world_rank()) {
        ids.push_back(id);
        links.push_back({id, parent});
        values.push_back(child < 0 ? 0 : family[child]);
      }
    }
  }
  Distribution cells(MPI_COMM_WORLD, ids, links);
  cells.set_device(device);
  const Buffer x(device, values);
  Buffer<T> sums(device, std::ssize(cells.parents()));
  cells.reduce_to_parents(x.view(), sums.view(), Op::sum);
  note(results, "parents", sums.to_vector());
  cells.reduce_subtrees(x.view(), sums.view(), Op::sum);
  note(results, "subtrees", sums.to_vector());
}

RaggedBuffer<std::int16_t> ragged(const Distribution& cells, const Device& device) {
  std::vector<Index> offsets{0};
  std::vector<std::int16_t> values;
  for (const EntityId id : cells.entities()) {
    for (Index i = 0; i < (id & 31); ++i) {
      values.push_back(static_cast<std::int16_t>(id >> i));
    }
    offsets.push_back(std::ssize(values));
  }
  return {offsets, {device, values}};
}

/// Sends about one entity in five to the next rank.
Migration move_some(Distribution& cells) {
  std::vector<int> ranks;
  for (const EntityId id : cells.entities()) {
    ranks.push_back((world_rank() + (id % 5 == 0 ? 1 : 0)) % world_size());
  }
  return cells.migrate_to(ranks);
}

/// Copies rows of 8-byte, 4-byte and single-byte words, between fields with different layouts.
template <class T>
void copy_each_way(Distribution& cells, const Device& in, const Device& out, Results& results) {
  (void)cells.request_ghosts(cells.families());
  std::vector<T> host(cells.row_count() * 3);
  std::iota(host.begin(), host.end(), static_cast<T>(40 * world_rank()));
  Buffer field(out, host);
  const auto by_columns = column_major(field.view(), cells.row_count(), 3);
  Halo(cells, by_columns).exchange();
  Halo(cells, row_major(field.view(), cells.row_count(), 3)).exchange();
  note(results, "halo", field.to_vector());

  const Buffer given(in, host);
  const auto rows = row_major(given.view(), cells.row_count(), 3);
  cells.broadcast_to_children(rows.block(0, 0, std::ssize(cells.parents()), 3), by_columns);
  note(results, "broadcast", field.to_vector());

  const auto lists = ragged(cells, in);
  note(results, "ragged halo", with_ghosts(cells, lists).values.to_vector());
  const Migration move = move_some(cells);
  Buffer<T> moved(out, move.new_count() * 3);
  move.migrate(rows, column_major(moved.view(), move.new_count(), 3));
  note(results, "migration", moved.to_vector());
  note(results, "ragged migration", move.migrate(lists).values.to_vector());

  const std::array added{EntityId{sizeof(T)} * 100 + world_rank()};
  const Migration growth = cells.change({.added = added});
  Buffer grown(out, std::vector<T>(growth.new_count() * 3, 1));
  growth.migrate(row_major(moved.view(), move.new_count(), 3),
                 row_major(grown.view(), growth.new_count(), 3));
  note(results, "growth", grown.to_vector());
}

class DeviceFields : public testing::Test {
 protected:
  /// The work has a distribution, a device for its inputs and one for its outputs.
  using Work = std::function<void(Distribution&, const Device&, const Device&, Results&)>;

  void SetUp() override {
    if (world_size() > 3) {
      GTEST_SKIP() << "more ranks take long to emulate, and reach no other code";
    }
    SKIP_WITHOUT_GPU();
    gpu = shared_gpu();
  }

  void expect_hosts_bits(const Scattered& all, const Device& in, const Device& out,
                         const Work& work) const {
    const auto results_on = [&](const Device& device, const Device& from, const Device& to) {
      Distribution cells = all.distribute();
      cells.set_device(device);
      Results results;
      work(cells, from, to, results);
      return results;
    };
    const Results expected = results_on(cpu, cpu, cpu);
    const Results found = results_on(gpu, in, out);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TRUE(found[i] == expected[i]) << "result " << i << ", " << expected[i].first;
    }
  }

  Device cpu = Device::cpu(1);
  Device gpu = cpu;
};

TEST_F(DeviceFields, ReduceToTheHostsBits) {
  for (const unsigned most_parents : {1, 3}) {
    expect_hosts_bits(hierarchy(500, most_parents), gpu, gpu,
                      [&](Distribution& cells, const Device& in, const Device& out, Results& all) {
                        reduce_each_way<double>(cells, in, out, all);
                        reduce_each_way<float>(cells, in, out, all);
                        reduce_each_way<Index>(cells, in, out, all);
                        multiply_and_reduce(cells, in, all);
                      });
  }
}

TEST_F(DeviceFields, RoundHardSumsAsTheHostDoes) {
  const auto results_on = [](const Device& device) {
    Results results;
    sum_hard_families<double>(device, results);
    sum_hard_families<float>(device, results);
    sum_hard_families<Index>(device, results);
    return results;
  };
  EXPECT_EQ(results_on(gpu), results_on(cpu));
}

TEST_F(DeviceFields, AreCopiedAsTheHostsAre) {
  const Work work = [](Distribution& cells, const Device& in, const Device& out, Results& all) {
    copy_each_way<double>(cells, in, out, all);
    copy_each_way<float>(cells, in, out, all);
    copy_each_way<std::uint8_t>(cells, in, out, all);
  };
  expect_hosts_bits(hierarchy(90, 2), gpu, gpu, work);
  const CudaAwareMpi aware(gpu);
  expect_hosts_bits(hierarchy(90, 2), gpu, gpu, work);
  EXPECT_EQ(CudaAwareMpi::messages_on_gpu() > 0, world_size() > 1);
}

TEST_F(DeviceFields, AreStagedForACudaAwareMpiOnRequest) {
  Distribution cells = hierarchy(60, 1).distribute();
  cells.set_device(gpu);
  (void)cells.request_ghosts(cells.families());
  Buffer<double> field(gpu, cells.row_count());
  const CudaAwareMpi aware(gpu);
  setenv("KINPLACE_STAGE_MESSAGES", "1", 1);  // NOLINT(concurrency-mt-unsafe): one thread
  Halo(cells, field.view()).exchange();
  unsetenv("KINPLACE_STAGE_MESSAGES");  // NOLINT(concurrency-mt-unsafe): one thread
  EXPECT_EQ(CudaAwareMpi::messages_on_gpu(), 0);
}

TEST_F(DeviceFields, MayBeEmptyOnARank) {
  for (const unsigned most_parents : {1, 2}) {
    Scattered all = hierarchy(40, most_parents);
    std::ranges::replace(all.owners, world_size() - 1, 0);
    expect_hosts_bits(all, gpu, gpu,
                      [](Distribution& cells, const Device& in, const Device& out, Results& found) {
                        reduce_each_way<Index>(cells, in, out, found);
                        multiply_and_reduce(cells, in, found);
                        copy_each_way<float>(cells, in, out, found);
                      });
  }
}

TEST_F(DeviceFields, MixWithHostFieldsOnOneRankAndAcrossRanks) {
  for (const int turn : {0, 1}) {
    const int place = (world_rank() + turn) % 4;
    expect_hosts_bits(hierarchy(60, 1 + turn), place % 2 == 0 ? gpu : cpu,
                      place == 1 || place == 2 ? gpu : cpu,
                      [](Distribution& cells, const Device& in, const Device& out, Results& all) {
                        reduce_each_way<float>(cells, in, out, all);
                        copy_each_way<double>(cells, in, out, all);
                      });
  }
}

TEST_F(DeviceFields, AreSweptAndRebalancedAsTheHostsAre) {
  expect_hosts_bits(
      hierarchy(60, 1), gpu, gpu,
      [](Distribution& cells, const Device& device, const Device& /*out*/, Results& all) {
        Buffer field(device, columns<double>(cells, 1));
        const Buffer matrix(device, std::vector{0.3});
        const Buffer scalars(device, awkward_values(2, cells.parent_links().size(), 2));
        Sweep(cells).up(field.view(),
                        {.times = LinkMatrices::shared(row_major(matrix.view(), 1, 1)),
                         .scalars = scalars.view()});
        note(all, "sweep", field.to_vector());
        const Buffer costs(device, std::vector(cells.entities().size(), 1.0 + world_rank()));
        (void)cells.rebalance(costs.view());
        note(all, "entities", std::vector(cells.entities().begin(), cells.entities().end()));
      });
}

TEST_F(DeviceFields, KeepTheirResultsIfAnIntegerOverflows) {
  Distribution cells = hierarchy(60, 1).distribute();
  cells.set_device(gpu);
  const Buffer values(gpu, std::vector(cells.row_count(), std::numeric_limits<Index>::max()));
  const std::vector<Index> before(cells.parents().size(), 7);
  Buffer out(gpu, before);
  EXPECT_THROW(cells.reduce_to_parents(values.view(), out.view(), Op::sum), OverflowError);
  EXPECT_THROW(cells.reduce_subtrees(values.view(), out.view(), Op::sum), OverflowError);
  EXPECT_THROW((void)cells.total(values.view(), Op::sum), OverflowError);
  EXPECT_EQ(out.to_vector(), before);
  // These sums cancel only across ranks.
  const Index sign = world_rank() % 2 == 0 ? 1 : -1;
  std::vector<Index> few(cells.row_count());
  few[0] = few[1] = is_last_rank() && sign > 0 ? 3 : sign * std::numeric_limits<Index>::max();
  EXPECT_EQ(cells.total(Buffer(gpu, few).view(), Op::sum), world_size() % 2 * 6);
}

TEST_F(DeviceFields, SendOnlyTheirMessagesOverTheBus) {
  // Most links stay on their rank, so that any array of the pattern outweighs the allowance.
  Scattered all = Scattered(1, 1500 * world_size()).link(1, 1, 6);
  for (int i = 0; i < all.count(); ++i) {
    all.owners[i] = (i / 1500 + (i % 50 == 0 ? 1 : 0)) % world_size();
    all.neighbours[i] = {(i + 1) % all.count()};
  }
  Distribution cells = all.distribute();
  cells.set_device(gpu);
  const Index parents = std::ssize(cells.parents());
  Buffer values(gpu, columns<double>(cells, 2));
  const Buffer integers(gpu, columns<Index>(cells, 1));
  const Buffer w(gpu, awkward_values(1, cells.families().size(), 2));
  Buffer<double> results(gpu, parents);
  Buffer<Index> counts(gpu, parents);
  const auto x = values.view().first(cells.row_count());
  const auto wild = values.view().last(cells.row_count());
  const ReduceOptions products{.times = Factors::each(w.view(), w.size(), 1, 1),
                               .with_total = true};
  expect_resident("total", [&] { (void)cells.total(wild, Op::sum); });
  expect_resident("dot", [&] { (void)cells.dot(x, wild); });
  expect_resident("argmax", [&] { (void)cells.argmax(x); });
  expect_resident("parents", [&] { cells.reduce_to_parents(wild, results.view(), Op::mean); });
  expect_resident("integers",
                  [&] { cells.reduce_to_parents(integers.view(), counts.view(), Op::max); });
  expect_resident("products",
                  [&] { cells.reduce_to_parents(x, results.view(), Op::sum, products); });
  expect_resident("subtrees", [&] { cells.reduce_subtrees(x, results.view(), Op::mean); });
  expect_resident("broadcast", [&] { cells.broadcast_to_children(results.view(), wild); });
  Halo halo(cells, x);
  expect_resident("halo", [&] { halo.exchange(); });
  const auto lists = ragged(cells, gpu);
  expect_resident("ragged halo", [&] { (void)with_ghosts(cells, lists); });

  const std::array link{Link{all.ids[3], all.ids[0]}, Link{all.ids[3], all.ids[2]}};
  (void)cells.change({.parent_links = std::span(link).first(world_rank() == 0 ? 2 : 0)});
  results = Buffer<double>(gpu, std::ssize(cells.parents()));
  expect_resident("shared descendants", [&] { cells.reduce_subtrees(x, results.view(), Op::sum); });
  const Migration move = move_some(cells);
  Buffer<double> moved(gpu, move.new_count());
  expect_resident("migration", [&] { move.migrate(x, moved.view()); });
  // A row that leaves is a run to copy, and starts another among the rows that stay.
  expect_resident(
      "ragged migration", [&] { (void)move.migrate(lists); }, 16 * move.moved() / world_size());
}

TEST_F(DeviceFields, HaveTheirLinksBesideThem) {
  Distribution cells = hierarchy(60, 2).distribute();
  const auto all_links = [&] {
    const DeviceLinks links = cells.device_links();
    Results results;
    const auto fetch = [&]<class T>(std::span<const T> items) {
      note(results, "", Buffer<T>(cells.device(), items).to_vector());
    };
    for (const auto ids : {links.entities, links.ghosts, links.parents, links.families,
                           links.neighbours.offsets, links.children.offsets}) {
      fetch(ids);
    }
    for (const auto rows : {links.parent_rows, links.neighbours.rows, links.children.rows}) {
      fetch(rows);
    }
    return results;
  };
  for (const int turn : {0, 1}) {
    cells.set_device(cpu);
    const Results expected = all_links();
    cells.set_device(gpu);
    EXPECT_EQ(all_links(), expected) << turn;
    EXPECT_THROW((void)reduce(cpu, cells.device_links().entities, Op::max), ShapeError);
    (void)cells.change({.cleared_neighbours = cells.entities().first(3)});
  }
}

TEST_F(DeviceFields, NeedTheirDevice) {
  Distribution cells = Scattered(1, 60).distribute();
  Buffer<double> field(gpu, cells.row_count());
  const auto advice = testing::ThrowsMessage<ShapeError>(testing::HasSubstr("call set_device"));
  EXPECT_THAT([&] { Halo(cells, field.view()); }, advice);
  EXPECT_THAT([&] { (void)with_ghosts(cells, ragged(cells, gpu)); }, advice);
}

TEST_F(DeviceFields, ComeFromPinnedTablesWithoutStaging) {
  const std::shared_ptr<WatchedGpu> watched = watched_gpu(1 << 24);
  const Device device = device_on(watched);
  constexpr Index count = 600;
  std::vector<EntityId> ids(count);
  std::iota(ids.begin(), ids.end(), count * world_rank());
  std::vector<Link> links;
  for (Index row = 1; row < count; ++row) {
    links.push_back({ids[row], ids[(row - 1) / 100]});
  }
  Distribution cells(MPI_COMM_WORLD, ids, links);
  Table table(count, 8);
  std::ranges::fill(table.elements(), 1);
  std::vector<double> sums(cells.parents().size() * 8);
  const auto is_staged = [&] {
    (void)watched->take_usage();
    cells.reduce_to_parents(table.view(), row_major(sums, 6, 8), Op::sum, {.device = device});
    EXPECT_EQ(sums[0], 100);
    return watched->take_usage().bytes_staged > table.elements().size_bytes() / 2;
  };
  EXPECT_TRUE(is_staged());
  table.pin(device);
  EXPECT_FALSE(is_staged());
  table.resize(2 * count);
  table.resize(count);
  EXPECT_TRUE(is_staged());

  // A roll-up pins its values after it has made room for the rows that are missing.
  table.pin(device);
  Values half{.cells = Table(count / 2, 8), .row_of = std::vector<std::int32_t>(count, -1)};
  std::ranges::fill(half.cells.elements(), 1);
  std::iota(half.row_of.begin(), half.row_of.begin() + count / 2, 0);
  (void)watched->take_usage();
  EXPECT_EQ(roll_up(cells, std::move(half), {.device = device}).cells.row(0)[0], 100);
  EXPECT_LT(watched->take_usage().bytes_staged, table.elements().size_bytes() / 2);
}

}  // namespace
}  // namespace kinplace::test

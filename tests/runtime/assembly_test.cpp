// Tests assembly, the reverse halo and the sparse product against sums over the whole input.
#include <gmock/gmock.h>

#include "bus.hpp"
#include "kernels/support/oracle.hpp"

namespace kinplace::test {
namespace {

constexpr std::array combining_ops{Op::sum, Op::min, Op::max};

auto shape_error(const char* words) {
  return testing::ThrowsMessage<ShapeError>(testing::HasSubstr(words));
}

/// Returns awkward values, among which are zeros, infinities, a NaN and sums that overflow.
std::vector<double> hostile_values(unsigned seed, std::size_t count) {
  std::vector<double> values = awkward_values(seed, count, seed * 150);
  constexpr double most = std::numeric_limits<double>::max();
  const std::array specials{-0.0, most, most, -most, HUGE_VAL, -HUGE_VAL, -std::nan("1"), 0.0};
  for (std::size_t i = 0; seed > 0 && i < count; i += 11) {
    values[i] = specials[i / 11 % specials.size()];
  }
  return values;
}

/// Contributions of two columns to the entities, which are dealt to the ranks in turn.
struct Contributions {
  Contributions(const Scattered& all, unsigned seed)
      : terms(2, std::vector<std::vector<double>>(all.count())) {
    const std::vector<double> values = hostile_values(seed, 1200);
    for (int i = 0; i < 600; ++i) {
      const int target = i < 100 ? 0 : i * i / 7 % all.count();
      terms[0][target].push_back(values[i]);
      terms[1][target].push_back(values[600 + i]);
      if (i % world_size() == world_rank()) {
        ids.push_back(all.ids[target]);
        own.insert(own.end(), {values[i], values[600 + i]});
      }
    }
  }

  std::vector<std::vector<std::vector<double>>> terms;  ///< By column and by entity.
  std::vector<EntityId> ids;
  std::vector<double> own;
};

class AssembledFields : public OnEachDevice {};
INSTANTIATE_ON_EACH_DEVICE(AssembledFields);

TEST_P(AssembledFields, CombineAllRanksContributionsExactly) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    const Scattered all(seed, 150);
    const Contributions given(all, seed);
    Distribution cells = distribute(all);
    const Buffer contributions(device, given.own);
    const Assembly assembly = seed == 1 ? Assembly::to_entities(cells, given.ids)
                                        : Assembly::to_rows(cells, cells.request_ghosts(given.ids));
    const Index rows = cells.row_count();
    for (const Op op : combining_ops) {
      std::vector<double> reduced(2 * rows, 0.1);
      std::vector<double> added = reduced;
      std::vector<double> expected = reduced;
      std::vector<double> expected_added = reduced;
      const auto own = row_major(contributions.view(), std::ssize(given.ids), 2);
      assembly.reduce(own, column_major(on(device, reduced).view(), rows, 2), op);
      assembly.add(own, column_major(on(device, added).view(), rows, 2), op);
      for (Index i = 0; i < 2 * std::ssize(cells.entities()); ++i) {
        std::vector<double> terms = given.terms[i % 2][all.position(cells.entities()[i / 2])];
        expected[i % 2 * rows + i / 2] = oracle::reduce(terms, op);
        terms.push_back(0.1);
        expected_added[i % 2 * rows + i / 2] = oracle::reduce(terms, op);
      }
      EXPECT_EQ(bits_of(reduced), bits_of(expected));
      EXPECT_EQ(bits_of(added), bits_of(expected_added));
    }
  }
}

TEST_P(AssembledFields, RoundFloatsOnceAndRefuseAnIntegerThatOverflows) {
  const Scattered all(1, 20);
  const Distribution cells = distribute(all);
  std::vector<EntityId> ids;
  std::vector<float> floats;
  std::vector<Index> integers;
  for (int i = world_rank(); i < 3 * all.count(); i += world_size()) {
    ids.push_back(all.ids[i / 3]);
    floats.push_back(std::array{1.0F, 0x1p-24F, 0x1p-80F}[i % 3]);  // a double would see a tie
    integers.push_back(std::array{INT64_MAX, INT64_MAX - 1, -INT64_MAX}[i % 3]);
  }
  const Assembly assembly = Assembly::to_entities(cells, ids);
  std::vector<float> float_sums(cells.row_count());
  std::vector<Index> sums(cells.row_count(), 1);
  assembly.reduce(on(device, floats).view(), on(device, float_sums).view());
  EXPECT_THAT(float_sums, testing::Each(1 + 0x1p-23F));
  const Buffer terms(device, integers);
  assembly.add(terms.view(), on(device, sums).view());
  EXPECT_THROW(assembly.add(terms.view(), on(device, sums).view()), OverflowError);
  EXPECT_THAT(sums, testing::Each(INT64_MAX));
  assembly.reduce(terms.view(), on(device, sums).view(), Op::min);
  EXPECT_THAT(sums, testing::Each(-INT64_MAX));
  assembly.add(terms.view(), sums);  // the two fields may lie in different places
  EXPECT_THAT(sums, testing::Each(-1));
  assembly.add(on(device, floats).view(), on(device, float_sums).view(), Op::min);
  EXPECT_THAT(float_sums, testing::Each(0x1p-80F));

  const Buffer minus_ones(device, std::vector<Index>(ids.size(), -1));
  std::ranges::fill(sums, INT64_MIN + 2);
  EXPECT_THROW(assembly.add(minus_ones.view(), on(device, sums).view()), OverflowError);
  std::ranges::fill(sums, INT64_MIN + 3);
  assembly.add(minus_ones.view(), on(device, sums).view());
  EXPECT_THAT(sums, testing::Each(INT64_MIN));
  EXPECT_THAT([&] { assembly.add(floats, sums); }, shape_error("same type"));
  EXPECT_THAT([&] { assembly.add(floats, float_sums, Op::mean); }, shape_error("sum, min or max"));
}

TEST(Assembly, FindsTheLinksOfAnyRankAndRefusesOtherTargets) {
  const Scattered all = Scattered(2, 80).link(2, 1, 80, 6);
  Distribution cells = all.distribute();
  std::vector<Link> links = all.links(all.neighbours, all.ids);
  std::vector<Index> values(links.size());
  std::ranges::transform(links, values.begin(), [](Link link) { return link.to % 1000; });
  std::vector<Index> sums(cells.neighbours().positions());
  const Assembly assembly = Assembly::to_links(cells, links);
  assembly.reduce(values, sums);
  const std::vector<Link> own = cells.neighbour_links();
  for (Index i = 0; i < std::ssize(own); ++i) {
    const bool is_first = std::ranges::find(own, own[i]) == own.begin() + i;
    const Index count = is_first ? world_size() * std::ranges::count(own, own[i]) : 0;
    EXPECT_EQ(sums[i], count * (own[i].to % 1000));
  }

  links.assign(is_last_rank() ? 1 : 0, {all.ids[0], all.ids[1]});
  EXPECT_THAT([&] { (void)Assembly::to_links(cells, links); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("is not a neighbour link")));
  const std::vector rows{is_last_rank() ? static_cast<std::int32_t>(cells.row_count()) : -1};
  EXPECT_THAT([&] { (void)Assembly::to_rows(cells, rows); }, shape_error("goes to row"));
  (void)cells.change({});
  EXPECT_THAT([&] { assembly.reduce(values, sums); }, shape_error("has changed"));
}

/// Returns the ranks that have a row for each entity, whether they own it or not.
std::vector<std::set<int>> holders_of(const Scattered& all) {
  std::vector<std::set<int>> holders(all.count());
  for (int i = 0; i < all.count(); ++i) {
    holders[i].insert(all.owners[i]);
    std::ranges::for_each(all.neighbours[i],
                          [&](int other) { holders[other].insert(all.owners[i]); });
  }
  return holders;
}

TEST_P(AssembledFields, GetEveryGhostFromAReverseHaloInAnyLayout) {
  Scattered all = Scattered(3, 400).link(3, 1, 400, 3);
  for (int i = 0; i < 400; ++i) {  // the last hundred are adjacent ghosts of one rank
    std::erase_if(all.neighbours[i], [](int other) { return other >= 300; });
    all.owners[i] = i < 300 ? all.owners[i] : (all.owners[0] + 1) % world_size();
    all.neighbours[0].push_back(std::max(i, 300));
  }
  Distribution cells = distribute(all);
  const std::vector<std::set<int>> holders = holders_of(all);
  const std::vector<double> values = hostile_values(1, all.ids.size() * world_size());
  const Index rows = cells.row_count();
  for (const Op op : combining_ops) {
    std::vector<double> field;
    std::vector<double> expected;
    for (const std::span<const EntityId> ids : {cells.entities(), cells.ghosts()}) {
      for (const EntityId id : ids) {
        const double* const by_rank = &values[Index{all.position(id)} * world_size()];
        std::vector<double> terms;
        std::ranges::for_each(holders[all.position(id)],
                              [&](int rank) { terms.push_back(by_rank[rank]); });
        const bool changes = ids.data() == cells.entities().data() && terms.size() > 1;
        field.push_back(by_rank[world_rank()]);
        expected.push_back(changes ? oracle::reduce(terms, op) : field.back());
      }
    }
    std::vector<double> columns(2 * rows);
    std::ranges::copy(field, columns.begin() + rows);
    Buffer both(device, columns);
    ReverseHalo wide(cells, column_major(both.view(), rows, 2), op);
    wide.begin();
    ReverseHalo(cells, on(device, field).view(), op).exchange();
    wide.wait();
    both.copy_to(columns);
    EXPECT_EQ(bits_of(field), bits_of(expected));
    EXPECT_EQ(bits_of({columns.begin() + rows, columns.end()}), bits_of(expected));
  }
}

TEST_P(AssembledFields, CountGhostsInFloatsAndIntegersAndStayAsTheyWereOnOverflow) {
  const Scattered all = Scattered(4, 100).link(4, 1, 100, 5);
  const Distribution cells = distribute(all);
  std::vector<Index> expected;
  std::ranges::transform(all.pick(holders_of(all), cells.entities()), std::back_inserter(expected),
                         &std::set<int>::size);
  expected.resize(cells.row_count(), 1);
  Buffer integers(device, std::vector<Index>(cells.row_count(), 1));
  std::vector<float> floats(cells.row_count(), 1);
  ReverseHalo halo(cells, integers.view());
  halo.exchange();
  ReverseHalo(cells, on(device, floats).view()).exchange();
  EXPECT_EQ(integers.to_vector(), expected);
  EXPECT_EQ(std::vector<Index>(floats.begin(), floats.end()), expected);
  if (world_size() > 1) {
    integers.copy_from(std::vector(cells.row_count(), is_last_rank() ? INT64_MAX : 1));
    EXPECT_THROW(halo.exchange(), OverflowError);
    EXPECT_THAT(integers.to_vector(), testing::Each(is_last_rank() ? INT64_MAX : 1));
  }
}

/// Multiplies by a matrix whose entry for link k of entity i is coefficient(i, k), and checks it.
template <class T, class Coefficient>
void expect_product(const Device& device, const Scattered& all, const Distribution& cells,
                    SparseMatrix& matrix, Index width, const Coefficient& coefficient) {
  const std::vector<double> values = awkward_values(5, all.count() * width, 8);
  std::vector<T> x;
  std::vector<T> expected;
  for (const EntityId id : cells.entities()) {
    const int i = all.position(id);
    for (Index col = 0; col < width; ++col) {
      x.push_back(values[i * width + col]);
      T& sum = expected.emplace_back(0);
      for (int k = 0; const int other : all.neighbours[i]) {
        sum = std::fma(T(coefficient(i, k++)), T(values[other * width + col]), sum);
      }
    }
  }
  std::vector<T> y(cells.row_count() * width, 7);
  matrix.multiply(row_major(on(device, x).view(), std::ssize(cells.entities()), width),
                  row_major(on(device, y).view(), cells.row_count(), width));
  expected.resize(y.size(), 7);
  EXPECT_EQ(y, expected);
}

class SparseProducts : public OnEachDevice {};
INSTANTIATE_ON_EACH_DEVICE(SparseProducts);

TEST_P(SparseProducts, MultiplyInTheOrderOfTheLinks) {
  Scattered all = Scattered(5, GetParam() == DeviceKind::cpu ? 4000 : 700).link(5, 1, 10, 12);
  for (int i = 0; i < all.count(); ++i) {
    all.owners[i] = i * world_size() / all.count();
    std::ranges::for_each(all.neighbours[i], [&](int& other) { other = std::abs(i - other % 90); });
  }
  const Distribution cells = distribute(all);
  const auto coefficient = [](int i, int k) { return std::sin(i + 0.37 * k); };
  std::vector<double> coefficients;
  for (const EntityId id : cells.entities()) {
    for (int k = 0; k < std::ssize(all.neighbours[all.position(id)]); ++k) {
      coefficients.push_back(coefficient(all.position(id), k));
    }
  }
  SparseMatrix doubles(cells, std::vector<double>(coefficients.size()));
  doubles.set_coefficients(on(device, coefficients).view());
  SparseMatrix floats(cells, std::vector<float>(coefficients.begin(), coefficients.end()));
  for (const Index width : {1, 19}) {
    expect_product<double>(device, all, cells, doubles, width, coefficient);
    expect_product<float>(device, all, cells, floats, width, coefficient);
  }
  expect_product<double>(Device::cpu(1), all, cells, doubles, 2, coefficient);
  std::vector<double> x(cells.row_count(), -std::nan("1"));
  std::vector<double> y(x.size() + (is_last_rank() ? 1 : 0));
  EXPECT_THAT([&] { doubles.multiply(x, y); }, shape_error("y has"));
  EXPECT_THAT([&] { doubles.multiply(x, x); }, shape_error("overlap"));
  EXPECT_THAT([&] { floats.multiply(x, y); }, shape_error("must hold floats"));
  EXPECT_THAT([&] { doubles.set_coefficients(x); }, shape_error("coefficients"));
  y.resize(x.size());
  doubles.multiply(on(device, x).view(), on(device, y).view());
  EXPECT_THAT(bits_of(y), testing::Each(testing::AnyOf(0U, 0x7ff8'0000'0000'0000U)));
}

TEST_P(SparseProducts, GiveEveryEntityTheSameWeightsInAStencil) {
  Scattered all(6, 50);
  for (int i = 1; i + 1 < all.count(); ++i) {
    all.neighbours[i] = {i + 1, i, i - 1};
  }
  const Distribution cells = distribute(all);
  const std::vector weights{0.1, -2.0, 1.3};
  SparseMatrix stencil = SparseMatrix::stencil(cells, weights);
  expect_product<double>(device, all, cells, stencil, 1,
                         [&](int /*i*/, int k) { return weights[k]; });
  EXPECT_THAT([&] { (void)SparseMatrix::stencil(cells, std::span(weights).first(2)); },
              shape_error("has 3 neighbour links"));
}

std::vector<double> assembled_on(const Device& device) {
  const Scattered all = Scattered(7, 40).link(7, 1, 40, 4);
  Distribution cells = all.distribute();
  cells.set_device(device);
  const Buffer per_link(device, awkward_values(1, cells.neighbours().positions(), 5));
  Buffer x(device, awkward_values(2, cells.row_count(), 5));
  Buffer<double> y(device, cells.row_count());
  Assembly::to_rows(cells, cells.neighbours().rows).add(per_link.view(), x.view());
  ReverseHalo(cells, x.view()).exchange();
  SparseMatrix(cells, per_link.view()).multiply(x.view(), y.view());
  Buffer<double> whole(device, world_rank() == 0 ? all.count() : 0);
  gather(cells, y.view(), whole.view());
  scatter(cells, whole.view(), x.view());
  return x.to_vector();
}

TEST(Assembly, GivesTheHostsBitsForFieldsOnAGpu) {
  SKIP_WITHOUT_GPU();
  EXPECT_EQ(bits_of(assembled_on(shared_gpu())), bits_of(assembled_on(Device::cpu(1))));
}

}  // namespace
}  // namespace kinplace::test

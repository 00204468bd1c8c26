#include <tuple>

#include <gmock/gmock.h>

#include "kernels/support/oracle.hpp"
#include "scattered.hpp"

namespace kinplace::test {
namespace {

/// A random hierarchy in which only some entities have a row of values, with some cells empty.
class Sparse {
 public:
  static constexpr int count = 80;
  static constexpr Index width = 4;

  Sparse(unsigned seed, unsigned percent_of_rows, bool has_empty_cells)
      : all(Scattered(seed, count).link(seed, 1 + seed % 2, 12)), rows_(count) {
    std::mt19937 random(seed);
    const std::vector<double> numbers = awkward_values(seed, count * width, 60);
    for (int i = 0; i < count; ++i) {
      for (Index col = random() % 100 < percent_of_rows ? 0 : width; col < width; ++col) {
        const double number = col == 0 && seed % 3 == 0 ? -0.0 : numbers[i * width + col];
        rows_[i].push_back(has_empty_cells && random() % 3 == 0 ? no_value : number);
      }
    }
  }

  /// Returns the rows of these entities, in the reverse of their order.
  [[nodiscard]] Values values_of(std::span<const EntityId> entities) const {
    Values values{.cells = Table(0, width), .has_empty_cells = true};
    values.row_of.assign(entities.size(), -1);
    for (Index at = std::ssize(entities) - 1; at >= 0; --at) {
      if (const std::vector<double>& row = rows_[all.position(entities[at])]; !row.empty()) {
        values.row_of[at] = static_cast<std::int32_t>(values.cells.rows());
        values.cells.resize(values.cells.rows() + 1);
        std::ranges::copy(row, values.cells.row(values.row_of[at]).begin());
      }
    }
    return values;
  }

  [[nodiscard]] std::vector<double> terms(const std::set<int>& members, Index col) const {
    std::vector<double> found;
    for (const int member : members) {
      if (!rows_[member].empty() && is_value(rows_[member][col])) {
        found.push_back(rows_[member][col]);
      }
    }
    return found;
  }

  [[nodiscard]] std::vector<double> combined(const std::set<int>& members, Op op) const {
    std::vector<double> row(width);
    for (Index col = 0; col < width; ++col) {
      row[col] = oracle::reduce(terms(members, col), op);
    }
    return row;
  }

  /// Returns each entity's children, or itself and its descendants.
  [[nodiscard]] std::vector<std::set<int>> members(Over over) const {
    std::vector<std::set<int>> sets(count);
    for (int i = count - 1; i >= 0; --i) {
      if (over == Over::subtree) {
        sets[i].insert(i);
      }
      for (const int parent : all.parents[i]) {
        const std::set<int> passed_up = over == Over::subtree ? sets[i] : std::set<int>{i};
        sets[parent].insert(passed_up.begin(), passed_up.end());
      }
    }
    return sets;
  }

  Scattered all;

 private:
  std::vector<std::vector<double>> rows_;
};

std::vector<double> row_for(const RollUp& result, EntityId entity) {
  const auto found = std::ranges::find(result.entities, entity);
  if (found == result.entities.end()) {
    return std::vector(result.cells.cols(), result.empty);
  }
  const std::span<const double> row = result.cells.row(found - result.entities.begin());
  return {row.begin(), row.end()};
}

void expect_right_roll_up(const Sparse& sparse, Distribution& cells, const RollUpOptions& options) {
  const RollUp result = roll_up(cells, sparse.values_of(cells.entities()), options);
  const std::vector<std::set<int>> members = sparse.members(options.over);
  for (const EntityId id : options.rows == ResultRows::all ? cells.entities() : cells.parents()) {
    EXPECT_EQ(bits_of(row_for(result, id)),
              bits_of(sparse.combined(members[sparse.all.position(id)], options.op)));
  }
  std::set<int> everyone;
  for (int i = 0; i < Sparse::count; ++i) {
    everyone.insert(i);
  }
  Index missing = 0;
  for (Index col = 0; col < Sparse::width; ++col) {
    missing += Sparse::count - std::ssize(sparse.terms(everyone, col));
  }
  EXPECT_EQ(result.values_missing, missing);
  if (world_rank() == 0) {
    EXPECT_EQ(bits_of(result.report.total), bits_of(sparse.combined(everyone, options.op)));
  }
}

TEST(RollUps, SkipWhatIsMissingUnderEveryOperation) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const Sparse sparse(seed, seed == 0 ? 0 : std::array{10, 80, 100}[seed / 4], seed / 2 % 2 == 0);
    Distribution cells = sparse.all.distribute();
    for (const Op op : all_ops) {
      const ResultRows rows =
          (seed + static_cast<int>(op)) % 2 == 0 ? ResultRows::parents : ResultRows::all;
      expect_right_roll_up(sparse, cells, {Over::children, op, rows});
      expect_right_roll_up(sparse, cells, {Over::subtree, op, rows});
    }
  }
}

TEST(RollUps, HoldRowsOnlyForTheEntitiesThatValuesReach) {
  const Sparse sparse(1, 10, false);
  Distribution cells = sparse.all.distribute();
  const RollUp result =
      roll_up(cells, sparse.values_of(cells.entities()), {Over::subtree, Op::sum, ResultRows::all});
  const std::vector<std::set<int>> members = sparse.members(Over::subtree);
  for (const EntityId id : cells.entities()) {
    EXPECT_EQ(std::ranges::count(result.entities, id) == 0,
              sparse.terms(members[sparse.all.position(id)], 0).empty());
  }
}

TEST(RollUps, CarryOneValueUpAChainThatChangesRankAtEveryLink) {
  constexpr EntityId holder = 100;
  const std::vector<double> row{1, 2, 3, 4};
  std::vector<EntityId> ids;
  std::vector<Link> links;
  Values values{.cells = Table(1, std::ssize(row))};
  std::ranges::copy(row, values.cells.row(0).begin());
  for (EntityId id = world_rank(); id < 2 * holder; id += world_size()) {
    ids.push_back(id);
    values.row_of.push_back(id == holder ? 0 : -1);
    if (id > 0) {
      links.push_back({id, id - 1});
    }
  }
  Distribution chain(MPI_COMM_WORLD, ids, links);
  const RollUp result = roll_up(chain, std::move(values), {Over::subtree});
  for (const EntityId id : chain.parents()) {
    EXPECT_EQ(std::ranges::count(result.entities, id), id <= holder ? 1 : 0);
    EXPECT_EQ(row_for(result, id), id <= holder ? row : std::vector(row.size(), 0.0));
  }
}

TEST(RollUps, RefuseValuesThatDoNotFitOnEveryRank) {
  const Sparse sparse(1, 100, false);
  Distribution cells = sparse.all.distribute();
  Values values = sparse.values_of(cells.entities());
  values.row_of.resize(values.row_of.size() + (world_rank() == 0 ? 1 : 0));
  EXPECT_THROW(std::ignore = roll_up(cells, std::move(values)), ShapeError);
}

}  // namespace
}  // namespace kinplace::test

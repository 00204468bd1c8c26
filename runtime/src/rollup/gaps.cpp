#include "rollup/gaps.hpp"

#include <algorithm>
#include <utility>

#include <kinplace/runtime/sweep.hpp>

#include "distribution/distribution_data.hpp"

namespace kinplace::detail {
namespace {

/// Collective. Returns a number for each entity, which is above 0 if a value reaches it.
std::vector<double> mark_reached(Distribution& whole, const Values& values, Over over) {
  const DistributionData& data = whole.data();
  std::vector<double> marks;
  std::vector<double> of_parents;
  data.comm.together([&] {
    marks.resize(values.row_of.size());
    std::ranges::transform(values.row_of, marks.begin(), [](Index row) { return row < 0 ? 0 : 1; });
    of_parents.resize(whole.parents().size());
  });
  const ReduceOptions on_cpu{.device = data.context->cpu};
  if (over == Over::children) {
    whole.reduce_to_parents(marks, of_parents, Op::max, on_cpu);
  } else if (data.is_forest) {
    whole.reduce_subtrees(marks, of_parents, Op::max, on_cpu);
  } else {
    Sweep(whole).up(marks, {.op = Op::max});
  }
  for (std::size_t parent = 0; parent < of_parents.size(); ++parent) {
    marks[whole.parent_rows()[parent]] += of_parents[parent];
  }
  return marks;
}

/// Returns the matrices of `some` of the families in `all`. Both are in ascending order.
Matrices matrices_among(const Matrices& matrices, std::span<const EntityId> all,
                        std::span<const EntityId> some) {
  Table kept(std::ssize(some), matrices.elements.cols());
  for (Index family = 0; family < kept.rows(); ++family) {
    const Index was = std::ranges::lower_bound(all, some[family]) - all.begin();
    std::ranges::copy(matrices.elements.row(was), kept.row(family).begin());
  }
  return {std::move(kept), matrices.rows, matrices.cols, true};
}

}  // namespace

Gaps find_gaps(const Communicator& comm, Values& values) {
  Gaps gaps;
  for (std::int32_t& row : values.row_of) {
    if (row >= 0 && values.has_empty_cells) {
      const Index filled = std::ranges::count_if(values.cells.row(row), is_value);
      gaps.cells += filled == 0 ? 0 : values.cells.cols() - filled;
      row = filled == 0 ? -1 : row;
    }
    gaps.rows += row < 0 ? 1 : 0;
  }
  return {comm.combine(gaps.rows, MPI_SUM), comm.combine(gaps.cells, MPI_SUM)};
}

void gather_in_place(Table& table, std::span<const std::int32_t> sources) {
  table.resize(std::max(table.rows(), std::ssize(sources)));
  std::vector<std::int32_t> from(table.rows(), -1);
  std::vector<bool> is_taken(table.rows());
  for (std::size_t row = 0; row < sources.size(); ++row) {
    if (from[row] = sources[row]; from[row] >= 0) {
      is_taken[from[row]] = true;
    }
  }
  // Rows with no source take the ones that are left over, which completes a permutation.
  for (std::int32_t row = 0, spare = 0; row < table.rows(); ++row) {
    for (; from[row] < 0; ++spare) {
      from[row] = is_taken[spare] ? -1 : spare;
    }
  }
  for (std::int32_t start = 0; start < table.rows(); ++start) {
    std::int32_t row = start;
    for (; from[row] != start && from[row] != row; row = std::exchange(from[row], row)) {
      std::ranges::swap_ranges(table.row(row), table.row(from[row]));
    }
    from[row] = row;
  }
  table.resize(std::ssize(sources));
}

void keep_rows_of(std::span<const EntityId> kept, RollUp& result) {
  std::vector<std::int32_t> rows;
  for (std::int32_t row = 0; row < std::ssize(result.entities); ++row) {
    if (std::ranges::binary_search(kept, result.entities[row])) {
      result.entities[rows.size()] = result.entities[row];
      rows.push_back(row);
    }
  }
  result.entities.resize(rows.size());
  gather_in_place(result.cells, rows);
}

ReachedPart::ReachedPart(Distribution& whole, Values& values, RollUpOptions& options) {
  const Communicator& comm = whole.data().comm;
  const std::vector<double> marks = mark_reached(whole, values, options.over);
  std::vector<EntityId> ids;
  std::vector<Link> links;
  comm.together([&] {
    const std::vector<Link> all = whole.parent_links();
    std::vector<std::int32_t> row_of;
    for (std::size_t row = 0, link = 0; row < marks.size(); ++row) {
      const EntityId id = whole.entities()[row];
      if (marks[row] > 0) {
        ids.push_back(id);
        row_of.push_back(values.row_of[row]);
      }
      const bool feeds = options.over == Over::children ? values.row_of[row] >= 0 : marks[row] > 0;
      for (; link < all.size() && all[link].from == id; ++link) {
        if (feeds) {
          links.push_back(all[link]);
          quantities.push_back(options.quantities.empty() ? 1 : options.quantities[link]);
        }
      }
    }
    values.row_of = std::move(row_of);
  });
  distribution.emplace(comm.get(), ids, links);
  options.quantities = quantities;
  options.rows = ResultRows::all;
  if (options.times != nullptr && options.times->is_per_family) {
    matrices = comm.together(
        [&] { return matrices_among(*options.times, whole.families(), distribution->families()); });
    options.times = &matrices;
  }
}

}  // namespace kinplace::detail

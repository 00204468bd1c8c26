#include "rollup/gaps.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "distribution/distribution_data.hpp"
#include "mpi/all_to_all.hpp"

namespace kinplace::detail {
namespace {

/// Finds the entities that a value reaches by climbing from those that have one, so that its work
/// follows their number. A round of messages takes the climb across one change of rank.
class Reach {
 public:
  /// Collective.
  Reach(Distribution& whole, const Values& values, Over over) : data_(whole.data()) {
    constexpr int most_rounds_in_forest = 16;
    data_.comm.together([&] {
      families = data_.share.families_by_child();
      is_reached.resize(values.row_of.size());
      is_climbed_.resize(data_.share.children.count());
      for (std::int32_t row = 0; row < std::ssize(values.row_of); ++row) {
        if (values.row_of[row] >= 0) {
          reach(row);
        }
      }
    });
    for (int round = 0; data_.comm.combine(std::ssize(fresh_), MPI_MAX) > 0; ++round) {
      if (round == most_rounds_in_forest && data_.is_forest) {
        finish_by_reduction(whole);
        return;
      }
      const auto arrivals = exchange_all(
          data_.comm, data_.comm.together([&] { return climb(over != Over::children); }));
      data_.comm.together([&] { std::ranges::for_each(arrivals, [&](auto row) { reach(row); }); });
      if (over == Over::children) {
        return;
      }
    }
  }

  Lists<std::int32_t> families;  ///< Those in which each entity is a child.
  std::vector<bool> is_reached;

 private:
  void reach(std::int32_t row) {
    if (!is_reached[row]) {
      is_reached[row] = true;
      fresh_.push_back(row);
    }
  }

  /// Returns the rows of the parents that the fresh entities reach, for each rank. If the climb
  /// `goes_on` above them, it does so at once for this rank's own.
  Mail<std::int32_t> climb(bool goes_on) {
    Mail<std::int32_t> mail(data_.comm.size());
    while (!fresh_.empty()) {
      const std::int32_t child = fresh_.back();
      fresh_.pop_back();
      for (const std::int32_t family : families[child]) {
        if (is_climbed_[family]) {
          continue;
        }
        is_climbed_[family] = true;
        if (const auto [rank, row] = data_.share.parent_places[family];
            goes_on && rank == data_.comm.rank()) {
          reach(row);
        } else {
          mail[rank].push_back(row);
        }
      }
    }
    return mail;
  }

  /// Collective. This visits every entity, but takes few rounds however often a path changes rank.
  void finish_by_reduction(Distribution& whole) {
    std::vector<double> marks;
    std::vector<double> of_parents;
    data_.comm.together([&] {
      marks.assign(is_reached.begin(), is_reached.end());
      of_parents.resize(whole.parents().size());
    });
    whole.reduce_subtrees(marks, of_parents, Op::max, {.device = data_.context->cpu});
    for (std::size_t parent = 0; parent < of_parents.size(); ++parent) {
      is_reached[whole.parent_rows()[parent]] = of_parents[parent] > 0;
    }
  }

  const DistributionData& data_;
  std::vector<bool> is_climbed_;     ///< Whether each family's parent has been told.
  std::vector<std::int32_t> fresh_;  ///< The reached rows that the climb has yet to leave.
};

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

void rearrange(Table& table, std::span<const std::int32_t> sources) {
  // A table that grows this much is sooner copied, for at most half as much memory again.
  if (2 * table.rows() <= std::ssize(sources)) {
    Table grown(std::ssize(sources), table.cols());
    for (Index row = 0; row < grown.rows(); ++row) {
      if (sources[row] >= 0) {
        std::ranges::copy(table.row(sources[row]), grown.row(row).begin());
      }
    }
    table = std::move(grown);
    return;
  }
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
  Index count = 0;
  for (Index row = 0; row < std::ssize(result.entities); ++row) {
    if (std::ranges::binary_search(kept, result.entities[row])) {
      std::memmove(result.cells.row(count).data(), result.cells.row(row).data(),
                   result.cells.row(row).size_bytes());
      result.entities[count++] = result.entities[row];
    }
  }
  result.entities.resize(count);
  result.cells.resize(count);
}

ReachedPart::ReachedPart(Distribution& whole, Values& values, RollUpOptions& options) {
  const Communicator& comm = whole.data().comm;
  const Share& share = whole.data().share;
  const Reach reach(whole, values, options.over);
  std::vector<EntityId> ids;
  std::vector<Link> links;
  comm.together([&] {
    std::vector<std::int32_t> row_of;
    for (Index row = 0; row < share.entity_count(); ++row) {
      if (!reach.is_reached[row]) {
        continue;
      }
      ids.push_back(share.entities[row]);
      row_of.push_back(values.row_of[row]);
      const bool feeds = options.over != Over::children || values.row_of[row] >= 0;
      const Lists<std::int32_t>& families = reach.families;
      for (Index link = families.offsets[row]; feeds && link < families.offsets[row + 1]; ++link) {
        links.push_back({ids.back(), share.family_parents[families.items[link]]});
        quantities.push_back(options.quantities.empty() ? 1 : options.quantities[link]);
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

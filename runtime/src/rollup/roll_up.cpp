// A roll-up runs on the operations of a Distribution, which know nothing of missing values. It
// first leaves out the entities that no value reaches, if there are many. It then fills the gaps
// with a number that changes no result, and where it must, counts the values in a second pass.
#include <algorithm>
#include <cmath>
#include <optional>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/roll_up.hpp>

#include "distribution/distribution_data.hpp"
#include "operations/exact_total.hpp"
#include "rollup/gaps.hpp"
#include "rollup/refusals.hpp"
#include "runtime/agreement.hpp"
#include "sweeps/sweep_on.hpp"

namespace kinplace {
namespace detail {
namespace {

class Roller {
 public:
  Roller(Distribution& distribution, Values& values, const RollUpOptions& options, Gaps gaps)
      : distribution_(distribution),
        data_(distribution.data()),
        comm_(data_.comm),
        values_(values),
        options_(options),
        gaps_(gaps),
        lists_all_(options.rows == ResultRows::all && options.over != Over::children) {
    if (options.times != nullptr) {
      times_ = options.times->factors();
    }
  }

  void run(RollUp& result) {
    require_room_for(comm_, numbers_held());
    comm_.together([&] {
      rearrange(values_.cells, values_.row_of);
      values_.cells.pin(*options_.device);
    });
    if (times_) {
      prepare_products();
    }
    std::optional<Table> counts = count_and_fill();
    const auto listed = lists_all_ ? distribution_.entities() : distribution_.parents();
    comm_.together([&] { result.entities.assign(listed.begin(), listed.end()); });
    result.rows_combined = rows_combined();
    result.cells = combine(std::move(values_.cells), counts ? Op::sum : options_.op, result.report);
    if (counts) {
      ReduceReport counted;
      times_.reset();
      const Table of_results = combine(std::move(*counts), Op::sum, counted);
      finish_by_counts(of_results, counted.total, result);
    }
  }

 private:
  /// Estimates the most numbers that this rank will hold at once.
  [[nodiscard]] double numbers_held() const {
    const auto rows = static_cast<double>(data_.share.entity_count());
    const auto parents = static_cast<double>(distribution_.parents().size());
    const auto in = static_cast<double>(values_.cells.cols());
    const double out = times_ ? static_cast<double>(times_->cols()) : in;
    const bool copies_rows = options_.over == Over::upward || (gaps_.cells > 0 && is_mean()) ||
                             (times_ && (options_.over == Over::subtree || gaps_.rows > 0));
    return rows * (in + (copies_rows ? out : 0)) + parents * out;
  }

  [[nodiscard]] bool is_mean() const { return options_.op == Op::mean; }

  [[nodiscard]] Index rows_combined() const {
    const Index entities = data_.share.entity_count();
    const Index links = std::ssize(data_.share.children.items);
    if (options_.over != Over::children) {
      return entities;
    }
    return times_ && !times_->is_shared() ? links
                                          : entities + (data_.has_shared_children ? links : 0);
  }

  /// Calls visit(row, col) for each cell that has no value.
  template <class Visit>
  void for_each_gap(const Visit& visit) const {
    const MatrixView<double> cells = values_.cells.view();
    for (Index row = 0; row < cells.rows(); ++row) {
      const bool is_missing = values_.row_of[row] < 0;
      for (Index col = 0; (is_missing || gaps_.cells > 0) && col < cells.cols(); ++col) {
        if (is_missing || !is_value(cells(row, col))) {
          visit(row, col);
        }
      }
    }
  }

  void fill_gaps(double filler) const {
    const MatrixView<double> cells = values_.cells.view();
    for_each_gap([&](Index row, Index col) { cells(row, col) = filler; });
  }

  /// Makes a missing cell add nothing to its product. The reduction multiplies as it goes, unless
  /// the products of missing rows must be replaced, or those of leaves are wanted.
  void prepare_products() {
    fill_gaps(0);
    gaps_.cells = 0;
    if (!times_->is_shared() || options_.over == Over::upward || (gaps_.rows == 0 && !lists_all_)) {
      gaps_.rows = 0;
      return;
    }
    comm_.together([&] {
      Table products(values_.cells.rows(), times_->cols());
      gemm(*options_.device, values_.cells.view(), (*times_)[0], products.view(),
           {.mode = options_.gemm});
      values_.cells = std::move(products);
    });
    times_.reset();
  }

  /// Fills the gaps. Returns 1 for each value and 0 for each gap, if the values must be counted.
  /// That is so for a mean, and to tell a sum of -0 from one of no values, which is +0.
  std::optional<Table> count_and_fill() {
    if (gaps_.rows == 0 && gaps_.cells == 0) {
      return std::nullopt;
    }
    const bool may_need_signs = options_.op == Op::sum && options_.over != Over::upward;
    if (!is_mean() && !(may_need_signs && has_negative_zero())) {
      fill_gaps(finish(options_.op, identity(options_.op), 0));
      return std::nullopt;
    }
    Table counts = comm_.together(
        [&] { return Table(values_.cells.rows(), gaps_.cells > 0 ? values_.cells.cols() : 1); });
    std::ranges::fill(counts.elements(), 1.0);
    const MatrixView<double> ones = counts.view();
    for_each_gap([&](Index row, Index col) { ones(row, col % ones.cols()) = 0; });
    fill_gaps(-0.0);
    return counts;
  }

  /// Collective.
  [[nodiscard]] bool has_negative_zero() const {
    Index found = 0;
    for (Index row = 0; row < values_.cells.rows(); ++row) {
      for (const double cell :
           values_.cells.row(row).first(values_.row_of[row] < 0 ? 0 : values_.cells.cols())) {
        found |= to_bits(cell) == sign_bit ? 1 : 0;
      }
    }
    return comm_.combine(found, MPI_MAX) != 0;
  }

  void finish_by_counts(const Table& counts, std::span<const double> total, RollUp& result) const {
    const auto finish_all = [&](std::span<double> sums, std::span<const double> count) {
      for (std::size_t col = 0; col < sums.size(); ++col) {
        sums[col] = finish(options_.op, sums[col], static_cast<Index>(count[col % count.size()]));
      }
    };
    finish_all(result.report.total, total);
    for (Index row = 0; row < counts.rows(); ++row) {
      finish_all(result.cells.row(row), counts.row(row));
    }
  }

  /// Collective. Turns a row for each entity into a row for each one that the result lists.
  Table combine(Table rows, Op op, ReduceReport& report) {
    if (options_.over == Over::upward) {
      return sweep(std::move(rows), report);
    }
    Table out = comm_.together([&] {
      Table table(std::ssize(distribution_.parents()), times_ ? times_->cols() : rows.cols());
      // Touch the pages now, so that page faults do not count as time spent computing.
      std::ranges::fill(table.elements(), 0.0);
      return table;
    });
    const ReduceOptions how{options_.device, times_, options_.gemm, true};
    report = options_.over == Over::subtree
                 ? distribution_.reduce_subtrees(rows.view(), out.view(), op, how)
                 : distribution_.reduce_to_parents(rows.view(), out.view(), op, how);
    if (!lists_all_) {
      return out;
    }
    std::ranges::transform(rows.elements(), rows.elements().begin(),
                           [](double cell) { return canonical(cell); });
    for (Index parent = 0; parent < out.rows(); ++parent) {
      std::ranges::copy(out.row(parent), rows.row(distribution_.parent_rows()[parent]).begin());
    }
    return rows;
  }

  Table sweep(Table rows, ReduceReport& report) {
    ColumnTotals totals = comm_.together([&] {
      report.total.resize(comm_.is_root() ? rows.cols() : 0);
      ColumnTotals own(Op::sum, rows.cols());
      own.add(reduce_all(data_.context->cpu, {.x = rows.view()}, Op::sum).terms(0));
      return own;
    });
    totals.reduce(comm_.get(), 0, report.total);
    for (double& total : report.total) {
      total = finish(Op::sum, total, data_.entity_count);
    }
    SweepOptions how;
    if (times_) {
      how.times = times_->is_shared() ? LinkMatrices::shared((*times_)[0])
                                      : LinkMatrices::by_parent(*times_);
    }
    // A rank without links has no quantities, but the ranks must agree on whether there are any.
    if (comm_.combine(std::ssize(options_.quantities), MPI_MAX) > 0) {
      how.scalars = options_.quantities;
    }
    const SweepReport swept = sweep_up_on(*options_.device, data_, rows.view(), how);
    report = {std::move(report.total), swept.rows_sent, swept.compute_seconds,
              swept.exchange_seconds};
    if (!lists_all_) {
      comm_.together([&] { rearrange(rows, distribution_.parent_rows()); });
    }
    return rows;
  }

  Distribution& distribution_;
  const DistributionData& data_;
  const Communicator& comm_;
  Values& values_;
  const RollUpOptions& options_;
  Gaps gaps_;
  bool lists_all_;
  std::optional<Factors> times_;  ///< The matrices, until the rows have been multiplied.
};

/// Collective.
bool is_finite(const Communicator& comm, const Matrices& times) {
  const bool is_own_finite =
      std::ranges::all_of(times.elements.elements(), [](double w) { return std::isfinite(w); });
  return comm.combine(Index{is_own_finite}, MPI_MIN) != 0;
}

/// Collective. Throws InputError where the zeros that fill the gaps would change a result.
void require_harmless_gaps(const Communicator& comm, const RollUpOptions& options, Gaps gaps) {
  if (options.times == nullptr) {
    return;
  }
  if (gaps.cells > 0 && options.op != Op::sum) {
    throw InputError(
        "some rows of values have empty cells, so their products with W are incomplete, which "
        "only a sum can use; fill in those cells, or empty their whole rows");
  }
  if ((gaps.cells > 0 || (gaps.rows > 0 && options.over == Over::upward)) &&
      !is_finite(comm, *options.times)) {
    throw InputError(
        "W holds inf or nan, which cannot be multiplied by the values that are missing; fill in "
        "those values, or make W finite");
  }
}

/// Collective. Tells whether to work on the ReachedPart alone. That takes about as long as reducing
/// a few columns. It is also the only way to leave rows out where each parent has its own matrix,
/// though zeros do as well in a sum, unless a matrix is not finite.
bool leaves_out_entities(const DistributionData& data, Index width, const RollUpOptions& options,
                         Gaps gaps) {
  constexpr Index narrowest = 4;
  const Matrices* times = options.times;
  if (2 * gaps.rows > data.entity_count &&
      std::max(width, times != nullptr ? times->rows : 0) >= narrowest) {
    return true;
  }
  if (gaps.rows == 0 || times == nullptr || !times->is_per_family) {
    return false;
  }
  return options.op != Op::sum || !is_finite(data.comm, *times);
}

}  // namespace
}  // namespace detail

RollUp roll_up(Distribution& distribution, Values values, const RollUpOptions& options) {
  const detail::DistributionData& data = distribution.data();
  const Index width = values.cells.cols();
  const Matrices* times = options.times;
  detail::require_agreement(
      data.comm.get(), "roll_up",
      {{"the width of the values", width},
       {"what to roll up over", options.over},
       {"the operation", options.op},
       {"the rows of the result", options.rows},
       {"the rows of a matrix", times != nullptr ? times->rows : -1},
       {"whether each family has a matrix", times != nullptr && times->is_per_family}},
      [&] {
        detail::require_fitting_values(data, values);
        detail::require_fitting_options(data, width, options);
      });
  const detail::Gaps gaps = detail::find_gaps(data.comm, values);
  detail::require_harmless_gaps(data.comm, options, gaps);
  RollUpOptions how = options;
  how.device = options.device.value_or(data.context->device);
  std::optional<detail::ReachedPart> part;
  if (detail::leaves_out_entities(data, width, options, gaps)) {
    part.emplace(distribution, values, how);
  }
  RollUp result{.empty = detail::finish(options.op, detail::identity(options.op), 0),
                .rows = options.rows,
                .names = times != nullptr && options.over != Over::upward
                             ? std::vector<std::string>()
                             : std::move(values.names),
                .values_missing = gaps.rows * width + gaps.cells};
  detail::Roller(part ? *part->distribution : distribution, values, how, gaps).run(result);
  if (how.rows != options.rows) {
    data.comm.together([&] { detail::keep_rows_of(distribution.parents(), result); });
  }
  if (options.op == Op::sum && times == nullptr) {
    data.comm.together([&] {
      detail::require_exact_sums(values.whole_columns, result.report.total);
      for (Index row = 0; row < result.cells.rows(); ++row) {
        detail::require_exact_sums(values.whole_columns, result.cells.row(row));
      }
    });
  }
  return result;
}

}  // namespace kinplace

#include "rollup/refusals.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "operations/reduction.hpp"
#include "runtime/memory_limits.hpp"

namespace kinplace::detail {

void require_fitting_values(const DistributionData& data, const Values& values) {
  std::vector<bool> is_taken(values.cells.rows());
  const auto takes_a_row = [&](Index row) {
    return row == -1 ||
           (row >= 0 && row < values.cells.rows() && !is_taken[row] && (is_taken[row] = true));
  };
  const auto is_column = [&](Index col) { return col >= 0 && col < values.cells.cols(); };
  if (std::ssize(values.row_of) != data.share.entity_count() ||
      !std::ranges::all_of(values.row_of, takes_a_row)) {
    throw ShapeError("Values::row_of must give each entity a row of its own, or -1");
  }
  if (values.cells.cols() == 0 || !std::ranges::all_of(values.whole_columns, is_column)) {
    throw ShapeError("the values must have a column, and every one of Values::whole_columns");
  }
}

void require_fitting_options(const DistributionData& data, Index width,
                             const RollUpOptions& options) {
  require_known(options.op);
  if (options.over == Over::upward && options.op != Op::sum) {
    throw InputError("a roll-up upward is a sum; for another operation, go over subtrees");
  }
  if (!options.quantities.empty() &&
      (options.over != Over::upward ||
       options.quantities.size() != data.share.children.items.size())) {
    throw ShapeError("only a roll-up upward takes quantities, and it takes one for each link");
  }
  if (options.times == nullptr) {
    return;
  }
  const Matrices& times = *options.times;
  if (times.cols != width ||
      (times.is_per_family && times.elements.rows() != std::ssize(data.share.family_parents))) {
    throw ShapeError("the matrices do not fit the values and the distribution's families");
  }
  if (times.is_per_family && options.over == Over::subtree) {
    throw InputError("W has a matrix for each parent, which subtrees cannot use; give one matrix");
  }
  if (options.over == Over::upward && times.rows != width) {
    throw InputError(fmt::format(
        "W is {} x {}, but a roll-up upward adds products to values, so it must be {} x {}",
        times.rows, width, width, width));
  }
}

void require_room_for(const Communicator& comm, double numbers) {
  constexpr double always_fits = 1 << 23;
  if (comm.combine(numbers, MPI_MAX) < always_fits) {
    return;
  }
  const Communicator host = Communicator::on_host(comm.get());
  const std::vector<MemoryLimit> limits = memory_limits();
  const auto own_limit = std::ranges::min(limits, {}, &MemoryLimit::bytes).bytes;
  const auto host_limit = host.combine(memory_share(host, limits), MPI_SUM);
  const double on_host = host.combine(numbers, MPI_SUM);
  comm.together([&] {
    for (const auto& [needed, limit] : {std::pair(numbers, own_limit), {on_host, host_limit}}) {
      if (needed * sizeof(double) > static_cast<double>(limit)) {
        throw InputError(
            fmt::format("the roll-up needs {:.0f} MiB on host '{}', which has {} MiB for it; use "
                        "more hosts, or "
                        "take fewer columns at a time",
                        needed * sizeof(double) / (1 << 20), own_host_name().data(), limit >> 20));
      }
    }
  });
}

void require_exact_sums(std::span<const Index> whole_columns, std::span<const double> sums) {
  for (const Index column : whole_columns) {
    if (!sums.empty() && std::abs(sums[column]) >= 0x1p53) {
      throw InputError(fmt::format(
          "the whole numbers in column {} of the values add up to about {:.3g}, which is past "
          "2^53 and may be rounded; use a larger unit, or give them to --values as floating-point "
          "numbers to allow that",
          column + 1, sums[column]));
    }
  }
}

}  // namespace kinplace::detail

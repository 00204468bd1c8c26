#include <algorithm>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include <kinplace/runtime/exact_sum.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "kernels/gpu_buffers.hpp"
#include "kernels/overlap.hpp"
#include "operations/exact_total.hpp"
#include "runtime/communicator.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Sums the ranks' arrays exactly, element by element. It uses only MPI collectives, which cannot
/// interfere with the caller's own messages on the same communicator.
class ElementSums {
 public:
  ElementSums(MPI_Comm comm, std::span<const double> values, std::span<double> sums,
              std::optional<int> root)
      : comm_(comm), ranks_(size_of(comm)), values_(values), sums_(sums), root_(root) {
    require_agreement(comm, "exact_reduce",
                      {{"the count of values", values.size()},
                       {"the root, which is -1 for none", root.value_or(-1)}},
                      [&] { check_and_prepare(); });
  }

  void run() {
    if (std::ssize(values_) <= few) {
      totals_->reduce(comm_, root_, sums_);
      return;
    }
    for (std::size_t first = 0; first < values_.size(); first += chunk) {
      add_slices(first, std::min(chunk, values_.size() - first));
    }
  }

 private:
  /// Up to this many values, reducing an accumulator for each is faster than an all-to-all.
  static constexpr Index few = 8;
  static constexpr std::size_t chunk = 1 << 16;

  [[nodiscard]] bool is_receiver() const { return !root_ || *root_ == rank_in(comm_); }
  [[nodiscard]] int slice_of(std::size_t count) const {
    return static_cast<int>((count + ranks_ - 1) / ranks_);
  }

  void check_and_prepare() {
    if (root_ && (*root_ < 0 || *root_ >= ranks_)) {
      throw ShapeError(
          fmt::format("the root is {}, but the ranks are 0 to {}", *root_, ranks_ - 1));
    }
    require_on_host("the values and their sums", {values_.data(), sums_.data()});
    if (is_receiver() && sums_.size() != values_.size()) {
      throw ShapeError(
          fmt::format("there are {} values, but room for {} sums", values_.size(), sums_.size()));
    }
    if (is_receiver() && sums_.data() != values_.data()) {
      require_separate({as_matrix(values_)}, as_matrix(sums_));
    }
    if (std::ssize(values_) <= few) {
      totals_.emplace(Op::sum, std::ssize(values_)).add(values_);
      return;
    }
    const std::size_t slice = slice_of(std::min(chunk, values_.size()));
    padded_.resize(slice * ranks_);
    slices_.resize(slice * ranks_);
    own_sums_.resize(slice);
    cpu_ = Device::cpu(1);
  }

  /// Sends one slice of every rank's values to each rank, sums it there, and gathers the sums.
  void add_slices(std::size_t first, std::size_t count) {
    const int slice = slice_of(count);
    std::ranges::copy(values_.subspan(first, count), padded_.begin());
    check(
        MPI_Alltoall(padded_.data(), slice, MPI_DOUBLE, slices_.data(), slice, MPI_DOUBLE, comm_));
    collectively(comm_, [&] {
      reduce(*cpu_, strided(slices_, ranks_, slice, slice, 1), Each::column, Op::sum,
             std::span(own_sums_).first(slice));
    });
    check(root_ ? MPI_Gather(own_sums_.data(), slice, MPI_DOUBLE, padded_.data(), slice, MPI_DOUBLE,
                             *root_, comm_)
                : MPI_Allgather(own_sums_.data(), slice, MPI_DOUBLE, padded_.data(), slice,
                                MPI_DOUBLE, comm_));
    if (is_receiver()) {
      std::ranges::copy(std::span(padded_).first(count), &sums_[first]);
    }
  }

  MPI_Comm comm_;
  int ranks_;
  std::span<const double> values_;
  std::span<double> sums_;
  std::optional<int> root_;
  std::optional<ColumnTotals> totals_;
  std::vector<double> padded_;
  std::vector<double> slices_;
  std::vector<double> own_sums_;
  std::optional<Device> cpu_;
};

}  // namespace
}  // namespace detail

double exact_sum(MPI_Comm comm, std::span<const double> values) {
  using detail::Contribution;
  detail::require_communicator(comm);
  const MatrixView<const double> column = detail::as_matrix(values);
  detail::ExactTotal total(comm, "exact_sum", {}, [&](Contribution& own) {
    detail::require_on_host("the values", {values.data()});
    own.estimate(Device::cpu(1), column, std::nullopt);
  });
  return total.finish_sum(Op::sum,
                          [&](Contribution& own) { own.add_exactly(Device::cpu(1), column); });
}

void exact_allreduce(MPI_Comm comm, std::span<const double> values, std::span<double> sums) {
  detail::require_communicator(comm);
  detail::ElementSums(comm, values, sums, std::nullopt).run();
}

void exact_reduce(MPI_Comm comm, std::span<const double> values, std::span<double> sums, int root) {
  detail::require_communicator(comm);
  detail::ElementSums(comm, values, sums, root).run();
}

}  // namespace kinplace

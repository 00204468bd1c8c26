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

namespace kinplace::detail {
namespace {

/// Sums the ranks' arrays exactly, element by element. It uses only MPI collectives, which cannot
/// interfere with the caller's own messages on the same communicator.
template <class T>
class ElementSums {
 public:
  ElementSums(MPI_Comm comm, std::span<const T> values, std::span<T> sums, std::optional<int> root)
      : comm_(comm), ranks_(size_of(comm)), values_(values), sums_(sums), root_(root) {
    require_agreement(comm, "exact_reduce",
                      {{"the count of values", values.size()},
                       {number_type_subject, number_type<T>},
                       {"the root, which is -1 for none", root.value_or(-1)}},
                      [&] { check_and_prepare(); });
  }

  void run() {
    if constexpr (std::is_same_v<T, double>) {
      if (totals_) {
        totals_->reduce(comm_, root_, sums_);
        return;
      }
    }
    for (std::size_t first = 0; first < values_.size(); first += chunk) {
      add_slices(first, std::min(chunk, values_.size() - first));
    }
    std::ranges::copy(held_back_, sums_.begin());
  }

 private:
  /// Up to this many doubles, reducing an accumulator for each is faster than an all-to-all.
  static constexpr Index few = 8;
  static constexpr std::size_t chunk = 1 << 16;

  /// The elements are only moved, so their size is all that MPI needs to know.
  [[nodiscard]] static MPI_Datatype element() { return sizeof(T) == 4 ? MPI_INT32_T : MPI_INT64_T; }
  [[nodiscard]] bool is_receiver() const { return !root_ || *root_ == rank_in(comm_); }
  [[nodiscard]] int slice_of(std::size_t count) const {
    return static_cast<int>((count + ranks_ - 1) / ranks_);
  }

  void check_and_prepare() {
    require_root(root_, ranks_);
    require_on_host("the values and their sums", {values_.data(), sums_.data()});
    if (is_receiver() && sums_.size() != values_.size()) {
      throw ShapeError(
          fmt::format("there are {} values, but room for {} sums", values_.size(), sums_.size()));
    }
    if (is_receiver() && sums_.data() != values_.data()) {
      require_separate({as_matrix(values_)}, as_matrix(sums_));
    }
    if constexpr (std::is_same_v<T, double>) {
      if (std::ssize(values_) <= few) {
        totals_.emplace(Op::sum, std::ssize(values_)).add(values_);
        return;
      }
    }
    held_back_.resize(std::is_integral_v<T> && is_receiver() ? values_.size() : 0);
    const std::size_t slice = slice_of(std::min(chunk, values_.size()));
    padded_.resize(slice * ranks_);
    slices_.resize(slice * ranks_);
    own_sums_.resize(slice);
    cpu_ = Device::cpu(1);
  }

  /// Sends one slice of every rank's values to each rank, sums it there, and gathers the sums.
  void add_slices(std::size_t first, std::size_t count) {
    const int slice = slice_of(count);
    std::fill(std::ranges::copy(values_.subspan(first, count), padded_.begin()).out, padded_.end(),
              0);
    check(MPI_Alltoall(padded_.data(), slice, element(), slices_.data(), slice, element(), comm_));
    collectively(comm_, [&] {
      reduce(*cpu_, strided(slices_, ranks_, slice, slice, 1), Each::column, Op::sum,
             std::span(own_sums_).first(slice));
    });
    check(root_ ? MPI_Gather(own_sums_.data(), slice, element(), padded_.data(), slice, element(),
                             *root_, comm_)
                : MPI_Allgather(own_sums_.data(), slice, element(), padded_.data(), slice,
                                element(), comm_));
    if (is_receiver()) {
      std::ranges::copy(std::span(padded_).first(count),
                        held_back_.empty() ? &sums_[first] : &held_back_[first]);
    }
  }

  MPI_Comm comm_;
  int ranks_;
  std::span<const T> values_;
  std::span<T> sums_;
  std::optional<int> root_;
  std::optional<ColumnTotals> totals_;
  std::vector<T> padded_;
  std::vector<T> slices_;
  std::vector<T> own_sums_;
  /// Sums of integers wait here until it is known that none has overflowed.
  std::vector<T> held_back_;
  std::optional<Device> cpu_;
};

}  // namespace

template <class T>
void ExactSums<T>::by_element(MPI_Comm comm, std::span<const T> values, std::span<T> sums,
                              std::optional<int> root) {
  require_communicator(comm);
  ElementSums(comm, values, sums, root).run();
}

template <class T>
T ExactSums<T>::of_all(MPI_Comm comm, std::span<const T> values) {
  require_communicator(comm);
  std::optional<SumTerms<T>> terms;
  ExactTotal total(comm, "exact_sum", number_type<T>);
  total.summarise([&](Summary& own) {
    require_on_host("the values", {values.data()});
    terms.emplace(SumTerms<T>{Device::cpu(1), as_matrix(values)}).add_to(own);
  });
  total.reduce();
  return total.finish_sum<T>(Op::sum, [&] { return terms->exactly(); });
}

template struct ExactSums<float>;
template struct ExactSums<double>;
template struct ExactSums<std::int64_t>;

}  // namespace kinplace::detail

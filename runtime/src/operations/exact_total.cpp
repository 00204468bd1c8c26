#include "operations/exact_total.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "kernels/exact/pair_sum.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::detail {
namespace {

std::int64_t flip_of(Op op) {
  return op == Op::min ? 0 : -1;
}

/// Implements the MPI operation. It works on copies, because MPI's buffers may be unaligned.
void merge_contributions(void* in, void* into, int* count, MPI_Datatype* /*type*/) {
  for (int i = 0; i < *count; ++i) {
    std::array<Contribution, 2> both;
    std::byte* const target = static_cast<std::byte*>(into) + i * sizeof(Contribution);
    std::memcpy(static_cast<void*>(&both[0]), target, sizeof(Contribution));
    std::memcpy(static_cast<void*>(&both[1]),
                static_cast<std::byte*>(in) + i * sizeof(Contribution), sizeof(Contribution));
    both[0].merge(both[1]);
    std::memcpy(target, &both[0], sizeof(Contribution));
  }
}

/// Returns whether both ends of the sum's error interval round alike, which fixes the result.
bool is_certain(const Contribution& all, int ranks) {
  const double reach = 4 * all.error_bound * ranks;
  if (reach == 0 || !std::isfinite(reach)) {
    return reach == 0;
  }
  LongDot least = all.sum;
  LongDot most = all.sum;
  least.add(-reach);
  most.add(reach);
  return to_bits(least.rounded()) == to_bits(most.rounded());
}

}  // namespace

void Contribution::estimate(const Device& cpu, MatrixView<const double> x,
                            const std::optional<MatrixView<const double>>& y) {
  count += x.rows() * x.cols();
  const Estimate found = estimate_sum(cpu, x, y);
  const bool is_finite =
      std::isfinite(found.error_bound) && std::isfinite(found.high) && std::isfinite(found.low);
  error_bound = is_finite ? std::max(error_bound, found.error_bound)
                          : std::numeric_limits<double>::infinity();
  sum.add(found.high);
  sum.add(PairSum{found.high, found.low}.low_term());
}

void Contribution::add_exactly(const Device& device, MatrixView<const double> x) {
  count += x.rows() * x.cols();
  for (const double term : reduce_all(device, {.x = x}, Op::sum).terms(0)) {
    sum.add(term);
  }
}

void Contribution::add_products(MatrixView<const double> x, MatrixView<const double> y) {
  for (Index row = 0; row < x.rows(); ++row) {
    for (Index col = 0; col < x.cols(); ++col) {
      sum.add_product(x(row, col), y(row, col));
    }
  }
}

void Contribution::offer(Op op, double value, EntityId entity) {
  const std::array<std::int64_t, 2> offered{
      is_nan(value) ? std::numeric_limits<std::int64_t>::min() : order_key(value) ^ flip_of(op),
      entity};
  best = std::min(best.value_or(offered), offered);
}

Extremum Contribution::extremum(Op op) const {
  if (!best) {
    return {.value = identity(op)};
  }
  return {canonical(from_order_key(best->front() ^ flip_of(op))), best->back()};
}

void Contribution::merge(const Contribution& other) {
  agreement.merge(other.agreement);
  sum.add(other.sum);
  error_bound = std::max(error_bound, other.error_bound);
  count += other.count;
  if (other.best) {
    best = std::min(best.value_or(*other.best), *other.best);
  }
}

ContributionType::ContributionType() {
  check(MPI_Type_contiguous(sizeof(Contribution), MPI_BYTE, &type));
  check(MPI_Type_commit(&type));
  check(MPI_Op_create(merge_contributions, 1, &merge));
}

ContributionType::~ContributionType() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) {
    MPI_Op_free(&merge);
    MPI_Type_free(&type);
  }
}

ColumnTotals::ColumnTotals(Op op, Index width)
    : op_(op), width_(width), columns_(std::min<Index>(width, 256)) {}

void ColumnTotals::reduce(MPI_Comm comm, std::optional<int> root, std::span<double> totals) {
  const ContributionType mpi;
  const Waiting waiting;
  const bool is_receiver = !root || *root == rank_in(comm);
  for (Index first = 0; first < width_; first += std::ssize(columns_)) {
    const auto count = static_cast<int>(std::min(std::ssize(columns_), width_ - first));
    for (Index col = 0; col < count; ++col) {
      Contribution& own = columns_[col] = {};
      for (Index at = first + col; at < std::ssize(terms_); at += width_) {
        op_ == Op::sum ? own.sum.add(terms_[at]) : own.offer(op_, terms_[at], 0);
      }
      own.sum.carry();
    }
    void* const parts = is_receiver ? MPI_IN_PLACE : columns_.data();
    void* const whole = is_receiver ? columns_.data() : nullptr;
    check(root ? MPI_Reduce(parts, whole, count, mpi.type, mpi.merge, *root, comm)
               : MPI_Allreduce(parts, whole, count, mpi.type, mpi.merge, comm));
    for (Index col = 0; col < count && is_receiver; ++col) {
      totals[first + col] =
          op_ == Op::sum ? columns_[col].sum.rounded() : columns_[col].extremum(op_).value;
    }
  }
}

ExactTotal::ExactTotal(MPI_Comm comm, std::string_view call, std::vector<Argument> arguments,
                       const Contribute& contribute)
    : comm_(comm), arguments_(std::move(arguments)) {
  error_.attempt([&] { contribute(all_); });
  all_.agreement = Agreement(call, arguments_, error_);
  all_.sum.carry();
  check(MPI_Iallreduce(MPI_IN_PLACE, &all_, 1, mpi_.type, mpi_.merge, comm, requests_.add()));
}

const Contribution& ExactTotal::finish() {
  requests_.wait();
  all_.agreement.enforce(comm_, arguments_, error_);
  return all_;
}

double ExactTotal::finish_sum(Op op, const Contribute& exactly) {
  const double sum =
      is_certain(finish(), size_of(comm_))
          ? all_.sum.rounded()
          : ExactTotal(comm_, "the second round of a total", {}, exactly).finish().sum.rounded();
  return detail::finish(op, sum, all_.count);
}

}  // namespace kinplace::detail

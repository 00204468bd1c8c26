#include "linpack/pivot_reduction.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kinplace::app::linpack {
namespace {

/// The fields of a pivot candidate. The rank breaks ties, so the reduction order does not matter.
enum BallotField { ballot_weight, ballot_rank, ballot_row, ballot_values };

void keep_better_ballots(void* others, void* kept, int* count, MPI_Datatype* type) {
  int bytes = 0;
  MPI_Type_size(*type, &bytes);
  const Index size = bytes / Index{sizeof(double)};
  for (Index at = 0; at < *count * size; at += size) {
    const double* other = static_cast<const double*>(others) + at;
    double* own = static_cast<double*>(kept) + at;
    if (std::lexicographical_compare(own, own + ballot_row, other, other + ballot_row)) {
      std::copy_n(other, size, own);
    }
  }
}

}  // namespace

PivotReduction::PivotReduction(const Communicator& ranks, Index width)
    : ranks_(ranks), candidate_(ballot_values + width) {
  check(MPI_Type_contiguous(static_cast<int>(candidate_.size()), MPI_DOUBLE, &type_));
  check(MPI_Type_commit(&type_));
  check(MPI_Op_create(keep_better_ballots, 1, &op_));
}

PivotReduction::~PivotReduction() {
  MPI_Op_free(&op_);
  MPI_Type_free(&type_);
}

Index PivotReduction::choose_pivot(Index col, Index row, std::span<double> values) {
  const double weight = values.empty() ? -1 : std::abs(values[col]);
  candidate_[ballot_weight] = std::isnan(weight) ? std::numeric_limits<double>::infinity() : weight;
  candidate_[ballot_rank] = ranks_.rank();
  candidate_[ballot_row] = static_cast<double>(row);
  std::ranges::copy(values, &candidate_[ballot_values]);
  Requests requests;
  check(
      MPI_Iallreduce(MPI_IN_PLACE, candidate_.data(), 1, type_, op_, ranks_.get(), requests.add()));
  requests.wait();
  std::copy_n(&candidate_[ballot_values], values.size(), values.begin());
  return static_cast<Index>(candidate_[ballot_row]);
}

}  // namespace kinplace::app::linpack

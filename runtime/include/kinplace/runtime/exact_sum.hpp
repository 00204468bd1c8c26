// Exact sums across MPI ranks, rounded once, that need no Distribution. The result has the same
// bits on any number of ranks. All calls are collective, take host memory, and throw ShapeError.
// If a sum of integers does not fit in 64 bits, they write nothing and throw OverflowError.
//
//   double energy = exact_sum(comm, my_energies);
//   exact_allreduce(comm, forces, forces);  // in place, like MPI_Allreduce with MPI_SUM
#pragma once

#include <optional>
#include <span>

#include <mpi.h>

#include <kinplace/kernels/operand.hpp>

namespace kinplace {

namespace detail {

/// The implementations of the functions below, compiled once for each element type.
template <class T>
struct ExactSums {
  static T of_all(MPI_Comm comm, std::span<const T> values);
  static void by_element(MPI_Comm comm, std::span<const T> values, std::span<T> sums,
                         std::optional<int> root);
};

}  // namespace detail

/// A vector, array or span of floats, doubles or 64-bit integers.
template <class X>
concept NumberArray = Operand<X> && std::ranges::contiguous_range<X>;

/// Returns, on every rank, the sum of all ranks' values. Ranks may pass different counts.
template <NumberArray X = std::span<const double>>
[[nodiscard]] ElementOf<X> exact_sum(MPI_Comm comm, const X& values) {
  return detail::ExactSums<ElementOf<X>>::of_all(comm, values);
}

/// Sets sums[i] on every rank to the sum of all ranks' values[i], like MPI_Allreduce with MPI_SUM.
/// The two may be the same array.
template <NumberArray X = std::span<const double>>
void exact_allreduce(MPI_Comm comm, const X& values, std::span<ElementOf<X>> sums) {
  detail::ExactSums<ElementOf<X>>::by_element(comm, values, sums, std::nullopt);
}

/// Sets sums[i] on `root` to the sum of all ranks' values[i]. Other ranks' `sums` are ignored.
template <NumberArray X = std::span<const double>>
void exact_reduce(MPI_Comm comm, const X& values, std::span<ElementOf<X>> sums, int root = 0) {
  detail::ExactSums<ElementOf<X>>::by_element(comm, values, sums, root);
}

}  // namespace kinplace

#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include <kinplace/runtime/distribution.hpp>

#include "backend.hpp"
#include "mpi/agreement.hpp"
#include "mpi/requests.hpp"

namespace kinplace::detail {

/// What some ranks add to a total. Merging is exact, so all ranks end with the same one.
struct Contribution {
  /// Adds the elements of `x`, or their products with those of `y`, as closely as one fast pass on
  /// the CPU tells.
  void estimate(const Device& cpu, MatrixView<const double> x,
                const std::optional<MatrixView<const double>>& y);
  void add_exactly(const Device& device, MatrixView<const double> x);
  void add_products(MatrixView<const double> x, MatrixView<const double> y);

  /// `op` is min or max.
  void offer(Op op, double value, EntityId entity);
  [[nodiscard]] Extremum extremum(Op op) const;

  void merge(const Contribution& other);

  Agreement agreement;
  LongDot sum;
  double doubt = 0;  ///< The greatest of any rank's Estimate.
  Index count = 0;   ///< Of the terms that were estimated or added exactly.
  /// Of the best offer. Lower is better, in the first and then in the second.
  std::optional<std::array<std::int64_t, 2>> best;
};
static_assert(std::is_trivially_copyable_v<Contribution>, "it travels as bytes");

/// One number from all ranks, in a single reduction that also checks their arguments.
class GrandTotal {
 public:
  using Contribute = std::function<void(Contribution&)>;

  /// Collective, but waits for no rank.
  GrandTotal(MPI_Comm comm, std::string_view call, std::vector<Argument> arguments,
             const Contribute& contribute);
  GrandTotal(const GrandTotal&) = delete;
  GrandTotal& operator=(const GrandTotal&) = delete;
  ~GrandTotal();

  /// Collective. Throws what any rank's `contribute` threw.
  const Contribution& finish();

  /// Collective. The sum or mean. Where estimates leave that in doubt, which takes values that
  /// cancel almost entirely or nearly tie, it makes a second round with `exactly`.
  [[nodiscard]] double finish_sum(Op op, const Contribute& exactly);

 private:
  MPI_Comm comm_;
  std::vector<Argument> arguments_;
  DeferredError error_;
  Contribution all_;
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  MPI_Op merge_ = MPI_OP_NULL;
  Requests requests_;
};

}  // namespace kinplace::detail

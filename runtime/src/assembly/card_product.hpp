#pragma once

#include "assembly/banded_rows.hpp"
#include "distribution/card_rows.hpp"
#include "distribution/snapshot.hpp"
#include "kernels/resident_lists.hpp"

namespace kinplace::detail {

/// The sparse product of fields on a GPU, which keeps the structure of the matrix there.
class CardSparseProduct {
 public:
  /// `comm` and `routes` must outlive this object.
  CardSparseProduct(ResidentKernels& card, const Communicator& comm, const HaloRoutes& routes,
                    const BandedRows& layout);

  /// Readies the rows of `x` that other ranks and the border rows need. It does not communicate.
  void pack(const AnyConstField& x);
  /// Exchanges the packed rows while it computes the inner rows, and then computes the border.
  void multiply(const std::byte* coefficients, bool is_stencil, const ConstNumberField& x,
                const NumberField& y);

 private:
  ResidentKernels& card_;
  const Communicator& comm_;
  const HaloRoutes& routes_;
  Index inner_rows_ = 0;
  CardArray<std::int32_t> rows_;
  CardArray<std::int32_t> starts_;
  CardArray<std::int32_t> columns_;
  RowList sent_rows_;
  RowList border_inputs_;
  // These two are made for rows of `width_` columns.
  RowMessages messages_;
  RowBuffer border_;
  Index width_ = -1;
};

}  // namespace kinplace::detail

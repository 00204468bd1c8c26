#pragma once

#include "distribution/card_rows.hpp"

namespace kinplace::detail {

/// The operands of a reduction over subtrees.
struct SubtreeJob {
  ConstNumberField values;
  NumberField out;
  Op op = Op::sum;  ///< Either sum, min or max.
  /// The GPU that holds all the operands, or null if they are on the host.
  ResidentKernels* card = nullptr;
  /// On a GPU, a count for each result that turns it into a mean.
  const Index* divisors = nullptr;
};

/// Views `cols` columns of a field from `col`.
template <class Byte>
[[nodiscard]] BasicNumberField<Byte> columns_of(BasicNumberField<Byte> field, Index col,
                                                Index cols) {
  field.data += field.rows == 0 ? 0 : col * field.col_stride;
  field.cols = cols;
  return field;
}

template <class Byte>
[[nodiscard]] NumberRows number_rows(const BasicNumberField<Byte>& field) {
  return {byte_rows(field), number_of(field.type), field.rows, field.cols};
}

}  // namespace kinplace::detail

#include "assembly/combining.hpp"

#include <fmt/format.h>

namespace kinplace::detail {

void require_combining(Op op) {
  if (op != Op::sum && op != Op::min && op != Op::max) {
    throw ShapeError("the operation must be sum, min or max");
  }
}

void require_matching(const ConstNumberField& in, const NumberField& out) {
  if (in.type != out.type) {
    throw ShapeError("the result must hold the same type of number as the input");
  }
  if (in.cols != out.cols) {
    throw ShapeError(
        fmt::format("the input has {} columns, but the result has {}", in.cols, out.cols));
  }
  require_apart(in, read_only(out));
}

ResidentKernels* card_of_both(const Device& device, const AnyConstField& in, const AnyField& out) {
  ResidentKernels* const of_in = card_of(device, in);
  ResidentKernels* const of_out = card_of(device, read_only(out));
  return in.rows == 0 ? of_out : (out.rows == 0 || of_out != nullptr ? of_in : nullptr);
}

}  // namespace kinplace::detail

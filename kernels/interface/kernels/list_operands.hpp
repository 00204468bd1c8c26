// The operands of the kernels in resident_lists.hpp. CUDA kernels use them too, so this is C++17.
#pragma once

#include <cstdint>

#include "kernels/byte_rows.hpp"

namespace kinplace::detail {

/// Partial results from other ranks, as rows of doubles whose exact combination is their value.
struct ArrivedRows {
  /// The first `short_rows` rows of each partial result, one result after another.
  const double* short_forms = nullptr;
  std::int64_t short_rows = 0;
  /// All other rows. Each is followed by the number of its partial result, and those ascend.
  const double* further = nullptr;
  std::int64_t further_count = 0;
};

/// What links multiply their rows by, as in LinkSums. Only rows of doubles may have factors.
struct LinkFactors {
  ByteRows matrices{};           ///< The first matrix, if there are any.
  std::int64_t matrix_step = 0;  ///< The bytes from one matrix to the next.
  const std::int32_t* matrix_of = nullptr;
  const double* scalars = nullptr;
};

struct ListOperands {
  Number type = Number::float64;
  std::int64_t width = 0;
  ByteRows terms{};
  ByteRows results{};
  /// Whether the value in a result's place takes part. It never does in a partial result.
  bool keeps = false;
  ArrivedRows arrived{};
  LinkFactors factors{};
};

/// Sparse rows, each of which makes a row of `y` as multiply_bands() does.
struct SparseOperands {
  Number type = Number::float64;  ///< Floats or doubles.
  std::int64_t count = 0;
  std::int64_t width = 0;
  const std::int32_t* rows = nullptr;    ///< The row of `y` that each sparse row makes.
  const std::int32_t* starts = nullptr;  ///< The first entry of each sparse row, then the end.
  const std::int32_t* columns = nullptr;
  const void* coefficients = nullptr;
  bool is_stencil = false;
  ByteRows x{};
  ByteRows y{};
};

/// Sets each element of `out` to x / y if `divides` is set, and otherwise to a * x + b * y.
struct ElementOperands {
  std::int64_t count = 0;
  const double* x = nullptr;
  const double* y = nullptr;
  double* out = nullptr;
  double a = 0;
  double b = 0;
  bool divides = false;
};

/// Does so on the CPU, where `y` must be `out` unless the job divides.
void update_on_host(const ElementOperands& job);

}  // namespace kinplace::detail

// The arguments of the kernels behind kernels/resident_lists.hpp.
#pragma once

#include <cstdint>

#include "cuda/views.hpp"
#include "kernels/list_operands.hpp"

namespace kinplace::detail::cuda {

/// The independent lists [first, end). Each of their columns is shared by `lanes` threads.
struct ListStep {
  Index first = 0;
  Index end = 0;
  Index lanes = 1;
};

/// Partial results on their way to the host, in the layout of ArrivedRows but in any order.
struct LeavingRows {
  double* short_forms = nullptr;
  double* further = nullptr;
  // How many further rows each partial result has, and where they start.
  int* depths = nullptr;
  int* starts = nullptr;
};

/// Combines lists of terms exactly. With several steps the grid must be one block.
struct CombineLists {
  static constexpr int resident = 2;
  enum class Rule { sum, min, max };
  /// What becomes of each result. `check` sets `count` if a sum of integers does not fit, and
  /// `short_forms` adds to it the further rows that the partial results need.
  enum class Pass { round, check, short_forms, further_rows };

  Rule rule = Rule::sum;
  Pass pass = Pass::round;
  const ListStep* steps = nullptr;
  Index step_count = 0;
  const std::int32_t* targets = nullptr;
  const Index* offsets = nullptr;
  const std::int32_t* sources = nullptr;
  const std::int32_t* links = nullptr;
  ListOperands operands{};
  LeavingRows leaving{};
  int* count = nullptr;
};

/// Gives the further rows of each partial result their place. `placed` must start at 0.
struct PlaceFurtherRows {
  static constexpr int resident = 4;
  LeavingRows leaving{};
  Index partial_count = 0;
  int* placed = nullptr;
};

struct MultiplySparse {
  static constexpr int resident = 4;
  SparseOperands operands{};
};

struct UpdateElements {
  static constexpr int resident = 4;
  ElementOperands operands{};
};

}  // namespace kinplace::detail::cuda

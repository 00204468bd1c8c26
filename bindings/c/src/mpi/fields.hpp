// Checks the fields and choices that a C program passes, and gives their C++ forms.
#pragma once

#include <kinplace/kinplace_mpi.h>
#include <kinplace/runtime/distribution.hpp>

namespace kinplace::c_api {

[[nodiscard]] AnyConstField any_input(const kinplace_field& field, const char* name);
[[nodiscard]] AnyField any_output(const kinplace_field& field);
[[nodiscard]] MatrixView<const double> double_input(const kinplace_field& field, const char* name);
[[nodiscard]] MatrixView<double> double_output(const kinplace_field& field);

/// The values of a ragged field: a row is one value.
struct Values {
  Values() = default;
  Values(const kinplace_field& field, const char* name);

  /// Gives these values as the room for a result, or throws ShapeError if that has another size.
  [[nodiscard]] Migration::Room as_room();

  std::span<std::byte> bytes;
  Index count = 0;
  Index element_size = 1;
};

[[nodiscard]] std::vector<Index> offsets_of(std::int64_t entity_count, const std::int64_t* counts);

[[nodiscard]] Op operation(int op);
/// Absent for KINPLACE_ALL_RANKS.
[[nodiscard]] std::optional<int> chosen_root(int root);

}  // namespace kinplace::c_api

// Validates the fields and enum values that a C program passes, and converts them to C++.
#pragma once

#include <kinplace/kinplace_mpi.h>
#include <kinplace/runtime/distribution.hpp>

namespace kinplace::c_api {

[[nodiscard]] AnyConstField any_input(const kinplace_field& field, const char* name);
[[nodiscard]] AnyField any_output(const kinplace_field& field);
[[nodiscard]] ConstNumberField number_input(const kinplace_field& field, const char* name);
[[nodiscard]] NumberField number_output(const kinplace_field& field);
[[nodiscard]] MatrixView<const double> double_input(const kinplace_field& field, const char* name);
[[nodiscard]] MatrixView<double> double_output(const kinplace_field& field);

/// Stores `value` in an optional output parameter for a number of its type, unless that is null.
template <class T>
void give_number(void* wanted, T value) {
  if (wanted != nullptr) {
    *static_cast<T*>(wanted) = value;
  }
}

/// The values of a ragged field, with one value in each row.
struct Values {
  Values() = default;
  Values(const kinplace_field& field, const char* name);

  /// Returns a callback that offers this array for a result, and throws ShapeError if sizes differ.
  [[nodiscard]] Migration::Room as_room();

  std::span<std::byte> bytes;
  Index count = 0;
  Index element_size = 1;
};

[[nodiscard]] std::vector<Index> offsets_of(std::int64_t entity_count, const std::int64_t* counts);

/// A ragged field, and the array that its values are to be copied to.
struct RaggedCopy {
  RaggedCopy(std::int64_t entity_count, const std::int64_t* counts, const kinplace_field& values,
             const kinplace_field& out);

  /// Collective.
  void through(const Migration& migration);

  Values from;
  Values to;
  std::vector<Index> offsets;
};

[[nodiscard]] Op operation(int op);
/// Returns the root rank, or nothing for KINPLACE_ALL_RANKS.
[[nodiscard]] std::optional<int> chosen_root(int root);

}  // namespace kinplace::c_api

#pragma once

#include <array>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/errors.hpp"

namespace kinplace::detail {

/// An argument of a collective call that must be equal on all ranks.
struct Argument {
  template <class T>
  Argument(const char* what, T passed) : subject(what) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<int>(passed);
    } else {
      value = static_cast<double>(passed);
    }
  }

  const char* subject;  ///< Its name in error messages, such as "the operation".
  double value = 0;
};

/// The range of each argument of a collective call over the ranks merged so far. Its size is the
/// same for all calls, so it also detects ranks that have entered different calls.
class Agreement {
 public:
  Agreement() = default;
  /// Records this rank's arguments. `error` holds what the rank found wrong with them, if anything.
  Agreement(std::string_view call, std::span<const Argument> arguments, const DeferredError& error);

  void merge(const Agreement& other);
  /// Collective. Merges the records of all ranks.
  void merge_all(MPI_Comm comm);

  /// Collective. After all are merged, throws any rank's error, or a ShapeError if ranks disagree.
  void enforce(MPI_Comm comm, std::span<const Argument> arguments,
               const DeferredError& error) const;

 private:
  static constexpr std::size_t slots = 8;  ///< A failure flag, the call, and six arguments.

  void set(std::size_t slot, double value);
  [[nodiscard]] bool differs(std::size_t slot) const;

  /// The maximum of each slot, then the negated minimum of each, so that MPI_MAX merges both.
  std::array<double, 2 * slots> bounds_{};
};

/// Collective. Throws on all ranks if `check_own` throws on any, or if their arguments differ.
void require_agreement(MPI_Comm comm, std::string_view call, const std::vector<Argument>& arguments,
                       const std::function<void()>& check_own);

}  // namespace kinplace::detail

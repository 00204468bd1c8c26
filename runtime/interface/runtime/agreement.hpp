#pragma once

#include <array>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/errors.hpp"

namespace kinplace::detail {

/// Something that all ranks must pass alike.
struct Argument {
  template <class T>
  Argument(const char* what, T passed) : subject(what) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<int>(passed);
    } else {
      value = static_cast<double>(passed);
    }
  }

  const char* subject;  ///< As in "the operation".
  double value = 0;
};

/// What some ranks have passed to a collective call. It has one size for all calls, so that it
/// also finds ranks that are in different ones.
class Agreement {
 public:
  Agreement() = default;
  /// One rank's. `error` holds what it found wrong with its own arguments.
  Agreement(std::string_view call, std::span<const Argument> arguments, const DeferredError& error);

  void merge(const Agreement& other);
  /// Collective. Merges those of all ranks.
  void merge_all(MPI_Comm comm);

  /// Collective, once all are merged. Throws a rank's error, or a ShapeError for a disagreement.
  void enforce(MPI_Comm comm, std::span<const Argument> arguments,
               const DeferredError& error) const;

 private:
  static constexpr std::size_t slots = 8;  ///< Failure, the call, and the arguments.

  void set(std::size_t slot, double value);
  [[nodiscard]] bool differs(std::size_t slot) const;

  /// The greatest of each, then the least, negated.
  std::array<double, 2 * slots> bounds_{};
};

/// Collective. One reduction finds both a rank whose `check_own` throws and ranks that disagree.
void require_agreement(MPI_Comm comm, std::string_view call, const std::vector<Argument>& arguments,
                       const std::function<void()>& check_own);

}  // namespace kinplace::detail

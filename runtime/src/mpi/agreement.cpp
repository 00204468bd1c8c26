#include "runtime/agreement.hpp"

#include <algorithm>
#include <cstdint>

#include <fmt/format.h>

#include <kinplace/kernels/errors.hpp>

#include "runtime/requests.hpp"

namespace kinplace::detail {
namespace {

constexpr std::size_t failure_slot = 0;
constexpr std::size_t call_slot = 1;
constexpr std::size_t first_argument_slot = 2;

}  // namespace

Agreement::Agreement(std::string_view call, std::span<const Argument> arguments,
                     const DeferredError& error) {
  set(failure_slot, error.failed() ? 1 : 0);
  set(call_slot, static_cast<std::uint32_t>(std::hash<std::string_view>{}(call)));
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    set(first_argument_slot + i, arguments[i].value);
  }
}

void Agreement::set(std::size_t slot, double value) {
  bounds_.at(slots + slot) = -value;
  bounds_[slot] = value;
}

bool Agreement::differs(std::size_t slot) const {
  return bounds_[slot] != -bounds_[slots + slot];
}

void Agreement::merge(const Agreement& other) {
  for (std::size_t i = 0; i < bounds_.size(); ++i) {
    bounds_[i] = std::max(bounds_[i], other.bounds_[i]);
  }
}

void Agreement::merge_all(MPI_Comm comm) {
  Requests requests;
  check(MPI_Iallreduce(MPI_IN_PLACE, bounds_.data(), bounds_.size(), MPI_DOUBLE, MPI_MAX, comm,
                       requests.add()));
  requests.wait_patiently();
}

void Agreement::enforce(MPI_Comm comm, std::span<const Argument> arguments,
                        const DeferredError& error) const {
  if (differs(call_slot)) {
    throw ShapeError("ranks disagree on which call to make; all make the same calls, in one order");
  }
  if (bounds_[failure_slot] != 0) {
    error.raise_everywhere(comm);
  }
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (const std::size_t slot = first_argument_slot + i; differs(slot)) {
      throw ShapeError(fmt::format("ranks disagree on {}: some pass {} and some {}",
                                   arguments[i].subject, -bounds_[slots + slot], bounds_[slot]));
    }
  }
}

void require_agreement(MPI_Comm comm, std::string_view call, const std::vector<Argument>& arguments,
                       const std::function<void()>& check_own) {
  DeferredError error;
  error.attempt(check_own);
  Agreement agreement(call, arguments, error);
  agreement.merge_all(comm);
  agreement.enforce(comm, arguments, error);
}

}  // namespace kinplace::detail

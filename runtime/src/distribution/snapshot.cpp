#include "distribution/snapshot.hpp"

#include <fmt/format.h>

#include <kinplace/kernels/errors.hpp>

namespace kinplace::detail {

void Snapshot::require_current() const {
  if (version_ != context_->version) {
    throw ShapeError(fmt::format(
        "the distribution has changed since this {} was made; make a new one", pattern_));
  }
}

}  // namespace kinplace::detail

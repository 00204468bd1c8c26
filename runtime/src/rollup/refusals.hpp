// The checks by which a roll-up refuses its arguments, its size or its result.
#pragma once

#include <span>

#include <kinplace/runtime/roll_up.hpp>

#include "distribution/distribution_data.hpp"

namespace kinplace::detail {

/// Throws ShapeError unless `values` fit this rank's entities.
void require_fitting_values(const DistributionData& data, const Values& values);

/// Throws InputError for options that conflict, and ShapeError for arrays that do not fit.
void require_fitting_options(const DistributionData& data, Index width,
                             const RollUpOptions& options);

/// Collective. Throws InputError unless every rank can have that many numbers in memory.
void require_room_for(const Communicator& comm, double numbers);

/// Throws InputError if a sum of whole numbers reached 2^53, and so may be rounded.
void require_exact_sums(std::span<const Index> whole_columns, std::span<const double> sums);

}  // namespace kinplace::detail

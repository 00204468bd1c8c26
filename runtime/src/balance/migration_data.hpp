#pragma once

#include <memory>
#include <vector>

#include "distribution/distribution_data.hpp"
#include "distribution/staging.hpp"

namespace kinplace::detail {

/// The new rows are those that are kept, then those that arrive, then those that were added.
struct MigrationData {
  std::shared_ptr<Context> context;
  RowCounts before{};
  RowCounts after{};
  std::vector<std::int32_t> kept{};
  Router router{};  ///< Routes the old rows that leave this rank.
  Index moved = 0;
};

}  // namespace kinplace::detail

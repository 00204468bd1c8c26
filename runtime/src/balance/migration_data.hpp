#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "distribution/distribution_data.hpp"
#include "distribution/staging.hpp"

namespace kinplace::detail {

/// The new rows are those that are kept, then those that arrive, then those that were added.
struct MigrationData {
  std::shared_ptr<Context> context;
  /// The public call that carries the fields, for messages.
  const char* call = "migrate";
  RowCounts before{};
  RowCounts after{};
  /// The old rows that stay on this rank. If it is not set, all stay, in their order.
  std::optional<RowList> kept{};
  RowList sent{};  ///< The old rows that are sent, in the order of `outgoing`.
  Routes outgoing{};
  Routes incoming{};
  Index moved = 0;
  BalanceReport balance{};

  [[nodiscard]] Index kept_count() const { return kept ? kept->size() : before.entities; }
};

/// Returns a migration that leaves every entity where it is.
[[nodiscard]] std::shared_ptr<MigrationData> keep_entities(const DistributionData& data);

/// Collective. Moves each entity, with its links, to its element of `ranks`, and replaces `data` by
/// the new state. If no entity leaves its rank, `data` stays as it is.
[[nodiscard]] std::shared_ptr<MigrationData> move_entities(std::shared_ptr<DistributionData>& data,
                                                           std::span<const int> ranks);

}  // namespace kinplace::detail

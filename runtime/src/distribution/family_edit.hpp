#pragma once

#include "distribution/new_rows.hpp"

namespace kinplace::detail {

/// Collective. Returns a share that holds only the families of `old` after the changes. Throws
/// InputError for a link from a foreign entity, or to a parent that no rank owns.
[[nodiscard]] Share edit_families(const Communicator& comm, const Share& old, const NewRows& rows,
                                  const Changes& changes, const IdDirectory& directory);

}  // namespace kinplace::detail

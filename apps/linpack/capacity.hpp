// Whether a run fits the ranks' memory.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/library.hpp"
#include "linpack/layout.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app::linpack {

/// Memory that some ranks draw on together.
struct Pool {
  enum class Kind { card, host, control_group, address_space };

  Kind kind = Kind::host;
  std::int64_t free_bytes = 0;
  /// Ascending.
  std::vector<int> ranks{};
  /// Whether their matrix lies on a card.
  bool uses_cards = false;
};

/// Collective. Only rank 0 gets them.
[[nodiscard]] std::vector<Pool> gather_pools(const Communicator& comm, const Device& device);

/// Throws InputError, with an N that would fit. The message starts with `place`.
void require_memory(const Problem& problem, std::span<const Pool> pools, std::string_view place);

}  // namespace kinplace::app::linpack

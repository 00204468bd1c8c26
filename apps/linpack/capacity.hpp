// Checks whether a LINPACK run fits in the ranks' memory.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "common/library.hpp"
#include "linpack/layout.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app::linpack {

/// Memory that a group of ranks shares, such as a host's or a GPU's.
struct Pool {
  enum class Kind { card, host, control_group, address_space };

  Kind kind = Kind::host;
  std::int64_t free_bytes = 0;
  /// The ranks that share this memory, ascending.
  std::vector<int> ranks{};
  /// Whether these ranks keep their matrix on a GPU.
  bool uses_cards = false;
};

/// Collective. Returns the memory pools of all ranks on rank 0.
[[nodiscard]] std::vector<Pool> gather_pools(const Communicator& comm, const Device& device);

/// Throws InputError, starting with `place`, if the problem does not fit. It names an N that does.
void require_memory(const Problem& problem, std::span<const Pool> pools, std::string_view place);

}  // namespace kinplace::app::linpack

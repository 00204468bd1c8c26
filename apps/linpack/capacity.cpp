#include "linpack/capacity.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <tuple>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "kernels/backend.hpp"
#include "runtime/memory_limits.hpp"

namespace kinplace::app::linpack {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr double gibibyte = 1 << 30;

/// One rank's report of a memory pool that it uses.
struct MemoryNeed {
  Pool::Kind kind = Pool::Kind::host;
  /// The host's lowest rank and the pool's id on that host, which together identify the pool.
  int host = 0;
  std::int64_t key = 0;
  std::int64_t free_bytes = 0;
  int rank = 0;
  bool uses_card = false;
};

/// Returns the bytes under `name` in a /proc file with lines such as "MemAvailable: 1024 kB".
std::optional<std::int64_t> listed_bytes(const char* path, std::string_view name) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (std::int64_t kibibytes = 0; word == name && file >> kibibytes) {
      return kibibytes * 1024;
    }
  }
  return std::nullopt;
}

std::vector<MemoryNeed> own_claims(const Device& device, int host, int rank) {
  const bool uses_card = device.kind() != DeviceKind::cpu;
  std::vector<MemoryNeed> claims;
  const auto add = [&](Pool::Kind kind, std::int64_t key, std::int64_t bytes) {
    claims.push_back({kind, host, key, std::max<std::int64_t>(bytes, 0), rank, uses_card});
  };
  if (uses_card) {
    Backend& card = device.backend();
    add(Pool::Kind::card, static_cast<std::int64_t>(card.identity()), card.free_bytes());
  }
  for (const auto& [key, bytes] : memory_limits()) {
    if (key == 0) {
      add(Pool::Kind::host, key, listed_bytes("/proc/meminfo", "MemAvailable:").value_or(bytes));
    } else if (key > 0) {
      add(Pool::Kind::control_group, key, bytes);
    } else {
      add(Pool::Kind::address_space, key,
          bytes - listed_bytes("/proc/self/status", "VmSize:").value_or(0));
    }
  }
  return claims;
}

double bytes_needed(const Layout& layout, const Pool& pool) {
  const auto bytes = [](Index elements) { return static_cast<double>(elements) * sizeof(double); };
  const double buffers =
      bytes(layout.corner_size() + 2 * layout.panel_size() + 2 * layout.parcel_size());
  const double on_device = bytes(layout.matrix_size()) + bytes(layout.upper_size()) + buffers;
  // Add a fixed margin for BLAS and MPI. OpenBLAS reserves far more address space than it touches.
  if (pool.kind == Pool::Kind::card) {
    return on_device + 128 * mebibyte;
  }
  const double allowance = (pool.kind == Pool::Kind::address_space ? 256 : 64) * mebibyte;
  return (pool.uses_cards ? buffers : on_device) + allowance;
}

double bytes_needed(const Problem& problem, const Pool& pool) {
  double total = 0;
  for (const int rank : pool.ranks) {
    if (rank < problem.sizes.p * problem.sizes.q) {
      total += bytes_needed(Layout(problem, rank), pool);
    }
  }
  return total;
}

double fullness(const Problem& problem, const Pool& pool) {
  return bytes_needed(problem, pool) / std::max(static_cast<double>(pool.free_bytes), 1.0);
}

const Pool& fullest_pool(const Problem& problem, std::span<const Pool> pools) {
  return *std::ranges::max_element(pools, {},
                                   [&](const Pool& pool) { return fullness(problem, pool); });
}

/// Returns the largest N that fits, with a margin in case the free memory changes a little.
Index fitting_n(Problem problem, std::span<const Pool> pools) {
  Index fits = 0;
  for (Index too_large = problem.sizes.n; too_large - fits > 1;) {
    problem.sizes.n = (fits + too_large) / 2;
    const bool has_room = fullness(problem, fullest_pool(problem, pools)) <= 0.95;
    (has_room ? fits : too_large) = problem.sizes.n;
  }
  return fits < 1000 ? fits : fits / 100 * 100;
}

}  // namespace

std::vector<Pool> gather_pools(const Communicator& comm, const Device& device) {
  const int host = Communicator::on_host(comm.get()).broadcast(comm.rank());
  comm.together([&] { (void)device.backend().lu(); });  // starts cuBLAS, which takes memory
  DeferredError error;
  std::vector<std::byte> bytes;
  error.attempt([&] {
    const std::vector<MemoryNeed> own = own_claims(device, host, comm.rank());
    std::ranges::copy(std::as_bytes(std::span(own)), std::back_inserter(bytes));
  });
  bytes = comm.gather(bytes, error);
  error.raise_everywhere(comm.get());

  std::vector<Pool> pools;
  std::map<std::tuple<Pool::Kind, int, std::int64_t>, std::size_t> places;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(MemoryNeed)) {
    MemoryNeed claim;
    std::memcpy(&claim, &bytes[at], sizeof claim);
    const auto [place, is_new] =
        places.try_emplace({claim.kind, claim.host, claim.key}, pools.size());
    if (is_new) {
      pools.push_back({claim.kind, claim.free_bytes, {}, claim.uses_card});
    }
    pools[place->second].ranks.push_back(claim.rank);
  }
  return pools;
}

void require_memory(const Problem& problem, std::span<const Pool> pools, std::string_view place) {
  const Pool& pool = fullest_pool(problem, pools);
  if (fullness(problem, pool) <= 1) {
    return;
  }
  constexpr std::array places{"on the GPU", "on the host", "in the control group",
                              "under the ulimit -v"};
  const char* where = places.at(static_cast<std::size_t>(pool.kind));
  const Index n = fitting_n(problem, pools);
  throw InputError(fmt::format(
      "{}N = {} on the {}x{} grid needs {:.2f} GiB {} of rank {}, where {:.2f} GiB are free; {}",
      place, problem.sizes.n, problem.sizes.p, problem.sizes.q,
      bytes_needed(problem, pool) / gibibyte, where, pool.ranks.front(),
      static_cast<double>(pool.free_bytes) / gibibyte,
      n > 0 ? fmt::format("N = {} would fit", n) : "no N would fit, so run fewer ranks there"));
}

}  // namespace kinplace::app::linpack

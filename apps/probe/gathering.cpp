#include <algorithm>
#include <span>
#include <type_traits>

#include "probe/steps.hpp"

namespace kinplace::app {
namespace {

/// Calls `visit` with each member that is sent, so that packing and unpacking cannot disagree.
template <class Rank, class Visit>
void visit_members(Rank& rank, const Visit& visit) {
  const auto each = [&](auto&... members) { (visit(members), ...); };
  each(rank.host, rank.first_on_host, rank.cpus, rank.cores, rank.threads, rank.memory,
       rank.blas_name, rank.cpu, rank.gpu_model, rank.gpu_key, rank.gpu_memory, rank.gpu,
       rank.within_host, rank.between_hosts);
}

std::vector<std::byte> packed_rank(const ProbedRank& rank) {
  std::vector<std::byte> bytes;
  const auto put = [&bytes](auto values) {
    std::ranges::copy(std::as_bytes(values), std::back_inserter(bytes));
  };
  visit_members(rank, [&]<class T>(const T& member) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      put(std::span(&member, 1));
    } else {
      const std::size_t size = member.size();
      put(std::span(&size, 1));
      put(std::span(member));
    }
  });
  return bytes;
}

/// Decodes one rank from the start of `bytes`, and advances `bytes` past it.
ProbedRank unpacked_rank(std::span<const std::byte>& bytes) {
  const auto take = [&bytes](auto values) {
    std::ranges::copy(bytes.first(values.size_bytes()), std::as_writable_bytes(values).begin());
    bytes = bytes.subspan(values.size_bytes());
  };
  ProbedRank rank;
  visit_members(rank, [&]<class T>(T& member) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      take(std::span(&member, 1));
    } else {
      std::size_t size = 0;
      take(std::span(&size, 1));
      member.resize(size);
      take(std::span(member));
    }
  });
  return rank;
}

}  // namespace

std::vector<ProbedRank> gather_ranks(const Communicator& comm, const ProbedRank& own) {
  DeferredError error;
  const std::vector<std::byte> bytes = comm.gather(packed_rank(own), error);
  std::vector<ProbedRank> ranks;
  error.attempt([&] {
    for (std::span<const std::byte> rest = bytes; !rest.empty();) {
      ranks.push_back(unpacked_rank(rest));
    }
  });
  error.raise_everywhere(comm.get());
  return ranks;
}

}  // namespace kinplace::app

// Collective helpers that the checkpoint reader and writer share.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/communicator.hpp"

namespace kinplace::detail::checkpoint {

/// Returns the sum of `value` over all ranks, modulo 2^64.
[[nodiscard]] inline std::uint64_t sum_of_all(const Communicator& comm, std::uint64_t value) {
  Requests requests;
  check(MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, comm.get(), requests.add()));
  requests.wait();
  return value;
}

/// Returns the sum of `value` over the ranks below this one, modulo 2^64.
[[nodiscard]] inline std::uint64_t sum_before(const Communicator& comm, std::uint64_t value) {
  std::uint64_t with_own = 0;
  Requests requests;
  check(MPI_Iscan(&value, &with_own, 1, MPI_UINT64_T, MPI_SUM, comm.get(), requests.add()));
  requests.wait();
  return with_own - value;
}

/// Returns rank 0's bytes on every rank.
[[nodiscard]] inline std::string from_root(const Communicator& comm, std::string bytes) {
  const std::size_t size = comm.broadcast(bytes.size());
  comm.together([&] { bytes.resize(size); });
  comm.broadcast_bytes(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

/// Returns a 32-bit hash, with which ranks can check that they passed the same text.
[[nodiscard]] inline std::uint32_t code_of(std::string_view text) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>{}(text));
}

}  // namespace kinplace::detail::checkpoint

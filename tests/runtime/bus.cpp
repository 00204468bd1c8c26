#include "bus.hpp"

#include "watched_mpi.hpp"

namespace kinplace::test {

const Device& shared_gpu() {
  static const Device gpu = Device::cuda();
  return gpu;
}

std::optional<Index> bytes_beyond_messages(const std::function<void()>& call) {
  (void)take_emulated_counts();
  (void)take_bytes_sent();
  call();
  const std::optional<emulator::Counts> counts = take_emulated_counts();
  Index excess = counts.value_or(emulator::Counts{}).bytes_over_bus() - 2 * take_bytes_sent();
  MPI_Allreduce(MPI_IN_PLACE, &excess, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return counts ? std::optional(excess / world_size()) : std::nullopt;
}

void expect_resident(const char* name, const std::function<void()>& call, Index allowance) {
  call();
  EXPECT_LE(bytes_beyond_messages(call).value_or(0), 4096 + allowance) << name;
}

}  // namespace kinplace::test

// Helpers for MPI programs: one shares a rank's error with all ranks, so that none hangs, and one
// divides a host's cores or GPUs among its ranks.
//
//   collectively(comm, [&] { input = read_my_part(path); });  // throws on all ranks or none
//   cells.set_device(rank_device(comm, DeviceKind::cuda));
#pragma once

#include <functional>

#include <mpi.h>

#include <kinplace/kernels/device.hpp>

namespace kinplace {

/// Return this process's rank in `comm`, and the number of its ranks. Both throw InputError if MPI
/// is not running.
[[nodiscard]] int this_rank(MPI_Comm comm);
[[nodiscard]] int rank_count(MPI_Comm comm);

/// Collective. Runs `work`, which must not communicate. If it throws on any rank, every rank throws
/// the error of the lowest such rank. std::bad_alloc and Kinplace's errors
/// keep their type; others become std::runtime_error. A rank sleeps if it has to wait long.
void collectively(MPI_Comm comm, const std::function<void()>& work);

/// Collective. Returns this rank's device. For the CPU, 0 threads means a fair share of the cores
/// that it shares with other ranks. For CUDA it is the GPU whose number is the rank's index on its
/// host, modulo the visible GPUs. Throws DeviceError if any rank lacks its device.
[[nodiscard]] Device rank_device(MPI_Comm comm, DeviceKind kind, int threads = 0);

}  // namespace kinplace

#pragma once

#include <functional>

#include <mpi.h>

#include <kinplace/kernels/device.hpp>

namespace kinplace {

/// Collective. Runs `work`, which does not communicate, on this rank. If it throws on any rank,
/// every rank throws the error of the lowest such rank. Kinplace's error types and std::bad_alloc
/// keep their type; others become std::runtime_error. Ranks that wait for long sleep.
void collectively(MPI_Comm comm, const std::function<void()>& work);

/// Collective. The device that is this rank's own. For the CPU, 0 threads means this rank's part of
/// the cores that it shares with other ranks. For CUDA it is the GPU numbered by this rank's place
/// on its host, modulo the visible ones. Throws DeviceError if any rank lacks its device.
[[nodiscard]] Device rank_device(MPI_Comm comm, DeviceKind kind, int threads = 0);

}  // namespace kinplace

#pragma once

#include "probe/results.hpp"

namespace kinplace::app {

/// Collective. As probe_ranks. `open_gpu` is given the rank's place on its host, and throws
/// DeviceError if there is none.
Probe probe_with(MPI_Comm users_comm, const ProbeOptions& options,
                 const std::function<Device(int ordinal)>& open_gpu);

}  // namespace kinplace::app

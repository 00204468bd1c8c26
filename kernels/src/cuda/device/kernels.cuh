// The kernel for each kind of Launch. Include a definition of multiply_fragments first.
#pragma once

#include "cuda/device/combine.cuh"
#include "cuda/device/elimination.cuh"
#include "cuda/device/finish.cuh"
#include "cuda/device/long_sums.cuh"
#include "cuda/device/strips.cuh"
#include "cuda/device/sum_array.cuh"
#include "cuda/device/tiles.cuh"

namespace kinplace::detail::cuda {

template <class Job>
__global__ void __launch_bounds__(block_size, Job::resident) kernel(Job job) {
  perform(job);
}

}  // namespace kinplace::detail::cuda

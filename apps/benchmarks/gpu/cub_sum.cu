#include <cub/device/device_reduce.cuh>

#include "cub_sum.hpp"

namespace kinplace::benchmark {

cudaError_t cub_sum(void* scratch, std::size_t& bytes, const double* values, double* sum,
                    int count) {
  return cub::DeviceReduce::Sum(scratch, bytes, values, sum, count);
}

}  // namespace kinplace::benchmark

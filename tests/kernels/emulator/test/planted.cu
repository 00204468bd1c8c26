#include "kernels/emulator/test/planted.hpp"

namespace kinplace::test {
namespace {

__device__ void wait_at(Barrier barrier) {
  if (barrier == Barrier::warp) {
    __syncwarp();
  } else if (barrier == Barrier::block) {
    __syncthreads();
  }
}

__global__ void passing(int* received, int bit, Barrier barrier) {
  __shared__ volatile int passed[planted_threads];
  passed[threadIdx.x] = -1;
  __syncthreads();
  passed[threadIdx.x] = static_cast<int>(threadIdx.x);
  wait_at(barrier);
  received[threadIdx.x] = passed[threadIdx.x ^ bit];
}

__global__ void waiting(unsigned count, Barrier barrier) {
  if (threadIdx.x < count) {
    wait_at(barrier);
  }
}

__global__ void copying(int* to, const int* from, unsigned count) {
  if (threadIdx.x < count) {
    to[threadIdx.x] = from[threadIdx.x];
  }
}

}  // namespace

void pass_on(int* received, int bit, Barrier barrier) {
  passing<<<1, planted_threads>>>(received, bit, barrier);
}

void wait_in_some(int count, Barrier barrier) {
  waiting<<<1, planted_threads>>>(count, barrier);
}

void copy_in_blocks(int* to, const int* from, int count, int blocks) {
  copying<<<blocks, planted_threads>>>(to, from, count);
}

}  // namespace kinplace::test

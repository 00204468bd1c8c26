// The CUDA runtime's calls about the card, its streams and errors, and the counts that tests read.
#include <fstream>
#include <utility>

#include "kernels/emulator/memory.hpp"
#include "kernels/emulator/settings.hpp"
#include "kernels/emulator/streams.hpp"

namespace kinplace::emulator {
namespace {

Counts counts_taken;

/// Appends the process's counts to the file that scripts/gpu-emulate names, as a line of JSON.
[[gnu::destructor]] void write_counts() {
  if (const char* path = std::getenv("KINPLACE_EMULATED_COUNTS")) {
    std::ofstream(path, std::ios::app)
        << "{\"rank\": " << setting("PMIX_RANK", setting("PMI_RANK", 0))
        << ", \"launches\": " << counts.launches << ", \"blas_calls\": " << counts.blas_calls
        << ", \"bytes_to_card\": " << counts.bytes_to_card
        << ", \"bytes_from_card\": " << counts.bytes_from_card << ", \"waits\": " << counts.waits
        << "}\n";
  }
}

}  // namespace

extern "C" void kinplace_take_emulated_counts(Counts* taken) {
  *taken = serve([] {
    const Counts before = std::exchange(counts_taken, counts);
    return Counts{.launches = counts.launches - before.launches,
                  .blas_calls = counts.blas_calls - before.blas_calls,
                  .bytes_to_card = counts.bytes_to_card - before.bytes_to_card,
                  .bytes_from_card = counts.bytes_from_card - before.bytes_from_card,
                  .waits = counts.waits - before.waits};
  });
}

// NOLINTBEGIN(readability-*): these names are NVIDIA's.
extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  *count = visible != nullptr && *visible == '\0' ? 0 : 1;
  return *count == 0 ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaSetDevice(int ordinal) {
  return ordinal == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}
cudaError_t cudaGetDevice(int* ordinal) {
  return succeed([&] { *ordinal = 0; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {};
  std::snprintf(properties->name, sizeof properties->name, "emulated sm_%d", architecture());
  properties->major = architecture() / 10;
  properties->minor = architecture() % 10;
  properties->multiProcessorCount = multiprocessors();
  properties->totalGlobalMem = Memory::capacity;
  properties->cooperativeLaunch = 1;
  properties->memoryPoolsSupported = architecture() >= 80 ? 1 : 0;  // so that both ways are tested
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  *value = multiprocessors();
  return attribute == cudaDevAttrMultiProcessorCount ? cudaSuccess : cudaErrorInvalidValue;
}

// Every call returns its own error, and a fault in a kernel ends the process.
cudaError_t cudaGetLastError() {
  return cudaSuccess;
}
cudaError_t cudaPeekAtLastError() {
  return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t status) {
  switch (status) {
    case cudaErrorNoDevice:
      return "no CUDA-capable device is detected";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorNoKernelImageForDevice:
      return "there is no PTX for the emulated card";
    default:
      return "the emulated card refuses the arguments";
  }
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  *greatest = -1;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
  return succeed([&] { *stream = streams().create((flags & cudaStreamNonBlocking) == 0); });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithPriority(stream, cudaStreamDefault, 0);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return succeed([&] { streams().destroy(stream); });
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return succeed([&] { streams().wait(stream); });
}
cudaError_t cudaDeviceSynchronize() {
  return succeed([] { streams().wait_for_all(); });
}

}  // extern "C"
// NOLINTEND(readability-*)

}  // namespace kinplace::emulator

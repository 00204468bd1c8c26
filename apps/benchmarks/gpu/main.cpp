// Times the kernels on the first GPU against CUB, cuBLAS and the CPU, and exits with 1 if a result
// differs from the CPU's. With --small it takes sizes that suit the emulated card.
#include <cstdio>
#include <exception>
#include <string_view>

#include <mpi.h>

#include "measuring.hpp"

int main(int argc, char** argv) {
  using namespace kinplace;
  if (argc > 1 && (argc > 2 || argv[1] != std::string_view("--small"))) {
    std::fputs("usage: gpu-benchmark [--small]\n", stderr);
    return 2;
  }
  const benchmark::Sizes sizes = argc > 1 ? benchmark::small_sizes : benchmark::Sizes{};
  MPI_Init(&argc, &argv);
  bool right = false;
  try {
    const Device cpu = Device::cpu();
    const Device gpu = Device::cuda();
    std::printf("CPU: %s\nGPU: %s\n", cpu.description().c_str(), gpu.description().c_str());
    std::printf("Opening the GPU again, with its self-check: %.1f ms\n",
                benchmark::best_milliseconds(1, [] { Device::cuda(); }));
    const bool right_on_card = benchmark::compare_with_peers(cpu, gpu, sizes);
    const bool right_on_fields = benchmark::compare_with_bandwidth(cpu, gpu, sizes);
    right = benchmark::compare_from_host(cpu, gpu, sizes) && right_on_card && right_on_fields;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpu-benchmark: %s\n", error.what());
  }
  MPI_Finalize();
  return right ? 0 : 1;
}

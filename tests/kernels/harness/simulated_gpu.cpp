#include "kernels/harness/simulated_gpu.hpp"

#include <cstring>
#include <new>
#include <stdexcept>

#include "kernels/harness/cuda_words.hpp"
// The kernels need the words above.
#include "cuda/device/kernels.cuh"

namespace kinplace::test::harness {
namespace {

using namespace detail::cuda;

class SimulatedGpu final : public Gpu {
 public:
  [[nodiscard]] std::string name() const override { return "simulated GPU"; }
  /// So few that kernels must stride over their work.
  [[nodiscard]] int multiprocessors() const override { return 1; }
  [[nodiscard]] std::size_t free_bytes() override { return std::size_t{1} << 30; }

  /// A block of its own, so that AddressSanitizer sees overruns, and full of a huge double, which
  /// spoils any result that reads it.
  [[nodiscard]] void* allocate(std::size_t bytes) override {
    return std::memset(operator new(bytes), 0x7f, bytes);
  }

  void release(void* memory) noexcept override { operator delete(memory); }
  void clear(void* memory, std::size_t bytes) override { std::memset(memory, 0, bytes); }

  void upload(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }

  void launch(const Launch& kernel, int blocks) override {
    const auto run_thread = [&] {
      std::visit([](const auto& job) { kernel_for(job)(job); }, kernel);
    };
    if (!grid_.run(blocks, run_thread)) {
      throw std::logic_error("only some threads of a block reached a barrier");
    }
  }

  /// Descending and unfused, since nothing may rely on cuBLAS's order.
  void multiply(const BlasProduct& p) override {
    if (p.m < 1 || p.n < 1 || p.k < 1 || p.lda < p.m || p.ldb < p.k || p.ldc < p.m) {
      throw std::logic_error("cuBLAS would refuse these sizes");
    }
    for (Index col = 0; col < p.n; ++col) {
      for (Index row = 0; row < p.m; ++row) {
        double sum = 0.0;
        for (Index k = p.k - 1; k >= 0; --k) {
          sum += p.a[row + k * p.lda] * p.b[k + col * p.ldb];
        }
        p.c[row + col * p.ldc] = sum;
      }
    }
  }

  void multiply(const BlasGroups& g) override {
    Index at = 0;
    for (std::size_t i = 0; i < g.sizes.size(); ++i) {
      for (const Index end = at + g.sizes[i]; at < end; ++at) {
        multiply(BlasProduct{g.m[i], g.n[i], g.k[i], g.a[at], g.lda[i], g.b[at], g.ldb[i], g.c[at],
                             g.ldc[i]});
      }
    }
  }

 private:
  Grid grid_{block_size};
};

}  // namespace

std::unique_ptr<Gpu> simulated_gpu() {
  return std::make_unique<SimulatedGpu>();
}

}  // namespace kinplace::test::harness

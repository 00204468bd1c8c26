#include "kernels/harness/simulated_gpu.hpp"

#include <array>
#include <cstring>
#include <functional>
#include <map>
#include <new>
#include <stdexcept>
#include <utility>
#include <vector>

#include "kernels/harness/addresses.hpp"
#include "kernels/harness/card_memory.hpp"
#include "kernels/harness/cublas_words.hpp"
#include "kernels/harness/tensor_cores.hpp"
// These headers need the CUDA and cuBLAS stand-ins included above.
#include "cuda/device/kernels.cuh"
#include "cuda/module/cublas_calls.hpp"

namespace kinplace::test::harness {
namespace {

using namespace detail::cuda;

void require(bool holds, const char* breach) {
  if (!holds) {
    throw std::logic_error(breach);
  }
}

class SimulatedGpu final : public Gpu {
 public:
  explicit SimulatedGpu(const Model& model) : model_(model) {}

  /// Reports a single multiprocessor, so that kernels must stride over their work.
  [[nodiscard]] Card card() const override { return {"simulated GPU", 1, model_.has_tensor_cores}; }

  [[nodiscard]] std::size_t free_bytes() override { return CardMemory::capacity; }

  [[nodiscard]] Residence residence(const void* memory) override {
    return memory_.contains(memory) ? Residence::this_gpu : Residence::host;
  }

  [[nodiscard]] void* allocate(Memory kind, std::size_t bytes, int stream) override {
    if (kind == Memory::pinned) {
      return pin(std::memset(operator new(bytes), 0x7f, bytes), bytes);
    }
    void* block = memory_.allocate(bytes);
    in_order(kind, stream, [this, block] { memory_.spoil(block); });
    return block;
  }

  void release(Memory kind, void* block, int stream) noexcept override {
    if (kind == Memory::pinned) {
      unpin(block);
      operator delete(block);
      return;
    }
    in_order(kind, stream, [this, block] {
      memory_.spoil(block);
      memory_.release(block);
    });
  }

  [[nodiscard]] void* pin(void* memory, std::size_t bytes) override {
    pinned_[static_cast<const std::byte*>(memory)] = bytes;
    return memory;
  }

  void unpin(void* memory) noexcept override { pinned_.erase(static_cast<std::byte*>(memory)); }

  void clear(void* memory, std::size_t bytes, int stream) override {
    queues_.at(stream).emplace_back([=, this] {
      require(memory_.contains(memory), "memory to clear is not on the card");
      std::memset(memory, 0, bytes);
    });
  }

  void copy(void* to, const void* from, std::size_t bytes, int stream) override {
    queues_.at(stream).emplace_back([=, this] {
      require(reaches(to, bytes) && reaches(from, bytes), "a copy uses pageable memory");
      std::memcpy(to, from, bytes);
    });
  }

  void launch(const Launch& launch, int blocks, int stream) override {
    require(model_.has_tensor_cores || !std::holds_alternative<MultiplyTensorTiles>(launch),
            "this card has no tensor cores");
    queues_.at(stream).emplace_back([=, this] {
      const Addresses addresses(launch);
      for (const void* address : addresses.all()) {
        require(address == nullptr || reaches(address, 1), "a kernel uses pageable memory");
      }
      const auto run_thread = [&] { std::visit([](const auto& job) { kernel(job); }, launch); };
      require(grid_.run(blocks, run_thread), "only some threads reached a barrier");
    });
  }

  void multiply(const BlasCall& call, int stream) override {
    queues_.at(stream).emplace_back([=, this] {
      const auto run = [this](const auto& p) {
        const auto is_reached = [this](auto* operand) {
          return reaches(static_cast<const void*>(operand), 1);
        };
        bool all_are_reached = is_reached(p.a) && is_reached(p.b);
        if constexpr (requires { p.c; }) {
          all_are_reached = all_are_reached && is_reached(p.c);
        }
        require(all_are_reached, "cuBLAS is given pageable memory");
        return call_cublas(nullptr, p);
      };
      require(std::visit(run, call) == CUBLAS_STATUS_SUCCESS, "cuBLAS would refuse these sizes");
    });
  }

  void wait(int stream) override {
    const CardMemory::Access access(memory_);
    for (const auto& work : std::exchange(queues_.at(stream), {})) {
      work();
    }
  }

 private:
  void in_order(Memory kind, int stream, const std::function<void()>& work) {
    if (kind == Memory::scratch) {
      queues_.at(stream).push_back(work);
    } else {
      const CardMemory::Access access(memory_);
      work();
    }
  }

  [[nodiscard]] bool reaches(const void* memory, std::size_t bytes) const {
    const auto* first = static_cast<const std::byte*>(memory);
    const auto below = pinned_.lower_bound(first);
    return memory_.contains(memory) ||
           (below != pinned_.end() && first + bytes <= below->first + below->second);
  }

  Model model_;
  CardMemory memory_;
  std::map<const std::byte*, std::size_t, std::greater<>> pinned_;
  std::array<std::vector<std::function<void()>>, stream_count> queues_;
  Grid grid_{block_size};
};

}  // namespace

std::unique_ptr<Gpu> simulated_gpu(const Model& model) {
  return std::make_unique<SimulatedGpu>(model);
}

}  // namespace kinplace::test::harness

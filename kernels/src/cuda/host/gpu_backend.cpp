#include "cuda/host/gpu_backend.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "cuda/host/gpu_lu.hpp"
#include "cuda/host/grouped.hpp"
#include "cuda/host/multiplication.hpp"
#include "cuda/host/reduction.hpp"
#include "cuda/host/resident.hpp"
#include "cuda/host/self_check.hpp"
#include "kernels/gpu_buffers.hpp"

namespace kinplace::detail::cuda {
namespace {

/// Copies between the GPU and the host in parts, so that packing overlaps the transfers.
void transfer(Workspace& workspace, const Located<std::byte>& to,
              const Located<const std::byte>& from) {
  Pipeline pipeline(workspace);
  const Index bytes = to.view.cols();
  for (Index done = 0; done < bytes; done += streamed_chunk_bytes) {
    const auto count = static_cast<std::size_t>(std::min(streamed_chunk_bytes, bytes - done));
    const std::span target(to.view.data() + done, count);
    const std::span source(from.view.data() + done, count);
    if (to.is_on_card()) {
      bring(pipeline.next(), target.data(), Block(source), from.where);
    } else {
      bring_back(pipeline.next(), Block(target), source.data(), to.where);
    }
    pipeline.then(nullptr);
  }
  pipeline.drain();
}

class GpuBackend final : public Backend, public std::enable_shared_from_this<GpuBackend> {
 public:
  explicit GpuBackend(std::shared_ptr<Gpu> gpu) : workspace_(std::move(gpu)) {}

  /// Runs the self-check and returns the device. Throws DeviceError if the check fails.
  Device checked() {
    Device device(shared_from_this());
    if (workspace_.uses_tensor_cores() && !tiles_give_the_chain(device)) {
      workspace_.refuse_tensor_cores();
      remark_ = " without tensor cores";
    }
    self_check(device);
    return device;
  }

  [[nodiscard]] DeviceKind kind() const override { return DeviceKind::cuda; }
  [[nodiscard]] std::string description() const override {
    return workspace_.gpu().card().name + remark_;
  }

  [[nodiscard]] Index free_bytes() override {
    const auto lock = start_call();
    return static_cast<Index>(workspace_.gpu().free_bytes());
  }

  [[nodiscard]] std::uint64_t identity() const override { return workspace_.gpu().card().identity; }

  [[nodiscard]] Index calls() {
    const std::scoped_lock lock(one_call_);
    Index all = 0;
    for (int number = 0; number <= default_stream; ++number) {
      all += workspace_.stream(number).calls();
    }
    return all;
  }

  void multiply(const SegmentRows& rows, MatrixView<double> out) override {
    const auto lock = start_call(rows.mode);
    multiply_segments(workspace_, rows, out);
  }

  Unrounded reduce(const SegmentRows& rows, Op op, const Targets& targets) override {
    const auto lock = start_call(rows.times ? rows.mode : GemmMode::reproducible);
    return reduce_on(workspace_, rows, op, targets);
  }

  void fold(const Fold<float>& job) override { fold_any(job); }
  void fold(const Fold<double>& job) override { fold_any(job); }
  void fold(const Fold<std::int64_t>& job) override { fold_any(job); }

  void finish_sums(const Sums<float>& sums) override { finish_any(sums); }
  void finish_sums(const Sums<double>& sums) override { finish_any(sums); }

  void gemm(std::span<const Product<float>> products, GemmMode mode) override {
    const auto lock = start_call(mode);
    multiply_grouped(workspace_, products, mode);
  }

  void gemm(std::span<const Product<double>> products, GemmMode mode) override {
    const auto lock = start_call(mode);
    multiply_grouped(workspace_, products, mode);
  }

  LuKernels& lu() override {
    const auto lock = start_call(GemmMode::vendor);
    return *lu_;
  }

  ResidentKernels* resident() override {
    const std::scoped_lock lock(one_call_);
    if (!resident_) {
      auto unchecked = gpu_resident({&workspace_, &one_call_}, weak_from_this());
      check_resident(*unchecked, description());
      resident_ = std::move(unchecked);
    }
    return resident_.get();
  }

  void set_stream(CUstream_st* stream) override {
    const auto lock = start_call();
    workspace_.gpu().adopt(stream);
  }

  bool holds(const void* memory) override {
    const std::scoped_lock lock(one_call_);
    return workspace_.gpu().residence(memory) == Residence::this_gpu;
  }

  std::shared_ptr<void> allocate(Index bytes) override {
    const auto lock = start_call();
    std::shared_ptr<void> memory(workspace_.gpu().allocate(Memory::device, bytes, 0),
                                 [self = shared_from_this()](void* own) { self->release(own); });
    add_gpu_buffer(memory.get(), bytes);
    Pipeline pipeline(workspace_);
    pipeline.next().clear(memory.get(), bytes);
    pipeline.drain();
    return memory;
  }

  void copy(std::span<std::byte> to, std::span<const std::byte> from) override {
    const auto lock = start_call();
    transfer(workspace_, workspace_.locate(row_major(to, 1, std::ssize(to))),
             workspace_.locate(row_major(from, 1, std::ssize(from))));
  }

  std::shared_ptr<void> pin(std::span<const std::byte> memory, Pinning use) override {
    const auto lock = start_call();
    void* start = const_cast<std::byte*>(memory.data());
    workspace_.pin(start, std::ssize(memory), use == Pinning::zero_copy);
    return {start, [self = shared_from_this()](void* own) {
              const std::scoped_lock held(self->one_call_);
              self->workspace_.unpin(own);
            }};
  }

 private:
  /// Locks the device for one call, and waits for the work on the caller's stream, which
  /// may be writing operands that the host is about to pack. cuBLAS is slow to start, so it is
  /// checked only on first use.
  std::unique_lock<std::recursive_mutex> start_call(GemmMode mode = GemmMode::reproducible) {
    std::unique_lock lock(one_call_);
    workspace_.gpu().wait(default_stream);
    if (mode == GemmMode::vendor && !std::exchange(cublas_is_checked_, true)) {
      try {
        check_cublas(Device(shared_from_this()));
      } catch (...) {
        cublas_is_checked_ = false;
        throw;
      }
    }
    return lock;
  }

  template <class T>
  void fold_any(const Fold<T>& job) {
    const auto lock = start_call();
    fold_on(workspace_, job);
  }

  template <class T>
  void finish_any(const Sums<T>& sums) {
    const auto lock = start_call();
    if (is_on_host(workspace_.gpu().residence(sums.out.data()))) {
      Backend::finish_sums(sums);
    } else {
      finish_on(workspace_, sums);
    }
  }

  void release(void* buffer) {
    const std::scoped_lock lock(one_call_);
    workspace_.stream(background_stream).abandon();  // it has work only after an error
    remove_gpu_buffer(buffer);
    workspace_.gpu().release(Memory::device, buffer, 0);
  }

  Workspace workspace_;
  std::string remark_;
  std::recursive_mutex one_call_;
  bool cublas_is_checked_ = false;
  std::unique_ptr<LuKernels> lu_ = gpu_lu(workspace_, one_call_);
  std::unique_ptr<ResidentKernels> resident_;
};

}  // namespace

Device checked_device(std::shared_ptr<Gpu> gpu) {
  return std::make_shared<GpuBackend>(std::move(gpu))->checked();
}

}  // namespace kinplace::detail::cuda

std::int64_t kinplace::detail::gpu_calls(const Device& device) {
  auto* gpu = dynamic_cast<cuda::GpuBackend*>(&device.backend());
  return gpu == nullptr ? 0 : gpu->calls();
}

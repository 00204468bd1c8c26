#include "cuda/host/gpu_backend.hpp"

#include <mutex>
#include <utility>

#include "cuda/host/reduction.hpp"
#include "cuda/host/self_check.hpp"
#include "cuda/host/staging.hpp"

namespace kinplace::detail::cuda {
namespace {

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {}

  [[nodiscard]] DeviceKind kind() const override { return DeviceKind::cuda; }
  [[nodiscard]] std::string description() const override { return gpu_->name(); }

  void multiply(const SegmentRows& rows, MatrixView<double> out) override {
    const std::scoped_lock lock(one_call_);
    const Chunker chunker(rows, gpu_->free_bytes());
    for (const Panel& panel : chunker.panels()) {
      chunker.for_each_chunk(panel, [&](const Chunk& chunk) {
        download_rows(stage_rows(*gpu_, rows, chunk),
                      out.block(chunk.first_position, panel.left, chunk.positions(), panel.width));
      });
    }
  }

  Unrounded reduce(const SegmentRows& rows, Op op, const Targets& targets) override {
    const std::scoped_lock lock(one_call_);
    return reduce_on(*gpu_, rows, op, targets);
  }

 private:
  std::shared_ptr<Gpu> gpu_;
  std::mutex one_call_;
};

}  // namespace

Device checked_device(std::shared_ptr<Gpu> gpu) {
  Device device(std::make_shared<GpuBackend>(std::move(gpu)));
  self_check(device);
  return device;
}

}  // namespace kinplace::detail::cuda

#include "kernels/support/resident.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "kernels/backend.hpp"

namespace kinplace::test {
namespace {

using namespace detail;

/// The device copies of one call's operands.
class Copies {
 public:
  explicit Copies(Backend& backend) : backend_(&backend) {}

  template <class T>
  MatrixView<T> of(MatrixView<T> view) {
    if (view.rows() == 0 || view.cols() == 0) {
      return view;
    }
    const std::span extent(view.data(), &view(view.rows() - 1, view.cols() - 1) + 1);
    const std::span copy(static_cast<T*>(place(std::as_bytes(extent))), extent.size());
    if constexpr (!std::is_const_v<T>) {
      returns_.emplace_back([=, this, before = std::vector(extent.begin(), extent.end())] {
        bring_back(view.data(), copy, before);
      });
    }
    return {{}, copy.data(), view.rows(), view.cols(), view.row_stride(), view.col_stride()};
  }

  SegmentRows of(SegmentRows rows) {
    rows.x = of(rows.x);
    if (rows.times && rows.times->is_shared()) {
      rows.times = Factors::shared(of((*rows.times)[0]));
    } else if (rows.times) {
      const bool flipped = (*rows.times)[0].col_stride() != 1;
      const Factors plain = flipped ? transposed(*rows.times) : *rows.times;
      const Index size = plain.count() * plain.rows() * plain.cols();
      const double* all = of(row_major(std::span(plain[0].data(), size), 1, size)).data();
      const auto copy = Factors::each({all, all + size}, plain.count(), plain.rows(), plain.cols());
      rows.times = flipped ? transposed(copy) : copy;
    }
    return rows;
  }

  void bring_back() const {
    for (const auto& one : returns_) {
      one();
    }
  }

 private:
  void* place(std::span<const std::byte> bytes) {
    const auto offset = static_cast<Index>(reinterpret_cast<std::uintptr_t>(bytes.data()) % 16);
    held_.push_back(backend_->allocate(offset + std::ssize(bytes)));
    const std::span copy(static_cast<std::byte*>(held_.back().get()) + offset, bytes.size());
    backend_->copy(copy, bytes);
    return copy.data();
  }

  /// Copies back only changed elements, since outputs may interleave. Stray writes come back too.
  template <class T>
  void bring_back(T* to, std::span<T> copy, const std::vector<T>& before) const {
    std::vector<T> now(copy.size());
    backend_->copy(std::as_writable_bytes(std::span(now)), std::as_bytes(copy));
    for (std::size_t i = 0; i < now.size(); ++i) {
      if (!std::ranges::equal(std::as_bytes(std::span(&now[i], 1)),
                              std::as_bytes(std::span(&before[i], 1)))) {
        to[i] = now[i];
      }
    }
  }

  Backend* backend_;
  std::vector<std::shared_ptr<void>> held_;
  std::vector<std::function<void()>> returns_;
};

class Resident final : public Backend {
 public:
  explicit Resident(Device device) : device_(std::move(device)) {}

  [[nodiscard]] DeviceKind kind() const override { return device_.kind(); }
  [[nodiscard]] std::string description() const override { return device_.description(); }

  void multiply(const SegmentRows& rows, MatrixView<double> out) override {
    with_copies([&](Copies& copy) { inner().multiply(copy.of(rows), copy.of(out)); });
  }

  Unrounded reduce(const SegmentRows& rows, Op op, const Targets& targets) override {
    Unrounded result;
    with_copies([&](Copies& copy) {
      Targets own = targets;
      own.out = targets.of_segment.empty() ? copy.of(targets.out) : targets.out;
      result = inner().reduce(copy.of(rows), op, own);
    });
    return result;
  }

  void fold(const Fold<float>& job) override { fold_any(job); }
  void fold(const Fold<double>& job) override { fold_any(job); }
  void fold(const Fold<std::int64_t>& job) override { fold_any(job); }
  void finish_sums(const Sums<float>& sums) override { finish_any(sums); }
  void finish_sums(const Sums<double>& sums) override { finish_any(sums); }
  void gemm(std::span<const Product<float>> all, GemmMode mode) override { gemm_any(all, mode); }
  void gemm(std::span<const Product<double>> all, GemmMode mode) override { gemm_any(all, mode); }
  LuKernels& lu() override { return inner().lu(); }

 private:
  [[nodiscard]] Backend& inner() const { return device_.backend(); }

  void with_copies(const std::function<void(Copies&)>& call) const {
    Copies copies(inner());
    call(copies);
    copies.bring_back();
  }

  template <class T>
  void fold_any(Fold<T> job) {
    with_copies([&](Copies& copy) {
      job.x = copy.of(job.x);
      job.y = copy.of(job.y);
      job.out = copy.of(job.out);
      job.indices = copy.of(job.indices);
      inner().fold(job);
    });
  }

  template <class T>
  void finish_any(Sums<T> sums) {
    with_copies([&](Copies& copy) {
      sums.out = copy.of(sums.out);
      inner().finish_sums(sums);
    });
  }

  template <class T>
  void gemm_any(std::span<const Product<T>> all, GemmMode mode) {
    with_copies([&](Copies& copy) {
      std::vector<Product<T>> products;
      for (const auto& [a, b, c, alpha, beta] : all) {
        products.push_back({copy.of(a), copy.of(b), copy.of(c), alpha, beta});
      }
      inner().gemm(products, mode);
    });
  }

  Device device_;
};

}  // namespace

Device with_resident_operands(const Device& device) {
  return Device(std::make_shared<Resident>(device));
}

}  // namespace kinplace::test

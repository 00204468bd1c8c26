#include "cuda/host/staging.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "cuda/host/products.hpp"

namespace kinplace::detail::cuda {
namespace {

/// Rows pass through a buffer of this many doubles, so the host never holds a copy of a chunk.
constexpr Index buffer_size = Index{1} << 16;

/// Fills a device array from front to back.
class Uploader {
 public:
  explicit Uploader(DeviceArray<double>& target) : target_(&target) {}

  void append(MatrixView<const double> block) {
    const Index size = block.rows() * block.cols();
    if (size >= buffer_size && block.col_stride() == 1 && block.row_stride() == block.cols()) {
      flush();
      send({block.data(), static_cast<std::size_t>(size)});
      return;
    }
    for (Index row = 0; row < block.rows(); ++row) {
      append_row(block, row);
    }
  }

  void append_row(MatrixView<const double> block, Index row) {
    if (filled_ + block.cols() > std::ssize(buffer_)) {
      flush();
      buffer_.resize(std::max(std::min(buffer_size, target_->size()), block.cols()));
    }
    double* to = buffer_.data() + filled_;
    for (Index col = 0; col < block.cols(); ++col) {
      to[col] = block(row, col);
    }
    filled_ += block.cols();
  }

  void flush() {
    send(std::span(buffer_).first(filled_));
    filled_ = 0;
  }

 private:
  void send(std::span<const double> elements) {
    target_->write(sent_, elements);
    sent_ += std::ssize(elements);
  }

  DeviceArray<double>* target_;
  Index sent_ = 0;
  std::vector<double> buffer_;
  Index filled_ = 0;
};

DeviceArray<double> upload_rows(Gpu& gpu, const SegmentRows& rows, const Chunk& chunk,
                                const Panel& cols) {
  DeviceArray<double> values(gpu, chunk.positions() * cols.width);
  Uploader uploader(values);
  if (rows.segments.rows.empty()) {
    uploader.append(rows.x.block(chunk.first_position, cols.left, chunk.positions(), cols.width));
  } else {
    const MatrixView<const double> panel = rows.x.block(0, cols.left, rows.x.rows(), cols.width);
    for (const Index row : rows.segments.rows.subspan(chunk.first_position, chunk.positions())) {
      uploader.append_row(panel, row);
    }
  }
  uploader.flush();
  return values;
}

DeviceArray<double> upload_factors(Gpu& gpu, const Factors& factors, const Chunk& chunk) {
  const Index count = factors.is_shared() ? 1 : chunk.segment_count();
  DeviceArray<double> values(gpu, count * factors.rows() * chunk.panel.width);
  Uploader uploader(values);
  for (Index segment = chunk.first_segment; segment < chunk.first_segment + count; ++segment) {
    uploader.append(factors[segment].block(0, chunk.panel.left, factors.rows(), chunk.panel.width));
  }
  uploader.flush();
  return values;
}

}  // namespace

DeviceArray<double> stage_rows(Gpu& gpu, const SegmentRows& rows, const Chunk& chunk) {
  if (!rows.times) {
    return upload_rows(gpu, rows, chunk, chunk.panel);
  }
  const DeviceArray<double> a = upload_rows(gpu, rows, chunk, {.width = rows.x.cols()});
  const DeviceArray<double> factors = upload_factors(gpu, *rows.times, chunk);
  DeviceArray<double> c(gpu, chunk.positions() * chunk.panel.width);
  const DeviceOperands operands{.a = a.data(),
                                .factors = factors.data(),
                                .c = c.data(),
                                .inner = rows.x.cols(),
                                .width = chunk.panel.width};
  const std::array<Index, 2> stacked{0, chunk.positions()};
  const auto offsets = rows.times->is_shared() ? std::span<const Index>(stacked) : chunk.offsets;
  if (rows.mode == GemmMode::vendor && operands.inner > 0) {
    VendorProduct(gpu, operands, offsets).run();
  } else {
    ReproducibleProduct(gpu, operands, offsets).run();
  }
  return c;
}

void download_rows(const DeviceArray<double>& values, MatrixView<double> out) {
  const Index step = divide_up(buffer_size, out.cols());
  std::vector<double> buffer;
  for (Index top = 0; top < out.rows(); top += step) {
    const Index height = std::min(step, out.rows() - top);
    buffer.resize(height * out.cols());
    values.read(top * out.cols(), buffer);
    for (Index row = 0; row < height; ++row) {
      for (Index col = 0; col < out.cols(); ++col) {
        out(top + row, col) = canonical(buffer[row * out.cols() + col]);
      }
    }
  }
}

}  // namespace kinplace::detail::cuda

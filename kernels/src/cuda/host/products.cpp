#include "cuda/host/products.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include <kinplace/kernels/errors.hpp>

namespace kinplace::detail::cuda {
namespace {

/// With fewer rows, most of a tile would be padding.
constexpr Index least_tile_rows = 48;

/// A product with this many multiply-adds outweighs the cost of a cuBLAS call of its own.
constexpr Index large_product = Index{1} << 26;

int blas_int(Index size) {
  if (size > std::numeric_limits<int>::max()) {
    throw DeviceError("cuBLAS cannot take a size of " + std::to_string(size));
  }
  return static_cast<int>(size);
}

/// A row-major matrix is its transpose in column-major order, so cuBLAS computes c' = factor' * a'.
BlasProduct blas_product(const DeviceOperands& operands, const Band& band) {
  const int inner = blas_int(operands.inner);
  const int width = blas_int(operands.width);
  return {.m = width,
          .n = blas_int(band.end - band.begin),
          .k = inner,
          .a = operands.factors + band.factor * inner * width,
          .lda = width,
          .b = operands.a + band.begin * inner,
          .ldb = inner,
          .c = operands.c + band.begin * width,
          .ldc = width};
}

}  // namespace

ReproducibleProduct::ReproducibleProduct(Gpu& gpu, const DeviceOperands& operands,
                                         std::span<const Index> offsets)
    : gpu_(&gpu), operands_(operands) {
  std::vector<Band> strips;
  std::vector<Band> tiles;
  for (Index segment = 0; segment + 1 < std::ssize(offsets); ++segment) {
    const Index end = offsets[segment + 1];
    const bool tiled =
        operands.width > MultiplyStrips::cols && end - offsets[segment] >= least_tile_rows;
    const Index rows = tiled ? MultiplyTiles::rows : MultiplyStrips::rows;
    for (Index begin = offsets[segment]; begin < end; begin += rows) {
      (tiled ? tiles : strips)
          .push_back({.begin = begin, .end = std::min(begin + rows, end), .factor = segment});
    }
  }
  strips_ = DeviceArray<Band>(gpu, strips);
  tiles_ = DeviceArray<Band>(gpu, tiles);
}

BandProduct ReproducibleProduct::over(const DeviceArray<Band>& bands) const {
  return {.a = operands_.a,
          .factors = operands_.factors,
          .c = operands_.c,
          .inner = operands_.inner,
          .width = operands_.width,
          .bands = bands.data(),
          .band_count = bands.size()};
}

void ReproducibleProduct::run() const {
  launch_over(*gpu_, MultiplyStrips{over(strips_)},
              strips_.size() * divide_up(operands_.width, MultiplyStrips::cols) * warp_size);
  launch_over(*gpu_, MultiplyTiles{over(tiles_)},
              tiles_.size() * divide_up(operands_.width, MultiplyTiles::cols) * block_size);
}

VendorProduct::VendorProduct(Gpu& gpu, const DeviceOperands& operands,
                             std::span<const Index> offsets)
    : gpu_(&gpu) {
  const bool alone = offsets.size() == 2;
  std::vector<BlasProduct> small;
  for (Index segment = 0; segment + 1 < std::ssize(offsets); ++segment) {
    const Band band{.begin = offsets[segment], .end = offsets[segment + 1], .factor = segment};
    if (const Index size = (band.end - band.begin) * operands.inner * operands.width; size > 0) {
      (alone || size >= large_product ? large_ : small).push_back(blas_product(operands, band));
    }
  }
  group(std::move(small));
}

void VendorProduct::group(std::vector<BlasProduct> products) {
  // n is the only size in which they differ.
  std::ranges::sort(products, {}, [](const BlasProduct& p) { return std::pair(p.n, p.c); });
  std::vector<const double*> a;
  std::vector<const double*> b;
  std::vector<double*> c;
  for (const BlasProduct& product : products) {
    if (small_.n.empty() || small_.n.back() != product.n) {
      small_.sizes.push_back(0);
      small_.m.push_back(product.m);
      small_.n.push_back(product.n);
      small_.k.push_back(product.k);
      small_.lda.push_back(product.lda);
      small_.ldb.push_back(product.ldb);
      small_.ldc.push_back(product.ldc);
    }
    ++small_.sizes.back();
    a.push_back(product.a);
    b.push_back(product.b);
    c.push_back(product.c);
  }
  small_a_ = {*gpu_, a};
  small_b_ = {*gpu_, b};
  small_c_ = {*gpu_, c};
  small_.a = small_a_.data();
  small_.b = small_b_.data();
  small_.c = small_c_.data();
}

void VendorProduct::run() const {
  for (const BlasProduct& product : large_) {
    gpu_->multiply(product);
  }
  if (!small_.sizes.empty()) {
    gpu_->multiply(small_);
  }
}

}  // namespace kinplace::detail::cuda

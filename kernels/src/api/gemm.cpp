#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <kinplace/kernels/gemm.hpp>

#include "api/checks.hpp"
#include "api/gpu_buffers.hpp"
#include "api/overlap.hpp"

namespace kinplace {
namespace {

template <class T>
void require_fitting(std::span<const Product<T>> products) {
  for (const Product<T>& product : products) {
    try {
      detail::require_inner_sizes(product.a, product.b);
      detail::require_shape("the product", product.c, product.a.rows(), product.b.cols());
      detail::require_separate({product.a, product.b}, product.c);
    } catch (const ShapeError& error) {
      if (products.size() == 1) {
        throw;
      }
      throw ShapeError("product " + std::to_string(&product - products.data()) + ": " +
                       error.what());
    }
  }
  detail::require_separate(products);
}

template <class T>
void multiply(const Device& device, std::span<const Product<T>> products, GemmMode mode) {
  require_fitting(products);
  std::vector<Product<T>> without_unread;
  if (std::ranges::any_of(products, [](const Product<T>& one) { return one.alpha == 0; })) {
    without_unread.assign(products.begin(), products.end());
    for (Product<T>& product : without_unread) {
      if (product.alpha == 0) {
        product.a = product.a.block(0, 0, product.a.rows(), 0);
        product.b = product.b.block(0, 0, 0, product.b.cols());
      }
    }
    products = without_unread;
  }
  device.backend().gemm(products, mode);
}

}  // namespace

void gemm_grouped(const Device& device, std::span<const Product<double>> products,
                  const GemmOptions& options) {
  detail::require_reachable(device, products);
  multiply(device, products, options.mode);
}

void gemm_grouped(const Device& device, std::span<const Product<float>> products,
                  const GemmOptions& options) {
  detail::require_reachable(device, products);
  multiply(device, products, options.mode);
}

void gemm(const Device& device, MatrixView<const double> a, MatrixView<const double> b,
          MatrixView<double> c, const GemmOptions& options) {
  const std::array<Index, 2> all_rows{0, a.rows()};
  gemm_segments(device, a, {.offsets = all_rows}, Factors::shared(b), c, options);
}

void gemm_segments(const Device& device, MatrixView<const double> a, const Segments& segments,
                   const Factors& b, MatrixView<double> c, const GemmOptions& options) {
  const detail::SegmentRows rows{.x = a, .segments = segments, .times = b, .mode = options.mode};
  detail::require_consistent(rows);
  detail::require_shape("the product", c, segments.positions(), b.cols());
  detail::require_separate(rows, c);
  detail::require_reachable(device, rows, c);
  device.backend().multiply(rows, c);
}

}  // namespace kinplace

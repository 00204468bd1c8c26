#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <vector>

#include <kinplace/kernels/gemm.hpp>

#include "kernels/checks.hpp"
#include "kernels/gpu_buffers.hpp"
#include "kernels/overlap.hpp"

namespace kinplace {
namespace {

/// The smallest address range that contains all the views added to it.
struct Hull {
  Index first = std::numeric_limits<Index>::max();
  Index end = 0;

  void add(const detail::Footprint& view) {
    if (!view.empty()) {
      first = std::min(first, view.first);
      end = std::max(end, view.end());
    }
  }

  [[nodiscard]] bool meets(const Hull& other) const {
    return first < other.end && other.first < end;
  }
};

/// Returns whether the shapes fit, alpha is not 0, and the outputs ascend in memory clear of all
/// inputs. Most calls pass, and skip the full checks, which cost as much as a small product.
template <class T>
bool is_ordinary(std::span<const Product<T>> products) {
  Hull left;
  Hull right;
  Hull out;
  for (const auto& [a, b, c, alpha, beta] : products) {
    const detail::Footprint written(c);
    const bool ascends = (c.col_stride() == 1 && c.row_stride() >= c.cols()) ||
                         (c.row_stride() == 1 && c.col_stride() >= c.rows());
    if (a.cols() != b.rows() || a.rows() != c.rows() || b.cols() != c.cols() || alpha == 0 ||
        (!written.empty() && (!ascends || written.first < out.end))) {
      return false;
    }
    left.add(a);
    right.add(b);
    out.add(written);
  }
  return !out.meets(left) && !out.meets(right);
}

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
  if (is_ordinary(products)) {
    device.backend().gemm(products, mode);
    return;
  }
  require_fitting(products);
  std::vector<Product<T>> without_unread(products.begin(), products.end());
  for (Product<T>& product : without_unread) {
    if (product.alpha == 0) {
      product.a = product.a.block(0, 0, product.a.rows(), 0);
      product.b = product.b.block(0, 0, 0, product.b.cols());
    }
  }
  device.backend().gemm(without_unread, mode);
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

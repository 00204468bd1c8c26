#include "cuda/host/blas_products.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace kinplace::detail::cuda {
namespace {

/// A product with this many multiply-adds outweighs the cost of a call of its own.
constexpr double large_product = 1 << 26;

struct Layout {
  bool transposed;
  int leading;
};

template <class T>
Strided<T> flipped(const Strided<T>& matrix) {
  return {matrix.data, matrix.col_stride, matrix.row_stride};
}

/// Returns the leading dimension if the matrix is column-major. A dimension of 1 fits any stride.
template <class T>
std::optional<int> leading_dimension(const Strided<T>& matrix, Index rows, Index cols) {
  const Index leading = cols == 1 ? rows : matrix.col_stride;
  if ((rows == 1 || matrix.row_stride == 1) && leading >= rows && std::in_range<int>(leading) &&
      std::in_range<int>(cols)) {
    return static_cast<int>(leading);
  }
  return std::nullopt;
}

template <class T>
std::optional<Layout> layout_of(const Strided<T>& matrix, Index rows, Index cols) {
  if (const auto leading = leading_dimension(matrix, rows, cols)) {
    return Layout{false, *leading};
  }
  if (const auto leading = leading_dimension(flipped(matrix), cols, rows)) {
    return Layout{true, *leading};
  }
  return std::nullopt;
}

template <class T>
std::optional<BlasProduct<T>> for_cublas(CardProduct<T> p) {
  if (p.a.list != nullptr || p.inner == 0) {
    return std::nullopt;
  }
  // A row-major matrix is its transpose in column-major order, and c' = b' * a'.
  if (!p.c.is_by_columns()) {
    p.b = flipped(std::exchange(p.a.matrix, flipped(p.b)));
    p.c = flipped(p.c);
    std::swap(p.height, p.width);
  }
  const auto a = layout_of(p.a.matrix, p.height, p.inner);
  const auto b = layout_of(p.b, p.inner, p.width);
  const auto ldc = leading_dimension(p.c, p.height, p.width);
  if (!a || !b || !ldc) {
    return std::nullopt;
  }
  return BlasProduct<T>{.form = {.transpose_a = a->transposed,
                                 .transpose_b = b->transposed,
                                 .m = static_cast<int>(p.height),
                                 .n = static_cast<int>(p.width),
                                 .k = static_cast<int>(p.inner),
                                 .lda = a->leading,
                                 .ldb = b->leading,
                                 .ldc = *ldc,
                                 .alpha = p.alpha,
                                 .beta = p.beta},
                        .a = p.a.matrix.data,
                        .b = p.b.data,
                        .c = p.c.data};
}

template <class T>
bool is_large(const CardProduct<T>& p) {
  return 1.0 * p.height * p.width * p.inner >= large_product;
}

/// cuBLAS cannot see the addresses in a batch when it chooses a kernel, and may assume alignment.
template <class T>
bool can_be_batched(const CardProduct<T>& p) {
  const auto is_aligned = [](const T* x) { return reinterpret_cast<std::uintptr_t>(x) % 16 == 0; };
  return is_aligned(p.a.matrix.data) && is_aligned(p.b.data) && is_aligned(p.c.data);
}

template <class T>
auto key(const BlasForm<T>& f) {
  return std::tuple(f.n, f.m, f.k, f.lda, f.ldb, f.ldc, f.transpose_a, f.transpose_b,
                    to_bits(f.alpha), to_bits(f.beta));
}

template <class T>
using Groups = std::map<decltype(key(BlasForm<T>{})), std::vector<BlasProduct<T>>>;

template <class T>
void start_groups(Stream& stream, const Groups<T>& groups) {
  BlasGroups<T> call;
  std::vector<const T*> a;
  std::vector<const T*> b;
  std::vector<T*> c;
  for (const auto& [form, products] : groups) {
    call.forms.push_back(products.front().form);
    call.sizes.push_back(static_cast<int>(products.size()));
    for (const BlasProduct<T>& product : products) {
      a.push_back(product.a);
      b.push_back(product.b);
      c.push_back(product.c);
    }
  }
  const auto all_a = stream.upload<const T*>(a);
  const auto all_b = stream.upload<const T*>(b);
  const auto all_c = stream.upload<T*>(c);
  call.a = all_a.get();
  call.b = all_b.get();
  call.c = all_c.get();
  stream.multiply(call);
}

}  // namespace

template <class T>
bool suits_cublas(const CardProduct<T>& product, bool is_alone) {
  return (is_alone || is_large(product) || can_be_batched(product)) && for_cublas(product);
}

template <class T>
void start_cublas(Stream& stream, std::span<const CardProduct<T>> products) {
  Groups<T> groups;
  for (const CardProduct<T>& product : products) {
    const BlasProduct<T> call = for_cublas(product).value();
    if (products.size() == 1 || is_large(product)) {
      stream.multiply(call);
    } else {
      groups[key(call.form)].push_back(call);
    }
  }
  if (!groups.empty()) {
    start_groups<T>(stream, groups);
  }
}

template bool suits_cublas(const CardProduct<float>&, bool);
template bool suits_cublas(const CardProduct<double>&, bool);
template void start_cublas(Stream&, std::span<const CardProduct<float>>);
template void start_cublas(Stream&, std::span<const CardProduct<double>>);

}  // namespace kinplace::detail::cuda

// A sparse matrix with a row for each entity, and an entry for each of its neighbour links. An
// entity that links to itself has a diagonal entry.
//
//   SparseMatrix stiffness(nodes, coefficients);  // one for each position of nodes.neighbours()
//   stiffness.multiply(x, y);
//
// The product fetches the ghosts' rows of x while it computes the rows that need none. Like an
// element of a reproducible GEMM, each result is one chain of fused multiply-adds from +0, in the
// order of the entity's links. Links keep their order when entities move, so the bits do not depend
// on the ranks. If x and y both lie on the distribution's GPU, the product runs there, and the
// matrix stays there for the next one.
#pragma once

#include <memory>

#include <kinplace/runtime/distribution.hpp>

namespace kinplace {

namespace detail {
class SparseProduct;
}

/// The matrix keeps a copy of its coefficients, which are doubles or floats. All calls are
/// collective, and throw ShapeError if shapes or types do not fit, or the distribution has changed.
class SparseMatrix {
 public:
  /// Takes a coefficient for each position of Distribution::neighbours().
  SparseMatrix(const Distribution& distribution, ConstNumberField coefficients);

  /// Returns a stencil, or convolution, in which link k of every entity has the coefficient
  /// weights[k]. Each entity must have as many links as there are weights, or none.
  [[nodiscard]] static SparseMatrix stencil(const Distribution& distribution,
                                            ConstNumberField weights);

  SparseMatrix(SparseMatrix&& other) noexcept;
  SparseMatrix& operator=(SparseMatrix&& other) noexcept;
  ~SparseMatrix();

  /// Replaces the coefficients, or a stencil's weights, by as many of the same type.
  void set_coefficients(ConstNumberField coefficients);

  /// Sets y to the matrix times x, column by column. The two must not overlap. Rows of ghosts may
  /// be present, and are neither read nor written.
  void multiply(ConstNumberField x, NumberField y);

 private:
  explicit SparseMatrix(std::unique_ptr<detail::SparseProduct> product);

  std::unique_ptr<detail::SparseProduct> product_;
};

}  // namespace kinplace

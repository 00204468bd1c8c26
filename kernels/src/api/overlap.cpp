#include "kernels/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "kernels/checks.hpp"

namespace kinplace::detail {
namespace {

using std::to_string;

/// A regular pattern of memory: `count` pieces of `length` bytes that start `step` bytes apart.
struct Comb {
  Index first;
  Index count;
  Index length;
  Index step;

  [[nodiscard]] Index end() const { return first + (count - 1) * step + length; }

  /// Returns the half-open range of the pieces that overlap the bytes [begin, stop).
  [[nodiscard]] std::pair<Index, Index> pieces_in(Index begin, Index stop) const {
    return {begin < first + length ? 0 : (begin - first - length) / step + 1,
            stop <= first ? 0 : std::min(count, (stop - first - 1) / step + 1)};
  }
};

/// A view's memory as two nested patterns: its rows or columns, and the elements within one.
struct Lines {
  Comb outer;
  Comb inner;  ///< The elements of the first row or column.

  explicit Lines(const Footprint& view) : outer(), inner() {
    const auto side = [&](Index count, Index stride) {
      return stride == 0 || count == 1 ? std::pair{Index{0}, Index{1}} : std::pair{stride, count};
    };
    const auto [near, far] =
        std::minmax({side(view.rows, view.row_stride), side(view.cols, view.col_stride)});
    const Index size = view.element_size;
    inner = near.first <= 1 ? Comb{view.first, 1, near.second * size, size}
                            : Comb{view.first, near.second, size, near.first * size};
    outer = {view.first, far.second, inner.end() - view.first,
             std::max(far.first, Index{1}) * size};
  }

  [[nodiscard]] Comb line(Index i) const {
    return {inner.first + i * outer.step, inner.count, inner.length, inner.step};
  }
};

/// Returns whether confirm(i, j) holds for any piece i of `a` that overlaps a piece j of `b`.
template <class Confirm>
bool any_meeting(const Comb& a, const Comb& b, Confirm confirm) {
  const auto [a_begin, a_end] = a.pieces_in(b.first, b.end());
  for (Index i = a_begin; i < a_end; ++i) {
    const Index start = a.first + i * a.step;
    const auto [b_begin, b_end] = b.pieces_in(start, start + a.length);
    for (Index j = b_begin; j < b_end; ++j) {
      if (confirm(i, j)) {
        return true;
      }
    }
    if (a.step == b.step && b_begin >= b_end) {
      return false;  // all further pieces fall into gaps too
    }
  }
  return false;
}

bool overlap(const Footprint& a, const Footprint& b) {
  if (a.empty() || b.empty() || a.end() <= b.first || b.end() <= a.first) {
    return false;
  }
  const Lines one(a);
  const Lines other(b);
  return any_meeting(one.outer, other.outer, [&](Index i, Index j) {
    return any_meeting(one.line(i), other.line(j), [](Index, Index) { return true; });
  });
}

bool repeats_an_element(const Footprint& view) {
  if (view.empty()) {
    return false;
  }
  if (view.row_stride == 0 || view.col_stride == 0) {
    return (view.row_stride == 0 && view.rows > 1) || (view.col_stride == 0 && view.cols > 1);
  }
  if (view.rows == 1 || view.row_stride > (view.cols - 1) * view.col_stride) {
    return false;
  }
  // Two elements coincide if the least row and column steps of equal distance both fit the view.
  const Index common = std::gcd(view.row_stride, view.col_stride);
  return view.col_stride / common < view.rows && view.row_stride / common < view.cols;
}

std::string offset_text(Index bytes) {
  if (bytes == 0) {
    return "at the same address";
  }
  return to_string(std::abs(bytes)) + (bytes < 0 ? " bytes before it" : " bytes after it");
}

struct Use {
  Footprint memory;
  Index product;
  bool is_output;
};

/// Drops the views in `open` that end before `use` starts, and throws if another overlaps it.
void require_clear_of(std::vector<const Use*>& open, const Use& use) {
  std::erase_if(open, [&](const Use* other) { return other->memory.end() <= use.memory.first; });
  for (const Use* other : open) {
    if (overlap(other->memory, use.memory)) {
      const auto [out, hit] = use.is_output ? std::pair(&use, other) : std::pair(other, &use);
      throw ShapeError("the output of product " + to_string(out->product) + " overlaps " +
                       (hit->is_output ? "the output" : "an input") + " of product " +
                       to_string(hit->product) + "; give it memory of its own");
    }
  }
}

void sweep(std::vector<Use>& uses) {
  std::erase_if(uses, [](const Use& use) { return use.memory.empty(); });
  std::ranges::stable_sort(uses, {}, [](const Use& use) { return use.memory.first; });
  std::vector<const Use*> inputs;
  std::vector<const Use*> outputs;
  for (const Use& use : uses) {
    require_clear_of(outputs, use);
    if (use.is_output) {
      require_clear_of(inputs, use);
    }
    (use.is_output ? outputs : inputs).push_back(&use);
  }
}

}  // namespace

void require_separate(std::initializer_list<Footprint> inputs, const Footprint& out) {
  if (repeats_an_element(out)) {
    throw ShapeError("the output of " + shape_text(out.rows, out.cols) + " with strides " +
                     to_string(out.row_stride) + " and " + to_string(out.col_stride) +
                     " overlaps itself");
  }
  for (const Footprint& in : inputs) {
    if (overlap(out, in)) {
      throw ShapeError("the output of " + shape_text(out.rows, out.cols) +
                       " overlaps an input of " + shape_text(in.rows, in.cols) + " that starts " +
                       offset_text(in.first - out.first) + "; give it memory of its own");
    }
  }
}

template <class T>
void require_separate(std::span<const Product<T>> products) {
  if (products.size() < 2) {
    return;
  }
  std::vector<Use> uses;
  uses.reserve(3 * products.size());
  for (Index i = 0; i < std::ssize(products); ++i) {
    uses.push_back({products[i].a, i, false});
    uses.push_back({products[i].b, i, false});
    uses.push_back({products[i].c, i, true});
  }
  sweep(uses);
}

template void require_separate(std::span<const Product<float>> products);
template void require_separate(std::span<const Product<double>> products);

}  // namespace kinplace::detail

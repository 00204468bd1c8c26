#include <array>
#include <new>
#include <numeric>
#include <string>

#include <unistd.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/kernels/subtrees.hpp>

#include "kernels/checks.hpp"
#include "kernels/exact/partials.hpp"
#include "kernels/subtrees/covers.hpp"

namespace kinplace {
namespace detail {
namespace {

class OneProcess : public CoverRanks {
 public:
  void require_room(Index ranges) const override {
    if (3 * ranges * Index{sizeof(RowRange)} > memory_) {
      throw std::bad_alloc();
    }
  }

 private:
  Index memory_ = Index{::sysconf(_SC_PHYS_PAGES)} * ::sysconf(_SC_PAGESIZE);
};

void require_entities(std::span<const std::int32_t> entities, Index count) {
  for (const std::int32_t entity : entities) {
    if (entity < 0 || entity >= count) {
      throw ShapeError("there is no entity " + std::to_string(entity) + " among " +
                       std::to_string(count));
    }
  }
}

/// The tops' covers as ranges of the rows of values, once those are in the order of positions.
struct CoveredRows {
  CoveredRows(const Segments& children, std::span<const std::int32_t> entities,
              std::span<const std::int32_t> tops) {
    std::vector<Address> parents;
    std::vector<Index> offsets{0};
    for (std::int32_t entity = 0; entity < children.count(); ++entity) {
      if (children.size(entity) > 0) {
        parents.push_back({0, entity});
        offsets.push_back(children.offsets[entity + 1]);
      }
    }
    Covers covers = find_covers(OneProcess(), children.count(), {offsets, children.rows}, parents);
    std::vector<std::int32_t> before(children.count() + 1);
    for (const std::int32_t entity : entities) {
      ++before[covers.positions[entity]];
    }
    std::partial_sum(before.begin(), before.end(), before.begin());
    order.resize(entities.size());
    for (std::int32_t row = 0; row < std::ssize(entities); ++row) {
      order[--before[covers.positions[entities[row]]]] = row;
    }
    for (const std::int32_t top : tops) {
      const std::array alone{RowRange{covers.positions[top], covers.positions[top] + 1}};
      const std::span<const RowRange> cover = covers.ranges[top];
      for (const auto& [begin, end] : cover.empty() ? alone : cover) {
        if (before[begin] < before[end]) {
          ranges.push_back({before[begin], before[end]});
        }
      }
      ends.push_back(ranges.size());
    }
  }

  [[nodiscard]] std::span<const RowRange> of_top(Index at) const {
    return std::span(ranges).subspan(ends[at], ends[at + 1] - ends[at]);
  }

  std::vector<std::int32_t> order;
  std::vector<RowRange> ranges;
  std::vector<std::size_t> ends{0};
};

template <class T>
void finish_subtree(Op op, std::span<const RowRange> cover, MatrixView<T> out, Index row) {
  if constexpr (!std::is_integral_v<T>) {
    Index count = 0;
    for (const auto& [begin, end] : cover) {
      count += end - begin;
    }
    for (Index col = 0; col < out.cols(); ++col) {
      out(row, col) = canonical(static_cast<T>(finish(op, out(row, col), count)));
    }
  }
}

}  // namespace
}  // namespace detail

template <class T>
void reduce_subtrees(const Segments& children, std::span<const std::int32_t> entities,
                     std::type_identity_t<MatrixView<const T>> x, Op op,
                     std::span<const std::int32_t> tops, MatrixView<T> out) {
  detail::require_segments(children, children.count());
  detail::require_entities(entities, children.count());
  detail::require_entities(tops, children.count());
  detail::require_shape("the values", x, std::ssize(entities), x.cols());
  detail::require_shape("the result", out, std::ssize(tops), x.cols());
  if (std::is_integral_v<T> && op == Op::mean) {
    throw ShapeError("integers have no mean; convert them to doubles");
  }
  const detail::CoveredRows covered(children, entities, tops);
  const detail::IntegerCode<T> code(detail::combining_op(op), x);
  const Index batch = code.batch(x.rows(), x.cols());
  for (Index col = 0; col < x.cols(); col += batch) {
    const Index cols = std::min(batch, x.cols() - col);
    const MatrixView<const T> in = x.block(0, col, x.rows(), cols);
    const MatrixView<T> result = out.block(0, col, out.rows(), cols);
    std::vector<std::int64_t> words(cols * code.words_per_value());
    const detail::RangeTable table(
        detail::combining_op(op), x.rows(), std::ssize(words),
        [&](Index row, std::int64_t* to) { code.encode(in, covered.order[row], to); });
    for (Index row = 0; row < out.rows(); ++row) {
      table.combine(covered.of_top(row), words.data());
      code.decode(words.data(), result, row);
      detail::finish_subtree(op, covered.of_top(row), result, row);
    }
  }
}

template void reduce_subtrees(const Segments&, std::span<const std::int32_t>,
                              MatrixView<const float>, Op, std::span<const std::int32_t>,
                              MatrixView<float>);
template void reduce_subtrees(const Segments&, std::span<const std::int32_t>,
                              MatrixView<const double>, Op, std::span<const std::int32_t>,
                              MatrixView<double>);
template void reduce_subtrees(const Segments&, std::span<const std::int32_t>,
                              MatrixView<const std::int64_t>, Op, std::span<const std::int32_t>,
                              MatrixView<std::int64_t>);

}  // namespace kinplace

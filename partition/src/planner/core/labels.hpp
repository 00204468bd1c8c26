#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "planner/core/lists.hpp"

namespace kinplace::detail {

/// The label of an element that is left out.
inline constexpr std::int32_t unlabelled = -1;

/// A label from 0 to `count` - 1, or `unlabelled`, for every element. All methods are parallel.
struct Labels {
  std::vector<std::int32_t> of;
  std::int32_t count = 0;

  /// Gives each element that `keep` accepts a label of its own, in order.
  template <class Predicate>
  [[nodiscard]] static Labels select(std::int32_t size, const Predicate& keep) {
    Labels labels{.of = std::vector<std::int32_t>(size)};
    for_each_index(size, [&](std::int32_t element) { labels.of[element] = keep(element) ? 1 : 0; });
    labels.count = prefix_sums<std::int32_t>(labels.of);
    for_each_index(size, [&](std::int32_t element) {
      labels.of[element] = keep(element) ? labels.of[element] : unlabelled;
    });
    return labels;
  }

  /// Labels the elements by their leaders, in the order of those. A leader is its own leader.
  [[nodiscard]] static Labels by_leader(std::span<const std::int32_t> leader_of);

  /// Returns for each element the value of its label, or `unlabelled` if it is left out.
  [[nodiscard]] std::vector<std::int32_t> expand(std::span<const std::int32_t> by_label) const;
  /// Returns for each label the value that its elements share.
  [[nodiscard]] std::vector<std::int32_t> condense(std::span<const std::int32_t> by_element) const;
  /// Returns for each label the sum over its elements.
  [[nodiscard]] std::vector<std::int64_t> sum(std::span<const std::int64_t> by_element) const;
  /// Returns the elements of each label, in ascending order.
  [[nodiscard]] RaggedArray<std::int32_t> members() const;
};

/// Returns for each of `count` labels the sum of `values` over the elements that have it. Without
/// values, each element counts as 1.
[[nodiscard]] std::vector<std::int64_t> sum_by_label(std::span<const std::int32_t> label_of,
                                                     std::int32_t count,
                                                     std::span<const std::int64_t> values = {});

}  // namespace kinplace::detail

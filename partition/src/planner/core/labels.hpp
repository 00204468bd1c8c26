#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kinplace::detail {

/// The label of an element that is left out.
inline constexpr std::int32_t unlabelled = -1;

/// A label from 0 to `count` - 1, or `unlabelled`, for every element.
struct Labels {
  std::vector<std::int32_t> of;
  std::int32_t count = 0;

  /// Gives each element that `keep` accepts a label of its own, in order.
  template <class Predicate>
  [[nodiscard]] static Labels select(std::int32_t size, Predicate keep) {
    Labels labels{.of = std::vector<std::int32_t>(size)};
    for (std::int32_t element = 0; element < size; ++element) {
      labels.of[element] = keep(element) ? labels.count++ : unlabelled;
    }
    return labels;
  }

  /// For each element, the value of its label; `unlabelled` for one that is left out.
  [[nodiscard]] std::vector<std::int32_t> expand(std::span<const std::int32_t> by_label) const {
    std::vector<std::int32_t> by_element(of.size());
    for (std::size_t element = 0; element < of.size(); ++element) {
      by_element[element] = of[element] == unlabelled ? unlabelled : by_label[of[element]];
    }
    return by_element;
  }

  /// For each label, the value that its elements share.
  [[nodiscard]] std::vector<std::int32_t> condense(std::span<const std::int32_t> by_element) const {
    std::vector<std::int32_t> by_label(count);
    for (std::size_t element = 0; element < of.size(); ++element) {
      if (of[element] != unlabelled) {
        by_label[of[element]] = by_element[element];
      }
    }
    return by_label;
  }

  /// For each label, the sum over its elements.
  [[nodiscard]] std::vector<std::int64_t> sum(std::span<const std::int64_t> by_element) const {
    std::vector<std::int64_t> by_label(count, 0);
    for (std::size_t element = 0; element < of.size(); ++element) {
      if (of[element] != unlabelled) {
        by_label[of[element]] += by_element[element];
      }
    }
    return by_label;
  }
};

}  // namespace kinplace::detail

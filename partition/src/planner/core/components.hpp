#pragma once

#include <cstdint>
#include <span>

#include <boost/pending/disjoint_sets.hpp>

#include "planner/core/labels.hpp"

namespace kinplace::detail {

/// Connected components by Boost.Graph's incremental method, which stores no edges.
class ComponentFinder {
 public:
  explicit ComponentFinder(std::int32_t size) : ranks_(size, 0), parents_(size) {
    for (std::int32_t element = 0; element < size; ++element) {
      sets().make_set(element);
    }
  }

  void join(std::int32_t a, std::int32_t b) { sets().union_set(a, b); }

  void join(std::span<const std::int32_t> group) {
    for (std::size_t i = 1; i < group.size(); ++i) {
      join(group[i], group[0]);
    }
  }

  /// Labels the components in the order of their first elements.
  [[nodiscard]] Labels labels() {
    Labels labels{.of = std::vector<std::int32_t>(parents_.size(), unlabelled)};
    for (std::int32_t element = 0; element < std::ssize(parents_); ++element) {
      auto& label = labels.of[sets().find_set(element)];
      if (label == unlabelled) {
        label = labels.count++;
      }
      labels.of[element] = label;
    }
    return labels;
  }

 private:
  using Sets = boost::disjoint_sets<std::uint8_t*, std::int32_t*, boost::find_with_path_halving>;
  Sets sets() { return {ranks_.data(), parents_.data()}; }

  std::vector<std::uint8_t> ranks_;
  std::vector<std::int32_t> parents_;
};

}  // namespace kinplace::detail

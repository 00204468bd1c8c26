#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <boost/pending/disjoint_sets.hpp>

namespace kinplace::detail {

/// A label from 0 for every element, in order of first appearance.
struct Labels {
  std::vector<std::int32_t> of;
  std::int32_t count = 0;
};

/// Connected components by Boost.Graph's incremental method, which stores no edges.
class ComponentFinder {
 public:
  explicit ComponentFinder(std::int32_t size) : size_(size), sets_(size) {}

  /// Returns whether the two were apart.
  bool join(std::int32_t a, std::int32_t b) {
    const auto root_a = sets_.find_set(a);
    const auto root_b = sets_.find_set(b);
    if (root_a != root_b) {
      sets_.link(root_a, root_b);
    }
    return root_a != root_b;
  }

  void join(std::span<const std::int32_t> group) {
    for (std::size_t i = 1; i < group.size(); ++i) {
      join(group[i], group[0]);
    }
  }

  [[nodiscard]] Labels labels() {
    Labels labels{.of = std::vector<std::int32_t>(size_, -1)};
    for (std::int32_t element = 0; element < size_; ++element) {
      auto& label = labels.of[sets_.find_set(element)];
      if (label < 0) {
        label = labels.count++;
      }
      labels.of[element] = label;
    }
    return labels;
  }

 private:
  std::int32_t size_;
  boost::disjoint_sets_with_storage<> sets_;
};

}  // namespace kinplace::detail

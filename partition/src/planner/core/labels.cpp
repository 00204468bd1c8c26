#include "planner/core/labels.hpp"

namespace kinplace::detail {

Labels Labels::by_leader(std::span<const std::int32_t> leader_of) {
  const auto size = static_cast<std::int32_t>(leader_of.size());
  Labels labels = select(size, [&](std::int32_t element) { return leader_of[element] == element; });
  for_each_index(size, [&](std::int32_t element) {
    if (leader_of[element] != element) {
      labels.of[element] = labels.of[leader_of[element]];
    }
  });
  return labels;
}

std::vector<std::int32_t> Labels::expand(std::span<const std::int32_t> by_label) const {
  std::vector<std::int32_t> by_element(of.size());
  for_each_index(std::ssize(of), [&](std::int32_t element) {
    by_element[element] = of[element] == unlabelled ? unlabelled : by_label[of[element]];
  });
  return by_element;
}

std::vector<std::int32_t> Labels::condense(std::span<const std::int32_t> by_element) const {
  std::vector<std::int32_t> by_label(count);
  for_each_index(std::ssize(of), [&](std::int32_t element) {
    if (of[element] != unlabelled) {
      store_shared(by_label[of[element]], by_element[element]);
    }
  });
  return by_label;
}

std::vector<std::int64_t> Labels::sum(std::span<const std::int64_t> by_element) const {
  return sum_by_label(of, count, by_element);
}

RaggedArray<std::int32_t> Labels::members() const {
  const auto size = static_cast<std::int32_t>(of.size());
  return group_by_key<std::int32_t>(count, size, size, [&](std::int32_t element, const auto& emit) {
    if (of[element] != unlabelled) {
      emit(of[element], element);
    }
  });
}

std::vector<std::int64_t> sum_by_label(std::span<const std::int32_t> label_of, std::int32_t count,
                                       std::span<const std::int64_t> values) {
  const std::int32_t parts = count_parts(std::ssize(label_of), 4 * std::int64_t{count});
  std::vector<std::vector<std::int64_t>> sums(parts);
  for_parts(std::ssize(label_of), parts, [&](int part, std::int32_t begin, std::int32_t end) {
    std::vector<std::int64_t> own(count, 0);
    for (std::int32_t element = begin; element < end; ++element) {
      if (label_of[element] != unlabelled) {
        own[label_of[element]] += values.empty() ? 1 : values[element];
      }
    }
    sums[part] = std::move(own);
  });
  for (const std::vector<std::int64_t>& more : std::span(sums).subspan(1)) {
    for_each_index(count, [&](std::int32_t label) { sums.front()[label] += more[label]; });
  }
  return std::move(sums.front());
}

}  // namespace kinplace::detail

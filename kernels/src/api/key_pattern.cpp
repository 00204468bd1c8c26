#include "api/key_pattern.hpp"

#include <numeric>
#include <string>
#include <utility>

#include <kinplace/kernels/errors.hpp>

#include "kernels/gpu_buffers.hpp"

namespace kinplace {
namespace {

using detail::SortedKeys;
using std::to_string;

/// Returns the count of key s at index s + 2, so that the counting sort can make offsets in place.
template <class Key>
std::vector<Index> shifted_counts(std::span<const Key> keys, Index key_count) {
  std::vector<Index> counts;
  if (key_count < 0 || std::cmp_greater(key_count, counts.max_size() - 2)) {
    throw ShapeError("there cannot be " + to_string(key_count) + " keys");
  }
  counts.resize(key_count + 2);
  for (const Key& key : keys) {
    if (key < 0 || key >= key_count) {
      throw ShapeError("row " + to_string(&key - keys.data()) + " has the key " + to_string(key) +
                       ", but keys must be at least 0 and below " + to_string(key_count));
    }
    ++counts[Index{key} + 2];
  }
  return counts;
}

template <class Key, class Row>
void place_rows(std::span<const Key> keys, std::span<Index> cursors, std::vector<Row>& rows) {
  rows.resize(keys.size());
  for (std::size_t row = 0; row < keys.size(); ++row) {
    rows[cursors[keys[row]]++] = static_cast<Row>(row);
  }
}

template <class Key>
std::shared_ptr<const SortedKeys> counting_sort(std::span<const Key> keys, Index key_count) {
  detail::require_on_host("keys", {keys.data()});
  auto sorted = std::make_shared<SortedKeys>();
  std::vector<Index>& offsets = sorted->offsets = shifted_counts(keys, key_count);
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  if (std::in_range<std::int32_t>(keys.size())) {
    place_rows(keys, std::span(offsets).subspan(1), sorted->rows);
  } else {
    place_rows(keys, std::span(offsets).subspan(1), sorted->wide_rows);
  }
  offsets.pop_back();
  return sorted;
}

}  // namespace

KeyPattern::KeyPattern(std::span<const std::int32_t> keys, Index key_count)
    : sorted_(counting_sort(keys, key_count)) {}

KeyPattern::KeyPattern(std::span<const std::int64_t> keys, Index key_count)
    : sorted_(counting_sort(keys, key_count)) {}

KeyPattern::KeyPattern(std::shared_ptr<const SortedKeys> sorted) : sorted_(std::move(sorted)) {}

const SortedKeys& KeyPattern::sorted() const {
  static const SortedKeys moved_from;
  return sorted_ ? *sorted_ : moved_from;
}

}  // namespace kinplace

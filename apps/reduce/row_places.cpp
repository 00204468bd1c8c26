#include "reduce/row_places.hpp"

#include <boost/sort/spreadsort/integer_sort.hpp>

namespace kinplace::app {

std::vector<RowPlace> row_places(std::span<const std::int64_t> rows) {
  std::vector<RowPlace> places(rows.size());
  for (std::int64_t place = 0; place < std::ssize(rows); ++place) {
    places[place] = {rows[place], place};
  }
  boost::sort::spreadsort::integer_sort(
      places.begin(), places.end(),
      [](const RowPlace& each, unsigned shift) { return each.row >> shift; },
      [](const RowPlace& a, const RowPlace& b) { return a.row < b.row; });
  return places;
}

}  // namespace kinplace::app

#include "formats/common/pairings.hpp"

#include <fmt/format.h>

#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {

void Pairings::add(std::span<const EntityIndex> firsts, std::span<const EntityIndex> seconds,
                   std::string_view file_name, std::int64_t line) {
  const std::int64_t pairs = std::ssize(firsts) * std::ssize(seconds);
  pair_count_ += pairs;
  crossed_count_ += firsts.size() > 1 && seconds.size() > 1 ? pairs : 0;
  if (crossed_count_ > max_crossed_links) {
    refuse_line(file_name, line,
                fmt::format("joining each of {} entities to each of {} makes over {} such links in "
                            "all; put one entity between the two sides",
                            firsts.size(), seconds.size(), max_crossed_links));
  }
  if (pair_count_ > max_rows) {
    refuse_line(file_name, line, fmt::format("a file can have at most {} links", max_rows));
  }
  if (pairs == 0) {
    sizes_.emplace_back();
    return;
  }
  sizes_.push_back(
      {static_cast<std::int32_t>(firsts.size()), static_cast<std::int32_t>(seconds.size())});
  entities_.insert(entities_.end(), firsts.begin(), firsts.end());
  entities_.insert(entities_.end(), seconds.begin(), seconds.end());
}

std::size_t Pairings::statement_of(std::int64_t pair) const {
  std::size_t statement = 0;
  while ((pair -= std::int64_t{sizes_[statement].firsts} * sizes_[statement].seconds) >= 0) {
    ++statement;
  }
  return statement;
}

}  // namespace kinplace::detail

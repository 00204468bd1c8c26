#include "formats/machines/host_list.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

struct Range {
  std::int64_t first = 0;
  std::int64_t last = 0;
  /// The width that numbers are zero-padded to, which is that of the first number as written.
  std::size_t width = 0;
};

/// A piece of a host pattern: plain text, then the ranges of any brackets that follow it.
struct Part {
  std::string_view text{};
  std::vector<Range> ranges{};
};

using Pattern = std::vector<Part>;

bool is_name_letter(char letter) {
  constexpr std::string_view marks = "-_.:%";  // : and % occur in IPv6 addresses
  return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z') || marks.find(letter) != std::string_view::npos;
}

std::size_t widest(const std::vector<Range>& ranges) {
  std::size_t width = 0;
  for (const Range& range : ranges) {
    width = std::max({width, range.width, fmt::format_int(range.last).size()});
  }
  return width;
}

class HostListParser {
 public:
  HostListParser(std::string_view list, std::string_view location)
      : list_(list), rest_(list), location_(location) {}

  /// Calls visit(pattern, number of its names) for each pattern, and returns the total number.
  template <class Visit>
  std::int64_t parse(Visit visit) {
    std::int64_t hosts = 0;
    while (!rest_.empty()) {
      if (rest_.front() == ',') {
        rest_.remove_prefix(1);
        continue;
      }
      const Pattern pattern = parse_pattern();
      const std::int64_t names = count_names(pattern);
      hosts = checked_count(hosts + names);
      visit(pattern, names);
    }
    if (hosts == 0) {
      fail("names no host");
    }
    return hosts;
  }

 private:
  Pattern parse_pattern() {
    Pattern pattern;
    std::size_t length = 0;
    while (!rest_.empty() && rest_.front() != ',' && length <= max_host_name_size) {
      Part& part = pattern.emplace_back();
      part.text = rest_.substr(0, std::ranges::find_if_not(rest_, is_name_letter) - rest_.begin());
      rest_.remove_prefix(part.text.size());
      length += part.text.size();
      if (rest_.starts_with('[')) {
        part.ranges = parse_brackets();
        length += widest(part.ranges);
      } else if (!rest_.empty() && rest_.front() != ',') {
        fail(fmt::format("has {}, which no host name has", in_quotes(rest_.substr(0, 1))));
      }
    }
    if (length > max_host_name_size) {
      fail(fmt::format("has a name of more than {} letters", max_host_name_size));
    }
    return pattern;
  }

  std::vector<Range> parse_brackets() {
    const std::size_t close = rest_.find(']');
    if (close == std::string_view::npos) {
      fail("has a [ with no ]");
    }
    std::vector<Range> ranges;
    std::ignore = checked_count(std::ranges::count(rest_.substr(0, close), ','));
    for (const std::string_view text : split(rest_.substr(1, close - 1), ",")) {
      ranges.push_back(parse_range(text));
    }
    if (ranges.empty()) {
      fail("has brackets with no number");
    }
    rest_.remove_prefix(close + 1);
    return ranges;
  }

  [[nodiscard]] Range parse_range(std::string_view text) const {
    const std::size_t dash = text.find('-');
    const std::string_view start = text.substr(0, dash);
    const auto first = parse_whole_number(start);
    const auto last =
        dash == std::string_view::npos ? first : parse_whole_number(text.substr(dash + 1));
    if (!first || !last || *last < *first) {
      fail(fmt::format("has the range {}; write a number, or two in rising order, as in n[01-16]",
                       in_quotes(text)));
    }
    return {*first, *last, start.size()};
  }

  [[nodiscard]] std::int64_t count_names(const Pattern& pattern) const {
    std::int64_t names = 1;
    for (const Part& part : pattern) {
      std::int64_t numbers = part.ranges.empty() ? 1 : 0;
      for (const Range& range : part.ranges) {
        numbers = checked_count(numbers + (range.last - range.first + 1));
      }
      names = checked_count(names * numbers);
    }
    return names;
  }

  [[nodiscard]] std::int64_t checked_count(std::int64_t hosts) const {
    if (hosts > max_listed_nodes) {
      fail(fmt::format("names more than {} hosts; check its ranges", max_listed_nodes));
    }
    return hosts;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}{} {}", location_, in_quotes(list_), cause));
  }

  std::string_view list_;
  std::string_view rest_;
  std::string_view location_;
};

/// Returns each of `names` followed by each expansion of `part`.
std::vector<std::string> extend(const std::vector<std::string>& names, const Part& part) {
  std::vector<std::string> longer;
  for (const std::string& name : names) {
    if (part.ranges.empty()) {
      longer.push_back(name + std::string(part.text));
    }
    for (const Range& range : part.ranges) {
      for (std::int64_t number = range.first; number <= range.last; ++number) {
        longer.push_back(fmt::format("{}{}{:0{}}", name, part.text, number, range.width));
      }
    }
  }
  return longer;
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list, std::string_view location) {
  std::vector<std::string> hosts;
  hosts.reserve(count_hosts(list, location));
  HostListParser(list, location).parse([&hosts](const Pattern& pattern, std::int64_t) {
    std::vector<std::string> names(1);
    for (const Part& part : pattern) {
      names = extend(names, part);
    }
    std::ranges::move(names, std::back_inserter(hosts));
  });
  return hosts;
}

std::int64_t count_hosts(std::string_view list, std::string_view location) {
  return HostListParser(list, location).parse([](const Pattern&, std::int64_t) {});
}

std::int64_t count_slots(std::string_view list, std::string_view location) {
  std::int64_t slots = 0;
  HostListParser(list, location).parse([&](const Pattern& pattern, std::int64_t names) {
    std::string first;
    for (const Part& part : pattern) {
      first.append(part.text).append(part.ranges.empty() ? ""
                                                         : fmt::format("{}", part.ranges[0].first));
    }
    std::string_view host = first;
    slots += names * std::min(take_slot_count(host, location).value_or(1), max_listed_nodes + 1);
  });
  return slots;
}

void require_listable(std::int64_t nodes, std::string_view location) {
  if (nodes > max_listed_nodes) {
    throw InputError(fmt::format("{}that makes more than {} nodes; check the counts and ranges",
                                 location, max_listed_nodes));
  }
}

std::optional<std::int64_t> take_slot_count(std::string_view& word, std::string_view location) {
  const auto colons = std::ranges::count(word, ':');
  const std::string_view host = word.substr(word.find('@') + 1);
  const bool is_address =
      (colons == 7 || word.find("::") != std::string_view::npos) &&
      host.substr(0, host.find('%')).find_first_not_of("0123456789abcdefABCDEF:.") ==
          std::string_view::npos;
  if (colons == 0 || is_address) {
    return std::nullopt;
  }
  const std::size_t colon = word.find(':');
  const std::optional<std::int64_t> count = parse_whole_number(word.substr(colon + 1));
  if (!count || colon == 0) {
    throw InputError(fmt::format("{}{} must be HOST or HOST:N, with N a whole number, 0 or more",
                                 location, in_quotes(word)));
  }
  word = word.substr(0, colon);
  return count;
}

}  // namespace kinplace::detail

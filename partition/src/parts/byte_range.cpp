#include "parts/byte_range.hpp"

#include <array>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "partition/tables/record_splitter.hpp"
#include "partition/text/input_limits.hpp"
#include "parts/line_ends.hpp"

namespace kinplace::detail {
namespace {

constexpr std::size_t scanned_at_once = std::size_t{1} << 17;

/// Calls visit(lines) on consecutive pieces of the range until it returns false. A piece ends
/// within a line only if that is too long for a CSV file.
template <class Visit>
void for_whole_lines(ByteRange range, const Visit& visit) {
  std::string buffer(scanned_at_once, '\0');
  for (bool goes_on = true; goes_on && range.begin < range.end;) {
    const std::string_view text(buffer.data(), ByteRange(range).take(buffer));
    std::size_t size = text.size() < buffer.size() ? text.size() : size_through_last(text);
    if (size == 0 && text.size() <= max_line_size) {
      buffer.resize(2 * buffer.size());
    } else {
      size = size == 0 ? text.size() - 1 : size;
      goes_on = visit(text.substr(0, size));
      range.begin += static_cast<std::int64_t>(size);
    }
  }
}

/// Returns the start of the first line that starts in [from, to), or -1. `from` is above 0.
std::int64_t first_line_start(ByteRange range, std::int64_t from, std::int64_t to) {
  std::string buffer(scanned_at_once, '\0');
  for (std::int64_t at = from - 1; at + 1 < to; at += std::ssize(buffer) - 1) {
    range.begin = at;
    std::string_view text(buffer.data(), range.take(buffer));
    if (text.find_first_of("\n\r") < buffer.size() - 1) {
      take_line(text);
      at += text.data() - buffer.data();
      return at < to ? at : -1;
    }
  }
  return -1;
}

/// Collective. Gives each rank the bytes from its `begin` to the next, or none if that is -1.
void take_up_to_next(const Peers& peers, std::int64_t begin, std::int64_t size, ByteRange& range) {
  const std::vector<std::int64_t> begins = peers.all(begin);
  const auto next = std::find_if(begins.begin() + peers.rank() + 1, begins.end(),
                                 [](std::int64_t other) { return other >= 0; });
  range.end = next == begins.end() ? size : *next;
  range.begin = begin < 0 ? range.end : begin;
}

/// What a rank learns of its lines before it knows whether they start inside quotes.
struct Survey {
  std::int64_t lines = 0;
  /// Whether they end inside quotes, if they start outside (0) or inside (1).
  std::array<bool, 2> ends_quoted{false, true};
};

Survey survey(const ByteRange& range, char delimiter) {
  Survey found;
  auto& [from_outside, from_inside] = found.ends_quoted;
  const RecordSplitter splitter(delimiter);
  for_whole_lines(range, [&](std::string_view lines) {
    found.lines += count_line_ends(lines);
    if (delimiter != 0) {
      const bool have_met = from_outside == from_inside;
      from_outside = splitter.follow_quotes(lines, from_outside);
      from_inside = have_met ? from_outside : splitter.follow_quotes(lines, from_inside);
    }
    return true;
  });
  return found;
}

/// Returns where the first record starts in a range that starts inside quotes, or -1, and adds the
/// lines before it to `line`.
std::int64_t skip_open_record(const ByteRange& range, char delimiter, std::int64_t& line) {
  const RecordSplitter splitter(delimiter);
  std::int64_t begin = range.begin;
  bool is_quoted = true;
  const char* line_end = nullptr;
  for_whole_lines(range, [&](std::string_view lines) {
    is_quoted = splitter.follow_quotes(lines, is_quoted, [&](std::string_view outside) {
      const std::size_t at = outside.find_first_of("\n\r");
      line_end = line_end == nullptr && at < outside.size() ? &outside[at] : line_end;
    });
    if (line_end != nullptr) {
      std::string_view rest(line_end, lines.end());
      take_line(rest);
      lines.remove_suffix(rest.size());
    }
    line += count_line_ends(lines);
    begin += std::ssize(lines);
    return line_end == nullptr;
  });
  return line_end == nullptr ? -1 : begin;
}

}  // namespace

std::size_t ByteRange::take(std::span<char> buffer) {
  const auto wanted = static_cast<std::size_t>(std::min(std::ssize(buffer), end - begin));
  for (std::size_t done = 0; done < wanted;) {
    const ssize_t count = ::pread(descriptor, &buffer[done], wanted - done, begin);
    if (count > 0) {
      done += count;
      begin += count;
    } else if (count == 0 || errno != EINTR) {
      throw InputError(
          fmt::format("cannot read {}: {}", file_name,
                      count == 0 ? "it shrank while it was read" : last_system_error()));
    }
  }
  return wanted;
}

std::int64_t take_own_rows(const Peers& peers, RowsStart start, ByteRange& range) {
  const std::int64_t size = range.end;
  const Firsts even = even_firsts(size - start.offset, peers.size());
  const std::int64_t from = start.offset + even[peers.rank()];
  const std::int64_t to = start.offset + even[peers.rank() + 1];
  take_up_to_next(peers, from == start.offset ? from : first_line_start(range, from, to), size,
                  range);

  const bool is_last = peers.rank() + 1 == peers.size();
  const std::vector<Survey> surveys =
      peers.all(is_last ? Survey() : survey(range, start.delimiter));
  std::int64_t line = start.line;
  bool is_quoted = false;
  for (const Survey& earlier : std::span(surveys).first(peers.rank())) {
    line += earlier.lines;
    is_quoted = earlier.ends_quoted[is_quoted ? 1 : 0];
  }
  take_up_to_next(peers, is_quoted ? skip_open_record(range, start.delimiter, line) : range.begin,
                  size, range);
  return line;
}

}  // namespace kinplace::detail

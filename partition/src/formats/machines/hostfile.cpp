#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/machines/host_list.hpp"
#include "formats/machines/readers.hpp"
#include "formats/machines/slots.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {
namespace {

// Open MPI's keywords for slot counts, with underscores for hyphens.
constexpr std::string_view slot_keys = "slots count cpu";
constexpr std::string_view most_slot_keys =
    "max_slots slots_max max_count count_max max_cpu cpu_max";
/// Keywords that tell a launcher how to reach a host or bind a rank, and are ignored here.
constexpr std::string_view launcher_keys = "username user_name user port ifhn binding";

/// Splits a line into words, and joins "slots = 4" into one.
std::vector<std::string> words_of(std::string_view line) {
  std::vector<std::string> words;
  for (const std::string_view word : split_words(without_comment(line))) {
    if (words.size() > 1 && (word.starts_with('=') || words.back().ends_with('='))) {
      words.back() += word;
    } else {
      words.emplace_back(word);
    }
  }
  return words;
}

class HostfileReader {
 public:
  explicit HostfileReader(const ReadOptions& options) : options_(options) {}

  void read_line(std::string_view line, std::string location) {
    const std::vector<std::string> words = words_of(line);
    if (words.empty()) {
      return;
    }
    if (std::exchange(is_first_, false) && words.size() == 1 && is_sinfo_header(words.front())) {
      is_sinfo_ = true;
      return;
    }
    location_ = std::move(location);
    std::string_view hosts = words.front();
    count_ = take_slot_count(hosts, location_);
    most_ = std::nullopt;
    is_mpich_ = is_mpich_ || count_;
    std::for_each(words.begin() + 1, words.end(), [&](const auto& word) { read_setting(word); });
    if (count_ && most_ && *most_ > 0 && *most_ < *count_) {
      fail(fmt::format("{} has {} slots, more than its max_slots of {}; correct one of them",
                       in_quotes(hosts), *count_, *most_));
    }
    // To Open MPI, max_slots=0 means no limit.
    const std::int64_t slots = count_.value_or(std::max<std::int64_t>(most_.value_or(1), 1));
    hosts.remove_prefix(hosts.find('@') + 1);
    const std::int64_t each = std::clamp<std::int64_t>(slots, 1, max_listed_nodes + 1);
    require_listable(listed_ += count_hosts(hosts, location_) * each, location_);
    entries_.push_back({std::string(hosts), slots, location_});
  }

  [[nodiscard]] std::vector<Node> nodes(std::string_view file_name) const {
    const Slots slots = expand();
    if (is_mpich_) {
      return slots.nodes(Slots::Order::as_listed);
    }
    if (const std::string* host = slots.scattered_host()) {
      warn(options_, fmt::format("{}: {} is listed again after other hosts; its ranks follow each "
                                 "other all the same, as under Open MPI",
                                 file_name, in_quotes(*host)));
    }
    return slots.nodes(Slots::Order::by_host);
  }

 private:
  /// One line of the hostfile. No ranges are expanded until all lines have been counted.
  struct Entry {
    std::string hosts;
    std::int64_t slots;
    std::string location;
  };

  [[nodiscard]] Slots expand() const {
    Slots slots;
    std::set<std::string> seen;
    for (const Entry& entry : entries_) {
      for (const std::string& host : expand_host_list(entry.hosts, entry.location)) {
        // sinfo lists a node once for each of its partitions.
        if (!is_sinfo_ || seen.insert(host).second) {
          slots.add(host, entry.slots, entry.location);
        }
      }
    }
    return slots;
  }

  void read_setting(std::string_view word) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos) {
      fail(fmt::format(
          "{} follows the host; a line of a hostfile is HOST, HOST slots=N or HOST:N, and a "
          "machine CSV starts with a header such as node,speed,memory",
          in_quotes(word)));
    }
    std::string key = lower_case(word.substr(0, equals));
    std::ranges::replace(key, '-', '_');
    if (is_among(key, slot_keys)) {
      set(count_, word, word.substr(equals + 1));
    } else if (is_among(key, most_slot_keys)) {
      set(most_, word, word.substr(equals + 1));
    } else if (!is_among(key, launcher_keys) && !options_.literal) {
      fail(fmt::format(
          "{} may be meant as slots or max_slots; correct it, or give --literal to ignore it",
          in_quotes(word)));
    }
  }

  void set(std::optional<std::int64_t>& count, std::string_view word, std::string_view digits) {
    if (count) {
      fail(fmt::format("{} gives the count a second time; keep one", in_quotes(word)));
    }
    count = parse_whole_number(digits);
    if (!count) {
      fail(fmt::format("the count in {} must be a whole number, 0 or more", in_quotes(word)));
    }
  }

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(location_ + cause); }

  const ReadOptions& options_;
  std::vector<Entry> entries_;
  std::int64_t listed_ = 0;
  bool is_first_ = true;
  bool is_sinfo_ = false;
  bool is_mpich_ = false;
  // The location, slots and max_slots of the current line.
  std::string location_;
  std::optional<std::int64_t> count_;
  std::optional<std::int64_t> most_;
};

}  // namespace

bool is_sinfo_header(std::string_view line) {
  return is_among(line, "NODELIST HOSTNAMES NODE_ADDR");
}

std::vector<Node> read_hostfile(InputFile file, const ReadOptions& options) {
  const std::string file_name = file.name();
  const std::string text = read_whole_text(std::move(file));
  HostfileReader reader(options);
  std::string_view rest = text;
  for (std::int64_t line = 1; !rest.empty(); ++line) {
    reader.read_line(take_line(rest), locate(file_name, line));
  }
  return reader.nodes(file_name);
}

}  // namespace kinplace::detail

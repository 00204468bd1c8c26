#include <algorithm>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kinplace/partition/errors.hpp>

#include "formats/machines/readers.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {
namespace {

/// The states and flags of nodes that can take no work. Slurm joins a state and flags with +.
constexpr std::string_view unusable_states =
    "down drain drained draining error fail failing future inval invalid_reg maint maintenance "
    "not_responding drng failg offline off disabled dead unavailable unreachable broken no false 0";
/// Fields that administrators fill with free text. The rest of a line after one is ignored.
constexpr std::string_view free_text_keys = "reason comment extra";
/// An upper bound on a node's CPUs, GPUs or MiB, small enough to add and scale without overflow.
constexpr std::int64_t largest_figure = 2'000'000'000;

/// The KEY=VALUE words about one node.
struct SlurmRecord {
  std::string location{};
  /// The value of each key. Keys are in lower case.
  std::map<std::string, std::string_view> values{};

  /// Returns the value of the first of `keys` that has one, or "".
  [[nodiscard]] std::string_view text(std::initializer_list<const char*> keys) const {
    for (const char* key : keys) {
      const auto found = values.find(lower_case(key));
      if (found != values.end() && !found->second.empty() && found->second != "(null)") {
        return found->second;
      }
    }
    return {};
  }

  [[nodiscard]] std::string_view name() const { return text({"NodeName"}); }

  [[nodiscard]] std::int64_t number(std::initializer_list<const char*> keys) const {
    const std::string_view digits = text(keys);
    const std::optional<std::int64_t> value = parse_whole_number(digits);
    if (digits.empty()) {
      fail(fmt::format("has no {}; give the whole output of 'scontrol show nodes'", *keys.begin()));
    }
    if (!value || *value > largest_figure) {
      fail(fmt::format("has the {} {}; it must be a whole number up to {}", *keys.begin(),
                       in_quotes(digits), largest_figure));
    }
    return *value;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}node {} {}", location, in_quotes(name()), cause));
  }
};

void add_values(std::string_view line, SlurmRecord& record) {
  for (const std::string_view word : split_words(line)) {
    if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
      std::string key = lower_case(word.substr(0, equals));
      if (is_among(key, free_text_keys)) {
        return;
      }
      record.values.emplace(std::move(key), word.substr(equals + 1));
    }
  }
}

std::vector<SlurmRecord> read_records(std::string_view text, std::string_view file_name) {
  std::vector<SlurmRecord> records;
  for (std::int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (starts_slurm_record(line)) {
      records.push_back({.location = locate(file_name, number)});
    }
    if (!records.empty()) {
      add_values(line, records.back());
    }
  }
  return records;
}

void drop_repeats(std::vector<std::string>& tags) {
  std::set<std::string> seen;
  std::erase_if(tags, [&seen](const std::string& tag) { return !seen.insert(tag).second; });
}

/// Reads a list such as gpu:a100:2(S:0,1),gpu:1,shard:64. A GPU's type becomes a tag.
void add_gpus(const SlurmRecord& record, Node& node) {
  std::int64_t gpus = 0;
  for (const std::string_view resource : split(record.text({"Gres"}), ",")) {
    const auto fields = split(resource.substr(0, resource.find('(')), ":");
    if (fields.empty() || fields.front() != "gpu") {
      continue;
    }
    const std::optional<std::int64_t> count = parse_whole_number(fields.back());
    gpus = std::min(gpus + count.value_or(1), largest_figure);
    if (fields.size() > (count ? 2 : 1) && count != 0 && fields[1] != "no_consume") {
      node.tags.emplace_back(fields[1]);
    }
  }
  node.gpus = static_cast<int>(gpus);
}

/// Returns the bytes that jobs may use. RealMemory=1 means unconfigured, which gives no limit.
std::optional<std::int64_t> memory_of(const SlurmRecord& record) {
  const std::int64_t all = record.number({"RealMemory"});
  const std::int64_t kept =
      record.text({"MemSpecLimit"}).empty() ? 0 : record.number({"MemSpecLimit"});
  return all == 1 ? std::nullopt : std::optional(std::max<std::int64_t>(all - kept, 0) << 20);
}

Node node_of(const SlurmRecord& record) {
  if (record.name().empty() || record.name().find_first_of("[,") != std::string_view::npos) {
    record.fail("is no single name; give the output of 'scontrol show nodes', not slurm.conf");
  }
  if (record.name().size() > max_id_size) {
    record.fail(fmt::format("has a name longer than {}; shorten it", in_bytes(max_id_size)));
  }
  const std::int64_t cpus = record.number({"CPUTot"});
  const std::int64_t usable =
      record.text({"CPUEfctv"}).empty() ? cpus : record.number({"CPUEfctv"});
  if (usable == 0) {
    record.fail("has no CPU; remove its lines");
  }
  Node node{.name = std::string(record.name()),
            .speed = static_cast<double>(usable),
            .memory = memory_of(record),
            .host = std::string(record.text({"NodeHostName"}))};
  const auto features = record.text({"ActiveFeatures", "AvailableFeatures", "Features"});
  for (const std::string_view feature : split(features, ",")) {
    node.tags.emplace_back(feature);
  }
  add_gpus(record, node);
  drop_repeats(node.tags);
  return node;
}

}  // namespace

bool is_out_of_use(std::string_view state) {
  const std::string lower = lower_case(state);
  // Before Slurm 21, * marks a node that does not respond, and other signs mark other flags.
  return lower.find('*') != std::string::npos ||
         std::ranges::any_of(split(lower, "+~#!%$@^-,"),
                             [](auto part) { return is_among(part, unusable_states); });
}

bool starts_slurm_record(std::string_view line) {
  return lower_case(trimmed(line)).starts_with("nodename=");
}

std::vector<Node> read_slurm_nodes(InputFile file, const ReadOptions& options) {
  const std::string file_name = file.name();
  const std::string text = read_whole_text(std::move(file));
  std::vector<Node> nodes;
  std::vector<std::string> left_out;
  std::set<std::string_view> names;
  for (const SlurmRecord& record : read_records(text, file_name)) {
    if (!names.insert(record.name()).second) {
      record.fail("is listed a second time; keep one of its entries");
    }
    if (const std::string_view state = record.text({"State"}); !is_out_of_use(state)) {
      nodes.push_back(node_of(record));
    } else {
      left_out.push_back(fmt::format("{} ({})", in_quotes(record.name()), abridged(state)));
    }
  }
  if (!left_out.empty()) {
    const std::span shown(left_out.data(), std::min<std::size_t>(left_out.size(), 8));
    warn(options,
         fmt::format("{}: leaving out what takes no work: {}{}", file_name, fmt::join(shown, ", "),
                     and_more(std::ssize(left_out) - std::ssize(shown) + 1)));
  }
  return nodes;
}

}  // namespace kinplace::detail

#include "partition/journal.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/files.hpp>

#include "model/draft.hpp"
#include "partition/entity_table.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace {
namespace detail {
namespace {

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = text[at];
    if (byte == '%' && at + 2 < text.size()) {
      std::from_chars(&text[at + 1], &text[at + 2] + 1, byte, 16);
      at += 2;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

std::optional<JournalEntry> parse_entry(std::string_view line) {
  std::array<std::string_view, 7> fields;
  for (std::string_view& field : fields) {
    field = line.substr(0, line.find('\t'));
    line.remove_prefix(std::min(field.size() + 1, line.size()));
  }
  const double seconds = parse_number(fields[4]).value_or(-1);
  const double weight = parse_number(fields[5]).value_or(-1);
  if (!line.empty() || !is_among(fields[1], "succeeded failed restarted") || seconds < 0 ||
      weight < 0 || !std::isfinite(seconds + weight) || fields[6].size() != 8) {
    return std::nullopt;
  }
  return JournalEntry{percent_decoded(fields[0]),
                      fields[1] == "succeeded" ? JobEvent::succeeded
                      : fields[1] == "failed"  ? JobEvent::failed
                                               : JobEvent::restarted,
                      percent_decoded(fields[2]),
                      percent_decoded(fields[3]),
                      seconds,
                      weight,
                      std::string(fields[6])};
}

void require_journal(InputFile& file) {
  const bool is_journal = file.start().find(journal_header.substr(0, 19)) <= byte_order_mark.size();
  if (!is_journal && !journal_header.starts_with(file.start())) {
    throw InputError(file.name() + ": the file is no journal; name another one");
  }
}

/// Returns the size of the header with which `text` starts, or 0 if it ends within the header.
std::size_t size_of_header(std::string_view text, const std::string& name) {
  std::string_view body =
      text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  if (journal_header.starts_with(body) && body != journal_header) {
    return 0;
  }
  for (std::string_view header = journal_header; !header.empty();) {
    if (take_line(header) != take_line(body)) {
      throw InputError(name + ": the file is a journal of another version; name another one");
    }
  }
  return text.size() - body.size();
}

/// Passes each entry of `text`, which starts on line `number`, to `take`, and returns their size.
/// A damaged last line is dropped if it ends the file.
template <class Take>
std::size_t read_entries(std::string_view text, const std::string& name, std::int64_t number,
                         bool ends_file, const Take& take) {
  std::string_view rest = text;
  for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos; ++number) {
    const std::string_view line =
        rest.substr(0, rest.substr(0, end).ends_with('\r') ? end - 1 : end);
    if (auto entry = parse_entry(line)) {
      take(std::move(*entry));
    } else if (end + 1 == rest.size() && ends_file) {
      break;
    } else if (!line.empty()) {
      refuse_line(name, number,
                  "this line of the journal is damaged; remove it, and its job runs again");
    }
    rest.remove_prefix(end + 1);
  }
  return text.size() - rest.size();
}

constexpr std::int64_t first_entry_line = 3;

/// Collective. Lists the ids and weights of the successful runs in this rank's part of a journal.
NameList read_successes(SharedFile& file, std::vector<double>& weights) {
  const Peers& peers = file.peers();
  NameList ids;
  const auto take = [&](const JournalEntry& entry) {
    if (entry.event == JobEvent::succeeded) {
      ids.push_back(entry.id);
      weights.push_back(entry.weight);
    }
  };
  if (peers.is_alone()) {
    std::ranges::for_each(read_journal(file.open_start()).entries, take);
    return ids;
  }
  std::int64_t offset = 0;
  if (peers.is_root()) {
    InputFile start = file.open_start();
    require_journal(start);
    offset = static_cast<std::int64_t>(size_of_header(start.start(), file.name()));
  }
  if (peers.any(offset > 0)) {
    file.split({offset, first_entry_line});
    const std::string text = read_whole_bytes(file.open_part(), TextUnit::entry);
    const bool ends_file = peers.most(text.empty() ? -1 : peers.rank()) == peers.rank();
    read_entries(text, file.name(), file.first_line(), ends_file, take);
  }
  return ids;
}

/// Collective. Returns the last run time of each entity of the block, or -1 if it has none.
std::vector<double> read_run_times(SharedFile& file, const Hierarchy& block) {
  const EntityBlocks blocks = EntityBlocks::of(file.peers(), block);
  std::vector<double> times;
  std::vector<EntityIndex> entities = find_entities(blocks, block, read_successes(file, times));
  const Delivery delivery(blocks.peers, times.size(),
                          [&](std::size_t at) { return blocks.owner(entities[at]); });
  entities = delivery.send(std::move(entities));
  times = delivery.send(std::move(times));
  std::vector<double> weights(block.entity_count(), -1);
  for (std::size_t at = 0; at < times.size(); ++at) {
    if (entities[at] != not_found) {
      weights[entities[at] - blocks.first()] = times[at];
    }
  }
  return weights;
}

/// Collective. Returns the ratio of the run times to the weights of the entities that have one.
double time_per_weight(const Peers& peers, const Hierarchy& block, std::span<const double> times) {
  std::array<std::vector<double>, 2> terms;
  for (EntityIndex entity = 0; entity < block.entity_count(); ++entity) {
    if (times[entity] >= 0) {
      terms[0].push_back(times[entity]);
      terms[1].push_back(block.weight(entity));
    }
  }
  const auto sum = [&peers](std::span<const double> all) {
    const double largest = largest_of(peers, all);
    const double unit = largest > 0 ? std::ldexp(1, std::ilogb(largest)) : 0;  // divides exactly
    return unit * sum_of_fractions(peers, all, unit, [](std::size_t /*at*/) { return 1; });
  };
  const double measured = sum(terms[0]);
  const double given = sum(terms[1]);
  return given > 0 ? measured / given : 1;
}

}  // namespace

Journal read_journal(InputFile file) {
  const std::string name = file.name();
  require_journal(file);
  // The file is not checked to be text: ids may be any bytes, and a crash may leave NULs.
  const std::string text = read_whole_bytes(std::move(file), TextUnit::entry);
  Journal journal{.sound_size = size_of_header(text, name)};
  if (journal.sound_size > 0) {
    journal.sound_size += read_entries(
        std::string_view(text).substr(journal.sound_size), name, first_entry_line, true,
        [&journal](JournalEntry entry) { journal.entries.push_back(std::move(entry)); });
  }
  return journal;
}

Hierarchy read_weights(const Peers& peers, const std::filesystem::path& journal,
                       const Hierarchy& block, const ReadOptions& options) {
  const std::string name = printable(journal.native());
  SharedFile file(peers, [&] {
    return InputFile(journal, {.encoding = "bytes", .on_input = options.on_input});
  });
  std::vector<double> weights = read_run_times(file, block);
  const double scale = time_per_weight(peers, block, weights);
  std::vector<bool> is_estimate(weights.size());
  std::optional<std::string> first_missing;
  for (EntityIndex entity = block.entity_count() - 1; entity >= 0; --entity) {
    if (weights[entity] < 0) {
      is_estimate[entity] = true;
      weights[entity] = block.weight(entity) * scale;
      first_missing = block.name(entity);
    }
  }
  const std::int64_t missing = peers.sum(std::count(is_estimate.begin(), is_estimate.end(), true));
  if (missing == peers.sum(block.entity_count())) {
    throw InputError(name + ": no entity has succeeded in this journal; name another one");
  }
  if (!std::ranges::all_of(weights, [](double weight) { return std::isfinite(weight); })) {
    throw InputError(name + ": the run times are too large beside the weights; check both");
  }
  if (first_missing = peers.first(first_missing); first_missing && peers.is_root()) {
    warn(options, fmt::format("{}: {}{} has no run time, so its weight is multiplied by {:.3g}",
                              name, in_quotes(*first_missing), and_more(missing), scale));
  }
  return with_weights(block, std::move(weights), std::move(is_estimate), peers);
}

}  // namespace detail

Hierarchy read_weights(const std::filesystem::path& journal, const Hierarchy& hierarchy,
                       const ReadOptions& options) {
  return detail::read_weights(detail::Peers::alone(), journal, hierarchy, options);
}

}  // namespace kinplace

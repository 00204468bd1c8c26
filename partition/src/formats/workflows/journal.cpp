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

}  // namespace

Journal read_journal(InputFile file) {
  const std::string name = file.name();
  const bool is_journal = file.start().find(journal_header.substr(0, 19)) <= byte_order_mark.size();
  if (!is_journal && !journal_header.starts_with(file.start())) {
    throw InputError(name + ": the file is no journal; name another one");
  }
  // The file is not checked to be text: ids may be any bytes, and a crash may leave NULs.
  const std::string bytes = read_whole_bytes(std::move(file), TextUnit::entry);
  const std::string_view text = bytes;
  std::string_view body =
      text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  if (journal_header.starts_with(body) && body != journal_header) {
    return {};
  }
  for (std::string_view header = journal_header; !header.empty();) {
    if (take_line(header) != take_line(body)) {
      throw InputError(name + ": the file is a journal of another version; name another one");
    }
  }
  Journal journal{.sound_size = text.size() - body.size()};
  for (std::int64_t number = 3;; ++number) {
    const std::string_view rest = text.substr(journal.sound_size);
    const std::size_t end = rest.find('\n');
    if (end == std::string_view::npos) {
      break;
    }
    const std::string_view line =
        rest.substr(0, rest.substr(0, end).ends_with('\r') ? end - 1 : end);
    if (auto entry = parse_entry(line)) {
      journal.entries.push_back(std::move(*entry));
    } else if (end + 1 == rest.size()) {
      break;
    } else if (!line.empty()) {
      refuse_line(name, number,
                  "this line of the journal is damaged; remove it, and its job runs again");
    }
    journal.sound_size += end + 1;
  }
  return journal;
}

}  // namespace detail

Hierarchy read_weights(const std::filesystem::path& journal, const Hierarchy& hierarchy,
                       const ReadOptions& options) {
  const std::string name = detail::printable(journal.native());
  std::vector<double> weights(hierarchy.entity_count(), -1);
  detail::EntityLookup lookup(hierarchy);
  for (const detail::JournalEntry& entry :
       detail::read_journal(detail::InputFile(journal, {.on_input = options.on_input})).entries) {
    if (const auto entity = lookup.find(entry.id);
        entity && entry.event == detail::JobEvent::succeeded) {
      weights[*entity] = entry.weight;
    }
  }
  double measured = 0;
  double given = 0;
  std::vector<EntityIndex> missing;
  for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
    if (weights[entity] < 0) {
      missing.push_back(entity);
    } else {
      measured += weights[entity];
      given += hierarchy.weight(entity);
    }
  }
  if (missing.size() == weights.size()) {
    throw InputError(name + ": no entity has succeeded in this journal; name another one");
  }
  const double scale = given > 0 ? measured / given : 1;
  std::vector<bool> is_estimate(weights.size());
  for (const EntityIndex entity : missing) {
    is_estimate[entity] = true;
    weights[entity] = hierarchy.weight(entity) * scale;
  }
  if (!std::ranges::all_of(weights, [](double weight) { return std::isfinite(weight); })) {
    throw InputError(name + ": the run times are too large beside the weights; check both");
  }
  if (!missing.empty()) {
    detail::warn(options,
                 fmt::format("{}: {}{} has no run time, so its weight is multiplied by {:.3g}",
                             name, detail::in_quotes(hierarchy.name(missing[0])),
                             detail::and_more(std::ssize(missing)), scale));
  }
  return detail::with_weights(hierarchy, std::move(weights), std::move(is_estimate));
}

}  // namespace kinplace

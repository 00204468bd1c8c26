#include "formats/common/labels.hpp"

#include <fmt/format.h>

#include "partition/text/messages.hpp"
#include "text/unicode.hpp"

namespace kinplace::detail {
namespace {

/// Returns `text` without the first pair of brackets in `pairs`, such as "[]", that encloses it.
std::string_view inside(std::string_view text, std::string_view pairs) {
  for (; text.size() > 1 && !pairs.empty(); pairs.remove_prefix(2)) {
    if (text.front() == pairs[0] && text.back() == pairs[1]) {
      return text.substr(1, text.size() - 2);
    }
  }
  return text;
}

/// Tells whether several words look like one name, such as "Group A", "rack 2" or "North Wall".
bool is_phrase(const std::vector<std::string_view>& words) {
  return words.size() > 1 && words[0].size() > 2 &&
         (words.back().size() == 1 || parse_whole_number(words.back()) ||
          (words[0][0] >= 'A' && words[0][0] <= 'Z' && words[0][1] >= 'a'));
}

}  // namespace

std::vector<std::string_view> list_entries(std::string_view list, std::string_view separator) {
  std::string_view rest = inside(list, "[]{}");
  const std::string_view quotes = rest.size() < list.size() ? R"(''"")" : "";
  std::vector<std::string_view> entries;
  while (!rest.empty()) {
    const std::string_view entry = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(entry.size() + separator.size(), rest.size()));
    entries.push_back(inside(trimmed(entry), quotes));
  }
  std::erase(entries, "");
  return entries;
}

std::vector<std::string_view> split_labels(std::string_view cell) {
  std::vector<std::string_view> labels;
  for (const std::string_view entry : list_entries(cell, ",")) {
    for (const std::string_view word : split_words(entry)) {
      const std::vector<std::string_view> parts = split(word, ";|");
      labels.insert(labels.end(), parts.begin(), parts.end());
    }
  }
  return labels;
}

// Tags under `needs` are not checked for typos: no node has a misspelt tag, so planning fails.
LabelReader::LabelReader(std::string_view kind, Marks& marks, std::string_view file_name,
                         const ReadOptions& options)
    : kind_(kind),
      marks_(marks),
      file_name_(file_name),
      raises_doubts_(!options.literal && kind != "needs") {
  for (std::int32_t label = 0; label < marks.label_count(); ++label) {
    label_by_lookalike_.try_emplace(lookalike_key(marks.label(label)),
                                    Sighting{0, marks.label(label)});
  }
}

void LabelReader::preview(std::string_view cell, std::int64_t line) {
  if (raises_doubts_) {
    static_cast<void>(find_doubt(cell, line));
  }
}

void LabelReader::share(const Peers& peers) {
  keep_earliest(peers, label_by_lookalike_);
  keep_earliest(peers, phrase_by_first_word_);
}

void LabelReader::add(EntityIndex entity, std::string_view cell, std::int64_t line) {
  if (const std::string doubt = raises_doubts_ ? find_doubt(cell, line) : ""; !doubt.empty()) {
    refuse_line(
        file_name_, line,
        fmt::format("under '{}', {}, or give --literal to take labels as written", kind_, doubt));
  }
  for (const std::string_view label : split_labels(cell)) {
    marks_.add(entity, label);
  }
}

std::string LabelReader::find_doubt(std::string_view cell, std::int64_t line) {
  if (is_among(lower_case(cell), "false no")) {
    return in_quotes(cell) + " may name a group or mean none; leave the cell empty for none";
  }
  for (const std::string_view label : split_labels(cell)) {
    const std::string form = composed(label);
    const std::string& first =
        label_by_lookalike_.try_emplace(lookalike_key(form), Sighting{line, form})
            .first->second.text;
    if (first != form) {
      return fmt::format("{} and {} may be one group or two; spell them alike", in_quotes(first),
                         in_quotes(form));
    }
  }
  for (const std::string_view part : split(cell, ",;|")) {
    const std::vector<std::string_view> words = split_words(part);
    const std::string phrase = composed(trimmed(part));
    const std::string& first =
        is_phrase(words)
            ? phrase_by_first_word_.try_emplace(composed(words[0]), Sighting{line, phrase})
                  .first->second.text
            : phrase;
    if (first != phrase) {
      return fmt::format(
          "{} and {} may be two labels, or lists that share the label {}; write a label with no "
          "spaces, and commas between labels",
          in_quotes(first), in_quotes(phrase), in_quotes(words[0]));
    }
  }
  return "";
}

}  // namespace kinplace::detail

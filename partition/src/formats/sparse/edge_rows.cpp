#include "formats/sparse/edge_rows.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "partition/tables/decimal_mark.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// Returns the delimiter that the first line shows. A tab stands for blanks of any kind.
char find_edge_delimiter(std::string_view line) {
  const std::vector<std::string_view> words = split_words(line);
  const std::size_t comma = line.find(',');
  const bool is_decimal_comma = words.size() > 2 && looks_like_number(words.back()) &&
                                comma > static_cast<std::size_t>(words.back().data() - line.data());
  if (trimmed(line).find('\t') != std::string_view::npos &&
      line.find(",\t") == std::string_view::npos) {
    return '\t';
  }
  return line.find(';') != std::string_view::npos               ? ';'
         : comma != std::string_view::npos && !is_decimal_comma ? ','
                                                                : '\t';
}

/// Cuts off a comment after the fields. A # that starts a word, as in a hashtag, is part of a name.
std::string_view without_remark(std::string_view line) {
  for (std::size_t at = 0; (at = line.find('#', at + 1)) != std::string_view::npos;) {
    if (leading_space(line.substr(at - 1)) > 0 &&
        (at + 1 == line.size() || leading_space(line.substr(at + 1)) > 0) &&
        std::ranges::count(line.substr(0, at), '"') % 2 == 0) {
      return line.substr(0, at);
    }
  }
  return line;
}

}  // namespace

bool EdgeRows::next() {
  for (fields_ = {}; fields_.empty() && !rest_.empty();) {
    std::string_view line = take_line(rest_);
    ++line_;
    if (line.starts_with("% bip ")) {
      fail("the two columns of this bipartite graph number different vertices; give each a prefix");
    }
    if (const std::string_view start = trimmed(line); start.empty() || start[0] == '#' ||
                                                      start[0] == '%' ||
                                                      (line_ == 1 && start.starts_with("sep="))) {
      continue;
    }
    line = without_remark(line);
    const std::size_t brace = std::min(line.find("{'"), line.find("{}"));
    dictionary_ = brace < line.size() && trimmed(line).ends_with('}') ? line.substr(brace) : "";
    line.remove_suffix(dictionary_.size());
    if (!std::exchange(knows_delimiter_, true)) {
      delimited_ = RecordSplitter(find_edge_delimiter(line));
    }
    split_fields(line);
  }
  return !fields_.empty();
}

void EdgeRows::split_fields(std::string_view line) {
  // Between tabs a name may have spaces, but numbers are often separated by a mix of both.
  const bool is_spaced =
      delimiter() == ' ' && (trimmed(line).find('\t') == std::string_view::npos ||
                             std::ranges::all_of(line, [](unsigned char c) { return c <= '9'; }));
  copy_.assign(line).push_back('\n');
  if (is_spaced) {
    std::ranges::replace(copy_, '\t', ' ');
  }
  RecordSplitter& splitter = is_spaced ? spaced_ : delimited_;
  const char* at = copy_.data();
  if (splitter.split(at, &copy_.back()) != RecordSplitter::Outcome::complete) {
    fail("this line has a stray quote or too many fields; write a quote inside quotes as \"\"");
  }
  if (is_spaced) {
    std::erase(splitter.fields, "");
  }
  while (!splitter.fields.empty() && splitter.fields.back().empty()) {
    splitter.fields.pop_back();
  }
  fields_ = splitter.fields;
}

std::optional<std::string_view> EdgeRows::attribute(std::string_view name) const {
  const std::string key = dictionary_.empty() ? "" : fmt::format("'{}':", name);
  const std::size_t at = dictionary_.find(key);
  if (key.empty() || at == std::string_view::npos) {
    return std::nullopt;
  }
  const std::string_view rest = dictionary_.substr(at + key.size());
  return trimmed(rest.substr(0, rest.find_first_of(",}")));
}

void EdgeRows::fail(std::string_view cause) const {
  refuse_line(file_name_, std::max<std::int64_t>(line_, 1), cause);
}

}  // namespace kinplace::detail

// Reads an ontology in the OBO flat file format, versions 1.0 to 1.4. Its [Term] stanzas are the
// entities, and `is_a` or the relations that the user chooses are the links.
#include <map>
#include <string>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/common/unused.hpp"
#include "formats/taxonomies/named_links.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {
namespace {

/// Returns a value without its escapes, and without the {modifiers} and the ! comment after it.
std::string plain_obo_value(std::string_view text, std::string_view ends = "!{") {
  std::string value;
  for (std::size_t at = 0; at < text.size() && ends.find(text[at]) == std::string_view::npos;
       ++at) {
    if (text[at] != '\\' || at + 1 == text.size()) {
      value += text[at];
    } else {
      const char escaped = text[++at];
      value += escaped == 'W' ? ' ' : escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped;
    }
  }
  return std::string(trimmed(value));
}

/// Removes the first word from `text`, and returns it. An escaped blank does not end it.
std::string_view take_obo_word(std::string_view& text) {
  text = trimmed(text);
  std::size_t size = 0;
  while (size < text.size() &&
         std::string_view(" \t!{").find(text[size]) == std::string_view::npos) {
    size += text[size] == '\\' ? 2 : 1;
  }
  const std::string_view word = text.substr(0, size);
  text.remove_prefix(word.size());
  return word;
}

class OboReader {
 public:
  OboReader(std::string file_name, const ReadOptions& options)
      : file_name_(std::move(file_name)), options_(options), links_(file_name_, false) {
    const std::string_view chosen = options.parent_column;
    for (const std::string_view relation : split(chosen.empty() ? "is_a" : chosen, ", ")) {
      is_relation_seen_.try_emplace(std::string(relation), relation == "is_a");
    }
  }

  void read(std::string_view text) {
    std::string joined;
    for (line_ = 1; !text.empty(); ++line_) {
      std::string_view row = trimmed(take_line(text));
      // A backslash that is not itself escaped continues a line, but not a comment.
      if ((row.size() - row.find_last_not_of('\\')) % 2 == 0 && !text.empty() && row[0] != '!') {
        joined += row.substr(0, row.size() - 1);
        continue;
      }
      read_row(joined.empty() ? row : joined.append(row));
      joined.clear();
    }
    end_stanza();
  }

  [[nodiscard]] Hierarchy finish() && {
    if (!links_.has_records()) {
      throw InputError(fmt::format("{}: the ontology has no [Term] stanza", file_name_));
    }
    for (const auto& [relation, is_seen] : is_relation_seen_) {
      if (!is_seen) {
        throw InputError(
            fmt::format("{}: no term has the relationship {} that --parent-column names",
                        file_name_, in_quotes(relation)));
      }
    }
    if (const std::string list = ignored_.list(); !list.empty() && options_.parent_column.empty()) {
      warn(options_, fmt::format("{}: only is_a is a link, and not the {}; to follow others, list "
                                 "them as in --parent-column is_a,part_of",
                                 file_name_, list));
    }
    unused_.report(file_name_, options_);
    return std::move(links_).finish(options_);
  }

 private:
  enum class Stanza { header, term, other };

  void read_row(std::string_view row) {
    if (row.empty() || row[0] == '!' || row[0] == '#') {
      return;
    }
    if (row[0] == '[') {
      start_stanza(lower_case(plain_obo_value(row)));
      return;
    }
    const std::size_t colon = row.find(':');
    const std::string tag = lower_case(trimmed(row.substr(0, colon)));
    if (colon == std::string_view::npos || tag.find(' ') != std::string::npos) {
      fail(fmt::format(
          "{} is neither 'tag: value' nor a stanza such as [Term]; start a comment with !",
          in_quotes(row)));
    }
    if (stanza_ == Stanza::term) {
      read_term_tag(tag, row.substr(colon + 1));
    } else if (stanza_ == Stanza::header && (tag == "id" || tag == "is_a")) {
      fail(fmt::format("'{}' comes before any stanza; add the line [Term] above it", tag));
    }
  }

  void start_stanza(std::string_view title) {
    if (!title.ends_with(']')) {
      fail(fmt::format("{} is no stanza such as [Term]", in_quotes(title)));
    }
    end_stanza();
    stanza_ = trimmed(title.substr(1, title.size() - 2)) == "term" ? Stanza::term : Stanza::other;
    stanza_line_ = line_;
    if (stanza_ == Stanza::other) {
      unused_.add("stanzas", title);
    }
  }

  void end_stanza() {
    if (stanza_ == Stanza::term) {
      if (id_.empty()) {
        refuse_line(file_name_, stanza_line_, "this term has no id; add a line such as 'id: X:1'");
      }
      links_.end_record(std::exchange(id_, {}), stanza_line_);
    }
  }

  void read_term_tag(std::string_view tag, std::string_view value) {
    if (tag == "id") {
      if (!id_.empty()) {
        fail(fmt::format("the term {} has a second id; add the line [Term] above it",
                         in_quotes(id_)));
      }
      id_ = only_id(tag, value);
    } else if (tag == "name") {
      // Chemical names have braces that are not escaped, so only a comment ends a name.
      links_.set_caption(plain_obo_value(value, "!"));
      unused_.add("tags", tag);
    } else if (tag == "alt_id") {
      links_.add_alias(plain_obo_value(take_obo_word(value)));
    } else if (tag == "is_a" || tag == "relationship") {
      const std::string_view relation = tag == "is_a" ? tag : take_obo_word(value);
      if (const auto chosen = is_relation_seen_.find(relation); chosen != is_relation_seen_.end()) {
        chosen->second = true;
        links_.add_parent(only_id(tag, value), line_);
      } else {
        ignored_.add("relationships", relation);
      }
    } else if (options_.name_unused) {
      unused_.add("tags", tag);
    }
  }

  [[nodiscard]] std::string only_id(std::string_view tag, std::string_view value) const {
    std::string id = plain_obo_value(take_obo_word(value));
    if (id.empty() || !plain_obo_value(value).empty()) {
      fail(fmt::format(
          "'{}' needs exactly one id; start a comment with !, and write a blank in an id as \\W",
          tag));
    }
    return id;
  }

  [[noreturn]] void fail(std::string_view cause) const { refuse_line(file_name_, line_, cause); }

  std::string file_name_;
  const ReadOptions& options_;
  NamedLinks links_;
  /// The relations that are links, and whether the file has each.
  std::map<std::string, bool, std::less<>> is_relation_seen_;
  /// The relations that are not links.
  Unused ignored_;
  Unused unused_;
  std::int64_t line_ = 0;
  Stanza stanza_ = Stanza::header;
  std::int64_t stanza_line_ = 0;
  std::string id_;
};

}  // namespace

Hierarchy read_obo(InputFile file, const ReadOptions& options) {
  OboReader reader(file.name(), options);
  reader.read(read_whole_text(std::move(file)));
  return std::move(reader).finish();
}

}  // namespace kinplace::detail

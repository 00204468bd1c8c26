// The hosts that Grid Engine lists in $PE_HOSTFILE, and LSF in $LSB_MCPU_HOSTS and its host files.
#include <string>

#include "formats/machines/readers.hpp"
#include "formats/machines/slots.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// Returns the line's hosts, each followed by its count. Returns nothing for any other line.
std::vector<std::string_view> hosts_and_counts(std::string_view line) {
  std::vector<std::string_view> words = split_words(line);
  if ((words.size() == 3 || words.size() == 4) && words[2].find('@') != std::string_view::npos) {
    words.resize(2);
  }
  for (std::size_t at = 0; at < words.size(); at += 2) {
    if (at + 1 == words.size() || !parse_whole_number(words[at + 1]) || parse_number(words[at]) ||
        words[at].find_first_of(",;|:=[\"") != std::string_view::npos) {
      return {};
    }
  }
  return words;
}

}  // namespace

bool is_slot_counts(std::string_view line) {
  // Neither scheduler writes tabs, which would suggest a table of speeds that lacks its header.
  return line.find('\t') == std::string_view::npos && !hosts_and_counts(line).empty();
}

std::vector<Node> parse_slot_counts(std::string_view text, std::string_view name) {
  Slots slots;
  for (std::int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = trimmed(without_comment(take_line(text)));
    const std::vector<std::string_view> words = hosts_and_counts(line);
    if (words.empty() && !line.empty()) {
      refuse_line(name, number, "this line is no host with a count of slots, as those above are");
    }
    for (std::size_t at = 0; at < words.size(); at += 2) {
      slots.add(std::string(words[at]), *parse_whole_number(words[at + 1]), locate(name, number));
    }
  }
  return slots.nodes(Slots::Order::by_host);
}

}  // namespace kinplace::detail

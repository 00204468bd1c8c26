#include "probe/machine_file.hpp"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "formats/csv/csv_table.hpp"
#include "formats/fields.hpp"
#include "formats/machines/slots.hpp"
#include "formats/text/output_file.hpp"

namespace kinplace::detail {
namespace {

/// Nodes' names go into plans and pins, so they keep to what the name of a host should hold.
std::string node_stem(std::string name) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._";
  std::ranges::replace_if(
      name, [allowed](char letter) { return allowed.find(letter) == std::string_view::npos; }, '_');
  const bool is_misread =
      name.empty() || name.starts_with('-') || marks_no_value(name) || is_total_label(name);
  return is_misread ? "_" + name : name;
}

/// What read_machine takes for just this one host. Brackets would make a range, and words between
/// spaces another kind of file. A final dot leaves a host the same, but keeps "none" a name.
std::string host_cell(std::string_view host) {
  std::string cell;
  for (const char letter : host) {
    cell += letter == '[' || letter == ' ' ? fmt::format("\\x{:02x}", letter) : std::string{letter};
  }
  return marks_no_value(cell) ? cell + '.' : cell;
}

}  // namespace

void write_machine_file(const std::filesystem::path& path, std::span<const ProbedRank> ranks) {
  Slots slots;
  for (const ProbedRank& rank : ranks) {
    slots.add(node_stem(rank.host), 1, "");
  }
  const std::vector<Node> nodes = slots.nodes(Slots::Order::as_listed);
  std::string text = "node,speed,memory,gpus,host\n";
  for (std::size_t at = 0; at < ranks.size(); ++at) {
    const ProbedRank& rank = ranks[at];
    text += fmt::format("{},{},{}MiB,{},", nodes[at].name, rank.speed, rank.memory >> 20,
                        rank.gpu ? 1 : 0);
    append_csv_field(text, host_cell(rank.host));
    text += '\n';
  }
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace kinplace::detail

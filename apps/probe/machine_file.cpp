#include <algorithm>
#include <map>
#include <set>
#include <string>

#include <fmt/format.h>

#include "partition/tables/csv_table.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/output_file.hpp"
#include "probe/steps.hpp"

namespace kinplace::app {
namespace {

/// Returns `name` with only host name characters, since node names appear in plans and pins.
std::string node_stem(std::string name) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._";
  std::ranges::replace_if(
      name, [allowed](char letter) { return allowed.find(letter) == std::string_view::npos; }, '_');
  const bool is_misread =
      name.empty() || name.starts_with('-') || marks_no_value(name) || is_total_label(name);
  return is_misread ? "_" + name : name;
}

/// Escapes `host` so that read_machine reads it as one host. Brackets would make a range, and
/// spaces another file format. A final dot names the same host, but stops "none" meaning no value.
std::string host_cell(std::string_view host) {
  std::string cell;
  for (const char letter : host) {
    cell += letter == '[' || letter == ' ' ? fmt::format("\\x{:02x}", letter) : std::string{letter};
  }
  return marks_no_value(cell) ? cell + '.' : cell;
}

}  // namespace

void write_machine_file(const std::filesystem::path& path, std::span<const ProbedRank> ranks) {
  std::map<std::string, int> slots;
  for (const ProbedRank& rank : ranks) {
    ++slots[node_stem(rank.host)];
  }
  std::map<std::string, int> named;
  // A GPU that ranks share counts for the first of them, since a host has the sum of its nodes'.
  std::set<std::pair<std::string, std::string>> gpus;
  std::string text = "node,speed,memory,gpus,host\n";
  for (const ProbedRank& rank : ranks) {
    // Nodes are named like the slots of a hostfile: HOST, or HOST/0, HOST/1 if there are several.
    const std::string stem = node_stem(rank.host);
    text += slots[stem] == 1 ? stem : fmt::format("{}/{}", stem, named[stem]++);
    text += fmt::format(",{},{}MiB,{},", rank.speed, rank.memory >> 20,
                        rank.gpu && gpus.emplace(rank.host, rank.gpu_key).second ? 1 : 0);
    append_csv_field(text, host_cell(rank.host));
    text += '\n';
  }
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace kinplace::app

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "formats/csv_rows.hpp"
#include "formats/fields.hpp"
#include "formats/machines/host_list.hpp"
#include "formats/machines/readers.hpp"
#include "formats/machines/words.hpp"
#include "formats/warnings.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

using Column = std::optional<std::size_t>;

/// A capacity in GB is no speed.
std::string_view speed_names(const CsvHeader& header) {
  const bool is_size = std::ranges::any_of(header.names(), [](const std::string& text) {
    const ColumnName name(text);
    return name.key == "capacity" && !name.unit.empty() && is_memory_unit(name.unit);
  });
  return is_size ? "relative_speed speed_factor | performance"
                 : "relative_speed speed_factor | performance capacity";
}

class MachineCsvReader {
 public:
  MachineCsvReader(InputFile file, const ReadOptions& options)
      : options_(options),
        reader_(std::move(file), options),
        header_(reader_),
        node_(header_.find("node", node_column_names)),
        host_(header_.find("host", host_column_names)),
        speed_(header_.find_numbers("speed", speed_names(header_))),
        memory_(header_.find("memory", "mem ram")),
        gpus_(header_.find("gpus", "gpu ngpus num_gpus n_gpus gpu_count")),
        tags_(header_.find("tags", "tag | features | labels")) {
    if (!node_) {
      node_ = host_ ? *host_ : header_.require("node", "node,speed,memory", node_column_names);
    }
    warn(options, header_.unclaimed_warning("node, speed, memory, gpus, host and tags"));
  }

  std::vector<Node> read() {
    std::vector<Node> nodes;
    for (CsvRows rows(reader_, header_, *node_); rows.next();) {
      if (rows.skip_total(reader_.field(*node_))) {
        continue;
      }
      if (is_remark(reader_.field(0)) && !reader_.is_quoted(0)) {
        reader_.warn(reader_.line(), "skipping this row as a comment");
      } else {
        add_row(nodes);
      }
    }
    if (has_speed_) {
      warn(options_, speed_warning_);
    }
    return nodes;
  }

 private:
  void add_row(std::vector<Node>& nodes) {
    const std::string_view field = reader_.field(*node_);
    const std::vector<std::string> names = expanded(field.substr(is_marked_formula(field) ? 1 : 0));
    const std::vector<std::string> hosts = expanded(text(host_));
    if (hosts.size() != 1 && hosts.size() != names.size()) {
      refuse("host", host_, "one host, or a range with one for each node");
    }
    if (names.size() > 1 && std::ssize(nodes) + std::ssize(names) > max_listed_nodes) {
      reader_.fail(
          fmt::format("that makes more than {} nodes; check the ranges", max_listed_nodes));
    }
    Node node{.speed = speed(), .memory = memory(), .gpus = gpus(), .tags = tags()};
    for (std::size_t at = 0; at < names.size(); ++at) {
      claim_name(names[at]);
      node.name = names[at];
      node.host = hosts[hosts.size() == 1 ? 0 : at];
      nodes.push_back(node);
    }
  }

  /// The names in a range such as n[1-4], or else `name` itself.
  [[nodiscard]] std::vector<std::string> expanded(std::string_view name) const {
    const std::size_t bracket = name.find('[');
    if (bracket == std::string_view::npos || name.find(' ') != std::string_view::npos ||
        !parse_whole_number(name.substr(bracket + 1, 1))) {
      return {std::string(name)};
    }
    return expand_host_list(name, reader_.source().locate(reader_.line()));
  }

  /// Empty also where the cell says that it has no value.
  [[nodiscard]] std::string_view text(Column column) const {
    const std::string_view field = column ? reader_.field(*column) : "";
    return marks_no_value(field) ? "" : field.substr(is_marked_formula(field) ? 1 : 0);
  }

  [[noreturn]] void refuse(std::string_view what, Column column, std::string_view rule) const {
    reader_.fail(fmt::format("the {} of {} is {}; it must be {}", what,
                             in_quotes(reader_.field(*node_)), in_quotes(text(column)), rule));
  }

  void claim_name(const std::string& name) {
    if (name.empty()) {
      reader_.fail("the node has no name; give it one, or remove the row");
    }
    if (const auto [first, is_new] = line_named_.emplace(name, reader_.line()); !is_new) {
      reader_.fail(fmt::format(
          "node {} is on line {} too; give each node a name of its own, and name what they share "
          "under 'host'",
          in_quotes(name), first->second));
    }
  }

  double speed() {
    if (text(speed_).empty()) {
      if (!speed_warning_) {
        speed_warning_ =
            fmt::format("{}{} has no speed, so it gets 1", reader_.source().locate(reader_.line()),
                        in_quotes(reader_.field(*node_)));
      }
      return 1;
    }
    const std::optional<double> speed = reader_.number(*speed_);
    if (!speed || !std::isfinite(*speed) || *speed <= 0) {
      refuse("speed", speed_, "a number above 0, with no unit");
    }
    has_speed_ = true;
    return *speed;
  }

  std::optional<std::int64_t> memory() {
    if (text(memory_).empty()) {
      return std::nullopt;
    }
    const std::optional<std::int64_t> bytes = reader_.memory(*memory_);
    if (!bytes) {
      refuse("memory", memory_, "whole bytes, a size with a unit such as 8GiB, or empty");
    }
    const bool is_bare = parse_number(text(memory_)) == static_cast<double>(*bytes);
    if (is_bare && *bytes > 0 && *bytes < 1'000'000 && !std::exchange(has_tiny_memory_, true)) {
      reader_.warn(
          reader_.line(),
          fmt::format("{} has only {} bytes of memory; for more, add a unit such as MB or GiB",
                      in_quotes(reader_.field(*node_)), *bytes));
    }
    return bytes;
  }

  int gpus() {
    const std::string answer = lower_case(text(gpus_));
    if (answer.empty() || answer == "no" || answer == "false") {
      return 0;
    }
    if (answer == "yes" || answer == "true") {
      return 1;
    }
    const double count = reader_.number(*gpus_).value_or(-1);
    if (count < 0 || count > std::numeric_limits<int>::max() || count != std::floor(count)) {
      refuse("count of GPUs", gpus_, "a whole number, 0 or more");
    }
    return static_cast<int>(count);
  }

  [[nodiscard]] std::vector<std::string> tags() const {
    std::vector<std::string> tags;
    for (const std::string_view word : split_words(text(tags_))) {
      for (const std::string_view tag : split(word, ",;")) {
        tags.emplace_back(tag);
      }
    }
    return tags;
  }

  const ReadOptions& options_;
  CsvReader reader_;
  CsvHeader header_;
  Column node_;
  Column host_;
  Column speed_;
  Column memory_;
  Column gpus_;
  Column tags_;
  std::unordered_map<std::string, std::int64_t> line_named_;
  bool has_speed_ = false;
  bool has_tiny_memory_ = false;
  std::optional<std::string> speed_warning_;
};

}  // namespace

std::vector<Node> read_machine_csv(InputFile file, const ReadOptions& options) {
  return MachineCsvReader(std::move(file), options).read();
}

}  // namespace kinplace::detail

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "formats/csv/csv_rows.hpp"
#include "formats/fields.hpp"
#include "formats/machines/host_list.hpp"
#include "formats/machines/readers.hpp"
#include "formats/machines/words.hpp"
#include "formats/text/limit_checks.hpp"
#include "formats/text/whole_text.hpp"
#include "formats/warnings.hpp"
#include "model/machine_data.hpp"
#include "model/messages.hpp"
#include "model/name_hash.hpp"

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
    for (CsvRows rows(reader_, header_, *node_); rows.next();) {
      if (rows.skip_total(reader_.field(*node_))) {
        continue;
      }
      if (is_remark(reader_.field(0)) && !reader_.is_quoted(0)) {
        reader_.warn(reader_.line(), "skipping this row as a comment");
      } else {
        read_row();
      }
    }
    std::vector<Node> nodes;
    for (const Row& row : rows_) {
      expand(row, nodes);
    }
    if (has_speed_) {
      warn(options_, speed_warning_);
    }
    return nodes;
  }

 private:
  /// Its name and host may be ranges. None is expanded until all are counted.
  struct Row {
    Node node;
    std::int64_t line;
  };

  void read_row() {
    const std::string_view field = reader_.field(*node_);
    const std::string_view name = field.substr(is_marked_formula(field) ? 1 : 0);
    if (name.empty()) {
      reader_.fail("the node has no name; give it one, or remove the row");
    }
    const std::int64_t names = count_of(name);
    if (const std::int64_t hosts = count_of(text(host_)); hosts != 1 && hosts != names) {
      refuse("host", host_, "one host, or a range with one for each node");
    }
    count_nodes(names, static_cast<double>(text(host_).size() + text(tags_).size() + 1));
    rows_.push_back({{.name = std::string(name),
                      .speed = speed(),
                      .memory = memory(),
                      .gpus = gpus(),
                      .host = std::string(text(host_)),
                      .tags = tags()},
                     reader_.line()});
  }

  /// Counts the nodes of a row, each of which gets a copy of so many bytes.
  void count_nodes(std::int64_t names, double bytes) {
    node_count_ += names;
    if (names > 1) {
      require_listable(node_count_, reader_.source().locate(reader_.line()));
    } else if (node_count_ > max_nodes) {
      reader_.fail(fmt::format("a machine can have at most {} nodes", max_nodes));
    }
    written_out_ += static_cast<double>(names) * bytes;
    given_ += bytes;
    if (!max_written_out.allows(written_out_, given_)) {
      reader_.fail(fmt::format("with its ranges written out, the file has {}; shorten the tags",
                               past(max_written_out)));
    }
  }

  void expand(const Row& row, std::vector<Node>& nodes) {
    const std::vector<std::string> names = expanded(row.node.name);
    const std::vector<std::string> hosts = expanded(row.node.host);
    for (std::size_t at = 0; at < names.size(); ++at) {
      claim_name(names[at], row.line);
      nodes.push_back({.name = names[at],
                       .speed = row.node.speed,
                       .memory = row.node.memory,
                       .gpus = row.node.gpus,
                       .host = hosts[hosts.size() == 1 ? 0 : at],
                       .tags = row.node.tags});
    }
  }

  /// Such as n[1-4].
  [[nodiscard]] static bool is_range(std::string_view name) {
    const std::size_t bracket = name.find('[');
    return bracket != std::string_view::npos && name.find(' ') == std::string_view::npos &&
           parse_whole_number(name.substr(bracket + 1, 1));
  }

  [[nodiscard]] std::int64_t count_of(std::string_view name) const {
    if (is_range(name)) {
      return count_hosts(name, reader_.source().locate(reader_.line()));
    }
    require_short_id(name, reader_.source().file_name(), reader_.line());
    return 1;
  }

  /// `name` has been counted, so it has no fault.
  [[nodiscard]] static std::vector<std::string> expanded(const std::string& name) {
    return is_range(name) ? expand_host_list(name, "") : std::vector{name};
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

  void claim_name(const std::string& name, std::int64_t line) {
    if (const auto [first, is_new] = line_named_.emplace(name, line); !is_new) {
      refuse_line(reader_.source().file_name(), line,
                  fmt::format("node {} is on line {} too; give each node a name of its own, and "
                              "name what they share under 'host'",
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
  std::vector<Row> rows_;
  std::int64_t node_count_ = 0;
  double given_ = 0;
  double written_out_ = 0;
  NameMap<std::int64_t> line_named_;
  bool has_speed_ = false;
  bool has_tiny_memory_ = false;
  std::optional<std::string> speed_warning_;
};

}  // namespace

std::vector<Node> read_machine_csv(InputFile file, const ReadOptions& options) {
  return MachineCsvReader(std::move(file), options).read();
}

}  // namespace kinplace::detail

#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "formats/common/labels.hpp"
#include "formats/machines/host_list.hpp"
#include "formats/machines/readers.hpp"
#include "model/machine_data.hpp"
#include "partition/tables/csv_table.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

using Column = std::optional<std::size_t>;

constexpr ColumnRole speed_column{"speed", "relativespeed speedfactor | performance capacity", "",
                                  column::number};
constexpr ColumnRole gpus_column{"gpus", "gpu ngpus numgpus ngpu gpucount"};
constexpr ColumnRole tags_column{"tags", "tag | features | labels"};
constexpr ColumnRole state_column{"state", "status | enabled active available online up",
                                  "down drained offline disabled"};

constexpr std::string_view usable_states =
    "up idle alloc allocated mix mixed comp completing planned free busy job-exclusive online on "
    "ready active "
    "running ok available enabled yes true 1";

/// Tells whether `name` has a host range, such as n[1-4].
bool is_range(std::string_view name) {
  const std::size_t bracket = name.find('[');
  return bracket != std::string_view::npos && name.find(' ') == std::string_view::npos &&
         parse_whole_number(name.substr(bracket + 1, 1));
}

/// Expands a range. `name` was validated when it was counted, so this cannot fail.
std::vector<std::string> expanded(const std::string& name) {
  return is_range(name) ? expand_host_list(name, "") : std::vector{name};
}

class MachineCsvReader {
 public:
  MachineCsvReader(InputFile file, const ReadOptions& options)
      : table_(std::move(file), options,
               {{},
                {node_column, host_column, speed_column, column::memory, gpus_column, tags_column,
                 state_column},
                "node,speed,memory"}),
        node_(table_.find(node_column)),
        host_(table_.find(host_column)),
        speed_(table_.find(speed_column)),
        memory_(table_.find(column::memory)),
        gpus_(table_.find(gpus_column)),
        tags_(table_.find(tags_column)),
        state_(table_.find(state_column)),
        cores_(speed_ || options.literal
                   ? Column()
                   : table_.find({"cores", "cpus ncpus ncores cputot cpucount slots"})) {
    node_ = node_ ? node_ : host_ ? host_ : table_.require(node_column);
    if (const ColumnName* name = speed_ ? &table_.name_of(*speed_) : nullptr;
        name != nullptr && !name->unit.empty() && is_memory_unit(name->unit)) {
      table_.fail(fmt::format("the column {} may be the memory or the speed; rename it",
                              table_.list_of({&*speed_, 1})));
    }
    table_.start_rows(*node_);
  }

  std::vector<Node> read() {
    while (table_.next()) {
      if (table_.starts_with_hash() || !takes_work()) {
        table_.warn(table_.line(), fmt::format("leaving out {}, which takes no work",
                                               in_quotes(table_.field(*node_))));
      } else {
        read_row();
      }
    }
    table_.finish();
    std::vector<Node> nodes;
    NameMap<std::int64_t> line_named;
    for (const auto& [row, line] : rows_) {
      const std::vector<std::string> names = expanded(row.name);
      const std::vector<std::string> hosts = expanded(row.host);
      for (std::size_t at = 0; at < names.size(); ++at) {
        if (const auto [first, is_new] = line_named.emplace(names[at], line); !is_new) {
          refuse_line(
              table_.file_name(), line,
              fmt::format("node {} is on line {} too; give each node a name of its own, and "
                          "name what they share under 'host'",
                          in_quotes(names[at]), first->second));
        }
        nodes.push_back({names[at], row.speed, row.memory, row.gpus,
                         hosts[hosts.size() == 1 ? 0 : at], row.tags});
      }
    }
    return nodes;
  }

 private:
  [[nodiscard]] bool takes_work() const {
    const std::string state = lower_case(text(state_));
    const bool is_usable =
        state.empty() || is_among(state.substr(0, state.find_first_of("+~#")), usable_states);
    if (!is_usable && !is_out_of_use(state) && !table_.options().literal) {
      refuse("state", state_, "one such as up, idle, down or drained; --literal keeps the node");
    }
    return !is_out_of_use(state);
  }

  void read_row() {
    const std::string_view name = unmarked(table_.field(*node_));
    if (name.empty()) {
      table_.fail("the node has no name; give it one, or remove the row");
    }
    const std::int64_t names = count_of(name);
    if (const std::int64_t hosts = count_of(text(host_)); hosts != 1 && hosts != names) {
      refuse("host", host_, "one host, or a range with one for each node");
    }
    count_nodes(names, static_cast<double>(text(host_).size() + text(tags_).size() + 1));
    const std::vector<std::string_view> tags = split_labels(text(tags_));
    rows_.push_back({{std::string(name),
                      speed(),
                      memory(),
                      gpus(),
                      std::string(text(host_)),
                      {tags.begin(), tags.end()}},
                     table_.line()});
    if (!table_.options().literal) {
      refuse_doubts(name);
    }
  }

  void refuse_doubts(std::string_view name) {
    if (rows_.size() == 1) {
      first_cores_ = text(cores_);
      has_speeds_ = !text(speed_).empty();
    }
    if (is_total_label(name) && !table_.starts_literally()) {
      table_.fail(in_quotes(name) +
                  " may be a node, or a row of totals; remove a row of totals, or give --literal");
    }
    if (text(speed_).empty() == has_speeds_) {
      table_.fail(
          "only some nodes have a speed; give each one, or give --literal for 1 where it is empty");
    }
    if (text(cores_) != first_cores_) {
      table_.fail(
          fmt::format("the nodes differ in {}, which may or may not be their speed; name the "
                      "column speed, or give --literal for equal nodes",
                      table_.list_of({&*cores_, 1})));
    }
  }

  /// Checks the input limits for a row of `names` nodes, each of which copies `bytes` of text.
  void count_nodes(std::int64_t names, double bytes) {
    node_count_ += names;
    if (names > 1) {
      require_listable(node_count_, locate(table_.file_name(), table_.line()));
    } else if (node_count_ > max_nodes) {
      table_.fail(fmt::format("a machine can have at most {} nodes", max_nodes));
    }
    written_out_ += static_cast<double>(names) * bytes;
    given_ += bytes;
    if (!max_written_out.allows(written_out_, given_)) {
      table_.fail(fmt::format("with its ranges written out, the file has {}; shorten the tags",
                              past(max_written_out)));
    }
  }

  [[nodiscard]] std::int64_t count_of(std::string_view name) const {
    if (is_range(name)) {
      return count_hosts(name, locate(table_.file_name(), table_.line()));
    }
    require_short_id(name, table_.file_name(), table_.line());
    return 1;
  }

  /// Returns the cell's text, or "" if the column is absent or the cell is NA or the like.
  [[nodiscard]] std::string_view text(Column column) const {
    const std::string_view field = column ? table_.field(*column) : "";
    return marks_no_value(field) ? "" : unmarked(field);
  }

  [[noreturn]] void refuse(std::string_view what, Column column, std::string_view rule) const {
    table_.fail(fmt::format("the {} of {} is {}; it must be {}", what,
                            in_quotes(table_.field(*node_)), in_quotes(text(column)), rule));
  }

  double speed() {
    const double speed = text(speed_).empty() ? 1 : table_.number(*speed_).value_or(0);
    if (!std::isfinite(speed) || speed <= 0) {
      refuse("speed", speed_, "a number above 0, with no unit");
    }
    return speed;
  }

  std::optional<std::int64_t> memory() {
    if (text(memory_).empty()) {
      return std::nullopt;
    }
    const std::optional<std::int64_t> bytes = table_.memory(*memory_);
    if (!bytes) {
      refuse("memory", memory_, "whole bytes, a size with a unit such as 8GiB, or empty");
    }
    const bool is_bare = parse_number(text(memory_)) == static_cast<double>(*bytes);
    if (is_bare && *bytes > 0 && *bytes < 1'000'000 && !std::exchange(has_tiny_memory_, true)) {
      table_.warn(
          table_.line(),
          fmt::format("{} has only {} bytes of memory; for more, add a unit such as MB or GiB",
                      in_quotes(table_.field(*node_)), *bytes));
    }
    return bytes;
  }

  int gpus() {
    const std::string answer = lower_case(text(gpus_));
    const double count = answer.empty() || is_among(answer, "no false") ? 0
                         : is_among(answer, "yes true")                 ? 1
                                                        : table_.number(*gpus_).value_or(-1);
    if (count < 0 || count > std::numeric_limits<int>::max() || count != std::floor(count)) {
      refuse("count of GPUs", gpus_, "a whole number, 0 or more");
    }
    return static_cast<int>(count);
  }

  CsvTable table_;
  Column node_;
  Column host_;
  Column speed_;
  Column memory_;
  Column gpus_;
  Column tags_;
  Column state_;
  Column cores_;
  /// Each row and its line. Ranges in names and hosts are expanded after all rows are counted.
  std::vector<std::pair<Node, std::int64_t>> rows_;
  std::int64_t node_count_ = 0;
  double given_ = 0;
  double written_out_ = 0;
  std::string first_cores_;
  bool has_speeds_ = false;
  bool has_tiny_memory_ = false;
};

}  // namespace

std::vector<Node> read_machine_csv(InputFile file, const ReadOptions& options) {
  return MachineCsvReader(std::move(file), options).read();
}

}  // namespace kinplace::detail

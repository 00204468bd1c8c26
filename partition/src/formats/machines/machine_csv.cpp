#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "formats/csv_rows.hpp"
#include "formats/fields.hpp"
#include "formats/machines/readers.hpp"
#include "formats/machines/words.hpp"
#include "formats/warnings.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

using Column = std::optional<std::size_t>;

constexpr std::string_view node_names = "nodes node_name | node_id | name | id";

class MachineCsvReader {
 public:
  MachineCsvReader(InputFile file, const ReadOptions& options)
      : options_(options),
        reader_(std::move(file), options),
        header_(reader_),
        node_(header_.find("node", node_names)),
        host_(header_.find("host", "hostname | server")),
        speed_(header_.find_numbers("speed", "relative_speed speed_factor | performance capacity")),
        memory_(header_.find("memory", "mem ram")),
        gpus_(header_.find("gpus", "gpu ngpus num_gpus n_gpus gpu_count")),
        tags_(header_.find("tags", "tag | features | labels")) {
    if (!node_) {
      node_ = host_ ? *host_ : header_.require("node", "node,speed,memory", node_names);
    }
    warn(options, header_.unclaimed_warning("node, speed, memory, gpus, host and tags"));
  }

  std::vector<Node> read() {
    std::vector<Node> nodes;
    for (CsvRows rows(reader_, header_, *node_); rows.next();) {
      if (rows.skip_total(reader_.field(*node_))) {
        continue;
      }
      nodes.push_back({.name = name(),
                       .speed = speed(),
                       .memory = memory(),
                       .gpus = gpus(),
                       .host = std::string(text(host_)),
                       .tags = tags()});
    }
    if (has_speed_) {
      warn(options_, speed_warning_);
    }
    return nodes;
  }

 private:
  /// Empty also where the cell says that it has no value.
  [[nodiscard]] std::string_view text(Column column) const {
    const std::string_view field = column ? reader_.field(*column) : "";
    return marks_no_value(field) ? "" : field.substr(is_marked_formula(field) ? 1 : 0);
  }

  [[noreturn]] void refuse(std::string_view what, Column column, std::string_view rule) const {
    reader_.fail(fmt::format("the {} of {} is {}; it must be {}", what,
                             in_quotes(reader_.field(*node_)), in_quotes(text(column)), rule));
  }

  std::string name() {
    const std::string_view field = reader_.field(*node_);
    std::string name(field.substr(is_marked_formula(field) ? 1 : 0));
    if (name.empty()) {
      reader_.fail("the node has no name; give it one, or remove the row");
    }
    if (const auto [first, is_new] = line_named_.emplace(name, reader_.line()); !is_new) {
      reader_.fail(fmt::format(
          "node {} is on line {} too; give each node a name of its own, and name what they share "
          "under 'host'",
          in_quotes(name), first->second));
    }
    return name;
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
      refuse("memory", memory_, "a size in bytes or with a unit, such as 8GiB, or empty");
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
  std::optional<std::string> speed_warning_;
};

}  // namespace

std::vector<Node> read_machine_csv(InputFile file, const ReadOptions& options) {
  return MachineCsvReader(std::move(file), options).read();
}

}  // namespace kinplace::detail

#include "common/summary.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "common/outputs.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::app {
namespace {

constexpr int format_version = 1;

std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_number(double number) {
  if (std::isfinite(number)) {
    return nlohmann::json(number).dump();
  }
  return json_text(std::isnan(number) ? "nan" : number > 0 ? "inf" : "-inf");
}

std::string readable(const Decimal& figure) {
  if (figure.places < 0) {
    return fmt::format("{}", figure.to_double());
  }
  std::string text = figure.to_string();
  const std::size_t sign = figure.digits < 0 ? 1 : 0;
  for (std::size_t at = std::min(text.find('.'), text.size()); at > 3 + sign; at -= 3) {
    text.insert(at - 3, 1, ',');
  }
  return text;
}

/// Returns the note after the objective's main figure: that it is optimal, or its lower bound.
std::string verdict(const Score& score) {
  if (score.optimal) {
    return " (optimal)";
  }
  const bool is_telling = score.lower_bound && !score.bound_is_loose;
  return is_telling ? fmt::format(" (lower bound {})", readable(*score.lower_bound)) : "";
}

std::string describe_max_load(const Balance& balance) {
  return fmt::format("{} on the fullest node, {} the limit of {}", readable(balance.max_load),
                     balance.overloaded_nodes == 0 ? "within" : "OVER", readable(balance.limit));
}

std::string describe_min_load(const Balance& balance) {
  const NodeId under = balance.underloaded_nodes;
  return fmt::format(
      "{} on the lightest node{}", readable(balance.min_load),
      under == 0 ? "" : fmt::format(", with {} UNDER --min-load", counted(under, "node", "nodes")));
}

/// Tells whether planning for traffic would probably lower it. That is so where strays are most of
/// the traffic, unless the traffic is as little as the one link for each node that trees need.
bool has_avoidable_strays(const Score& score, NodeId nodes) {
  return score.strays.digits > score.splits.digits && score.traffic.to_double() > 2.0 * nodes;
}

}  // namespace

Summary::Summary() {
  add_count("format_version", format_version);
}

Summary Summary::part() {
  Summary part;
  part.members_.clear();
  return part;
}

void Summary::add_line(std::string_view label, std::string_view text) {
  lines_ += fmt::format("{:<10} {}\n", label, text);
}

void Summary::add_member(std::string_view key, std::string_view json_value) {
  members_.push_back(fmt::format("{}: {}", json_text(key), json_value));
}

void Summary::add_text(std::string_view key, std::string_view text) {
  add_member(key, json_text(text));
}

void Summary::add_texts(std::string_view key, const std::vector<std::string>& texts) {
  std::vector<std::string> values(texts.size());
  std::ranges::transform(texts, values.begin(), json_text);
  add_member(key, fmt::format("[{}]", fmt::join(values, ", ")));
}

void Summary::add_count(std::string_view key, std::int64_t count) {
  add_member(key, std::to_string(count));
}

void Summary::add_numbers(std::string_view key, const std::vector<double>& numbers) {
  std::vector<std::string> values(numbers.size());
  std::ranges::transform(numbers, values.begin(), json_number);
  add_member(key, fmt::format("[{}]", fmt::join(values, ", ")));
}

void Summary::add_counts(std::string_view key, const std::vector<std::int64_t>& counts) {
  add_member(key, fmt::format("[{}]", fmt::join(counts, ", ")));
}

void Summary::add_truth(std::string_view key, bool truth) {
  add_member(key, truth ? "true" : "false");
}

void Summary::add_number(std::string_view key, double number) {
  add_member(key, json_number(number));
}

void Summary::add_part(std::string_view key, const std::optional<Summary>& part) {
  add_member(key, part ? part->json_object() : "null");
}

void Summary::add_parts(std::string_view key, const std::vector<Summary>& parts) {
  std::vector<std::string> objects(parts.size());
  std::ranges::transform(parts, objects.begin(), &Summary::json_object);
  add_member(key, fmt::format("[{}]", fmt::join(objects, ", ")));
}

void Summary::add_score(HierarchySize hierarchy, const Machine& machine, Objective objective,
                        const Score& score) {
  const bool by_traffic = objective == Objective::traffic;
  add_count("entities", hierarchy.entities);
  add_count("nodes", machine.node_count());
  add_text("objective", by_traffic ? "traffic" : "siblings");
  add_member("splits", score.splits.to_string());
  add_member("strays", score.strays.to_string());
  add_member("traffic", score.traffic.to_string());
  add_member("lower_bound", score.lower_bound ? score.lower_bound->to_string() : "null");
  add_member("max_load", score.max_load.to_string());
  add_member("limit", score.limit.to_string());
  add_member("min_load", score.min_load.to_string());
  add_truth("balanced", score.balanced);

  add_line("hierarchy", fmt::format("{}, {}", counted(hierarchy.entities, "entity", "entities"),
                                    counted(hierarchy.families, "family", "families")));
  add_line("nodes",
           grouped(machine.node_count()) +
               (score.empty_nodes > 0 ? " (" + grouped(score.empty_nodes) + " empty)" : ""));
  add_line("splits", readable(score.splits) + (by_traffic ? "" : verdict(score)));
  add_line("strays", readable(score.strays));
  add_line("traffic", readable(score.traffic) + (by_traffic ? verdict(score) : ""));
  if (score.host_splits && score.host_traffic) {
    add_member("host_splits", score.host_splits->to_string());
    add_member("host_traffic", score.host_traffic->to_string());
    add_line("hosts", fmt::format("{} of the splits and {} of the traffic are between hosts",
                                  readable(*score.host_splits), readable(*score.host_traffic)));
  }
  add_loads(score);
  if (!by_traffic && has_avoidable_strays(score, machine.node_count())) {
    add_line(
        "note",
        "most of the traffic is strays; a plan for --objective traffic would probably send less");
  }
}

void Summary::add_loads(const Score& score) {
  std::vector<Summary> parts;
  for (const Balance& balance : score.loads) {
    Summary& load = parts.emplace_back(part());
    load.add_text("name", balance.name);
    load.add_member("max_load", balance.max_load.to_string());
    load.add_member("limit", balance.limit.to_string());
    load.add_member("min_load", balance.min_load.to_string());
    const std::string name = score.loads.size() > 1 ? detail::abridged(balance.name) + ": " : "";
    add_line("load", name + describe_max_load(balance));
    add_line("min load", name + describe_min_load(balance));
  }
  add_parts("loads", parts);
  if (const std::optional<NodeId> count = score.disconnected_nodes) {
    add_count("disconnected_nodes", *count);
    add_line("connected",
             *count == 0 ? "every node" : "NOT on " + counted(*count, "node", "nodes"));
  }
}

void Summary::add_moves(const Moves& moves) {
  add_member("moved_weight", moves.weight.to_string());
  add_line("moved", moves.entities == 0
                        ? "nothing"
                        : fmt::format("{} of weight {}, {:.3g}% of the total",
                                      counted(moves.entities, "entity", "entities"),
                                      readable(moves.weight), 100 * moves.fraction));
}

void Summary::add_marked_ids(std::int64_t count) {
  if (count > 0) {
    add_count("marked_ids", count);
    add_line(
        "marked",
        fmt::format("{} with an apostrophe, to stay text in a spreadsheet; --raw-ids leaves it out",
                    counted(count, "id", "ids")));
  }
}

void Summary::add_times(const std::vector<PhaseTime>& times) {
  double total = 0;
  std::vector<std::string> parts;
  std::vector<std::string> members;
  for (const auto& [name, seconds] : times) {
    total += seconds;
    parts.push_back(fmt::format("{} {:.3f}", name, seconds));
    members.push_back(fmt::format("{}: {:.6f}", json_text(name), seconds));
  }
  add_line("time", fmt::format("{:.3f} s: {}", total, fmt::join(parts, ", ")));
  add_member("seconds", fmt::format("{{{}}}", fmt::join(members, ", ")));
}

std::string Summary::json_object() const {
  return fmt::format("{{{}}}", fmt::join(members_, ", "));
}

std::string Summary::render(bool json) const {
  return json ? json_object() + '\n' : lines_;
}

SummaryPrinter::SummaryPrinter(Console& console, bool json,
                               const std::optional<std::filesystem::path>& output)
    : console_(console), json_(json), is_stdout_taken_(output && is_standard_output(*output)) {}

void SummaryPrinter::print(Summary summary) const {
  summary.add_texts("warnings", console_.warnings());
  if (is_stdout_taken_) {
    console_.note(summary.render(false));
  } else {
    app::print(summary.render(json_));
  }
}

std::string grouped(std::int64_t count) {
  return readable({.digits = count});
}

std::string counted(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", grouped(count), count == 1 ? one : many);
}

}  // namespace kinplace::app

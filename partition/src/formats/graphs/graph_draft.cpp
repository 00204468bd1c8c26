#include "formats/graphs/graph_draft.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kinplace/partition/errors.hpp>

#include "formats/label_doubts.hpp"
#include "formats/text/limit_checks.hpp"
#include "formats/warnings.hpp"
#include "model/messages.hpp"

namespace kinplace::detail {
namespace {

/// Node attributes that Graphviz, yEd, Gephi and NetworkX commonly write for a drawing.
constexpr std::string_view drawing_attributes =
    "label shape style color fillcolor fontcolor fontname fontsize width height fixedsize pos "
    "penwidth margin peripheries sides skew distortion orientation regular group ordering rects "
    "xlabel xlp labelloc nojustify image imagescale gradientangle colorscheme tooltip url href "
    "target id class comment layer root pin _draw_ _ldraw_ nodegraphics description size r g b x y "
    "z";

/// As a CSV header is matched.
std::string plain_name(std::string_view name) {
  std::string plain = lower_case(trimmed(name));
  std::ranges::replace_if(plain, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  return plain;
}

/// igraph and pandas write NaN where a number is absent. A dash may stand for 0.
bool is_absent_number(std::string_view text) {
  return marks_no_value(text) && !is_dash(text);
}

}  // namespace

void GraphDraft::Values::override_with(const Values& other) {
  std::ranges::transform(
      other.by_attribute, by_attribute, by_attribute.begin(),
      [](ValueIndex its, ValueIndex own) { return its == no_value ? own : its; });
}

GraphDraft::GraphDraft(std::string file_name, ReadOptions options)
    : file_name_(std::move(file_name)), options_(std::move(options)) {
  links_.add_file(file_name_);
}

EntityIndex GraphDraft::add_node(std::string_view name, const Values& defaults, std::int64_t line) {
  require_short_id(name, file_name_, line);
  entities_.add(name);
  node_values_.push_back(defaults);
  return entities_.list().size() - 1;
}

std::optional<Attribute> GraphDraft::attribute_named(std::string_view plain) const {
  if (!options_.weight_column.empty()) {
    if (plain == plain_name(options_.weight_column)) {
      return Attribute::weight;
    }
    if (plain == "weight") {
      return std::nullopt;
    }
  }
  const auto* found = std::ranges::find(attribute_names, plain);
  if (found == attribute_names.end()) {
    return std::nullopt;
  }
  return static_cast<Attribute>(found - attribute_names.begin());
}

void GraphDraft::set(Values& values, std::string_view name, std::string_view text,
                     std::int64_t line) {
  const std::string plain = plain_name(name);
  const std::optional<Attribute> attribute = attribute_named(plain);
  if (!attribute || (attribute == Attribute::pin && is_drawing_pin(trimmed(text)))) {
    if (ignored_names_.add(name)) {
      (is_among(plain, drawing_attributes) ? unused_ : unknown_).add("node attributes", name);
    }
    return;
  }
  has_weights_ = has_weights_ || attribute == Attribute::weight;
  values.by_attribute[static_cast<std::size_t>(*attribute)] = value_texts_.size();
  value_texts_.push_back(trimmed(text));
  value_lines_.push_back(line);
}

bool GraphDraft::is_edge_weight(std::string_view name) {
  return is_among(plain_name(name), "weight family_weight");
}

double GraphDraft::parse_edge_weight(std::string_view text, std::int64_t line) const {
  text = trimmed(text);
  return text.empty() || is_absent_number(text) ? 1 : parse_weight(text, not_found, line);
}

void GraphDraft::ignore_edge_attribute(std::string_view name) {
  if (is_edge_weight(name)) {
    has_weighted_links_ = true;
  } else {
    unused_.add("edge attributes", name);
  }
}

void GraphDraft::refuse_constraint(std::string_view owner, std::string_view name,
                                   std::string_view text, std::int64_t line) const {
  const std::string plain = plain_name(name);
  text = trimmed(text);
  if (is_among(plain, "memory pin together apart needs") && !text.empty() &&
      !marks_no_value(text) && (plain != "pin" || !is_drawing_pin(text))) {
    refuse_line(file_name_, line,
                fmt::format("{} has the constraint '{}', which only a node can have; give it to "
                            "each node (in DOT, with node [{}=...] before them), or rename it",
                            owner, plain, plain));
  }
}

double GraphDraft::parse_weight(std::string_view text, EntityIndex node, std::int64_t line) const {
  const std::optional<double> value = parse_number(text);
  if (!value || !std::isfinite(*value) || *value < 0) {
    refuse_line(file_name_, line,
                fmt::format("the weight {} of {} must be a finite number, 0 or more, such as 12 "
                            "or 0.5",
                            in_quotes(text),
                            node == not_found ? "this edge" : in_quotes(draft_.names.name(node))));
  }
  return *value;
}

void GraphDraft::require_bounded_defaults() const {
  double bytes = 0;
  for (const Values& values : node_values_) {
    for (const ValueIndex value : values.by_attribute) {
      bytes += value == no_value ? 0 : static_cast<double>(value_texts_.name(value).size());
    }
  }
  const std::size_t given = value_texts_.arena.size() + entities_.list().arena.size();
  if (!max_written_out.allows(bytes, static_cast<double>(given))) {
    throw InputError(
        fmt::format("{}: with its defaults written out, the graph has {}; shorten them", file_name_,
                    past(max_written_out)));
  }
}

void GraphDraft::apply(EntityIndex node, Attribute attribute, ValueIndex value) {
  const std::string_view text = value_texts_.name(value);
  const std::int64_t line = value_lines_[value];
  const bool is_weight = attribute == Attribute::weight || attribute == Attribute::family_weight;
  if ((is_weight || attribute == Attribute::memory) && is_absent_number(text)) {
    if (!std::exchange(has_absent_number_, true)) {
      warn(options_,
           fmt::format("{}the {} {} of {} counts as empty", locate(file_name_, line),
                       name_of(attribute), in_quotes(text), in_quotes(draft_.names.name(node))));
    }
  } else if (is_weight) {
    auto& weights = attribute == Attribute::weight ? draft_.weights : draft_.family_weights;
    weights[node] = parse_weight(text, node, line);
  } else if (attribute == Attribute::memory) {
    const std::optional<std::int64_t> bytes = parse_memory(text);
    if (!bytes) {
      refuse_line(file_name_, line,
                  fmt::format("the memory {} of {} must be whole bytes, or a size such as 8GiB",
                              in_quotes(text), in_quotes(draft_.names.name(node))));
    }
    draft_.constraints.set_memory(node, *bytes);
  } else if (attribute == Attribute::pin) {
    draft_.constraints.pins.add(node, text);
  } else {
    for (const std::string_view label : split_words(text)) {
      (draft_.constraints.*marks_of(attribute)).add(node, label);
    }
  }
}

void GraphDraft::report_doubtful_groups(Attribute attribute) const {
  LabelDoubts doubts(name_of(attribute));
  for (const Values& values : node_values_) {
    const ValueIndex value = values.by_attribute[static_cast<std::size_t>(attribute)];
    if (const auto doubt =
            value == no_value ? std::nullopt : doubts.check(value_texts_.name(value))) {
      warn(options_, locate(file_name_, value_lines_[value]) + *doubt);
    }
  }
}

void GraphDraft::report_ignored() const {
  if (const std::string unknown = unknown_.list(); !unknown.empty()) {
    warn(options_, fmt::format("{}: ignoring the {}; those that count are {}", file_name_, unknown,
                               fmt::join(attribute_names, ", ")));
  }
  if (has_weighted_links_) {
    warn(options_, fmt::format("{}: ignoring the weights of directed edges; a parent's "
                               "family_weight weighs all of its links",
                               file_name_));
  }
  unused_.report(file_name_, options_);
}

Hierarchy GraphDraft::finish() && {
  if (node_values_.empty()) {
    throw InputError(fmt::format("{}: the graph has no nodes", file_name_));
  }
  if (!has_weights_ && !options_.weight_column.empty()) {
    throw InputError(fmt::format("{}: no node has the attribute {} to take its weight from",
                                 file_name_, in_quotes(options_.weight_column)));
  }
  require_bounded_defaults();
  draft_.names = entities_.list();
  draft_.weights.assign(node_values_.size(), 1);
  draft_.family_weights.assign(node_values_.size(), 1);
  for (EntityIndex node = 0; node < std::ssize(node_values_); ++node) {
    for (const Attribute attribute : attributes) {
      const ValueIndex value = node_values_[node].by_attribute[static_cast<std::size_t>(attribute)];
      if (value != no_value && !value_texts_.name(value).empty()) {
        apply(node, attribute, value);
      }
    }
  }
  if (links_.has_loop()) {
    unused_.add("edges from a root to itself");
  }
  Hierarchy hierarchy = std::move(links_).assemble_with(std::move(draft_));
  report_doubtful_groups(Attribute::together);
  report_doubtful_groups(Attribute::apart);
  report_ignored();
  return hierarchy;
}

}  // namespace kinplace::detail

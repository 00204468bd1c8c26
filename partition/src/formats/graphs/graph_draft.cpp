#include "formats/graphs/graph_draft.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/common/labels.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// Node attributes that Graphviz, yEd, Gephi and NetworkX commonly write for a drawing.
constexpr std::string_view drawing_attributes =
    "label shape style color fillcolor fontcolor fontname fontsize width height fixedsize pos "
    "penwidth margin peripheries sides skew distortion orientation regular group ordering rects "
    "xlabel xlp labelloc nojustify image imagescale gradientangle colorscheme tooltip url href "
    "target id class comment layer root pin _draw_ _ldraw_ nodegraphics description size r g b x y "
    "z";

/// Tells whether `text` is a missing number, such as igraph's NaN. A dash may mean 0, so is not.
bool is_absent_number(std::string_view text) {
  return marks_no_value(text) && !is_dash(text);
}

[[noreturn]] void refuse_missing_weight(std::string_view file_name, std::string_view name) {
  throw InputError(fmt::format("{}: no node has the attribute {} to take its weight from",
                               file_name, in_quotes(name)));
}

}  // namespace

void GraphDraft::Values::override_with(const Values& other) {
  const auto choose = [](ValueIndex its, ValueIndex own) { return its == no_value ? own : its; };
  std::ranges::transform(other.by_attribute, by_attribute, by_attribute.begin(), choose);
  caption = choose(other.caption, caption);
  further_weights.resize(std::max(further_weights.size(), other.further_weights.size()), no_value);
  std::ranges::transform(other.further_weights, further_weights, further_weights.begin(), choose);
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

const GraphDraft::Meaning& GraphDraft::meaning_of(std::string_view name) {
  const auto [known, is_new] = meanings_.try_emplace(std::string(name));
  Meaning& meaning = known->second;
  if (!is_new) {
    return meaning;
  }
  const ColumnName parts(name);
  for (std::size_t which = 0; which < options_.further_weight_columns.size(); ++which) {
    if (parts.exact == ColumnName(options_.further_weight_columns[which]).exact) {
      meaning.further_weight = which;
      return meaning;
    }
  }
  meaning.unit = parts.unit;
  for (const Attribute attribute : attributes) {
    const ColumnRole& role = attribute_roles[static_cast<std::size_t>(attribute)];
    // Synonyms of weight, such as size, are not accepted: they mean other things in a drawing.
    const bool is_it = attribute != Attribute::weight ? parts.names(role)
                       : options_.weight_column.empty()
                           ? parts.key == role.name
                           : parts.exact == ColumnName(options_.weight_column).exact;
    if (is_it && !meaning.attribute) {
      meaning.attribute = attribute;
    } else if (parts.suggests(role)) {
      meaning.suspected = attribute;
    }
  }
  if (options_.sums_weights && !meaning.suspected) {
    meaning.suspected = Attribute::weight;
  }
  const bool is_drawing = is_among(parts.exact, drawing_attributes);
  if (is_drawing || options_.literal ||
      (meaning.suspected == Attribute::weight && !options_.weight_column.empty())) {
    meaning.suspected.reset();
  }
  if (!meaning.attribute) {
    (is_drawing ? unused_ : unknown_).add("node attributes", name);
  }
  return meaning;
}

void GraphDraft::set(Values& values, std::string_view name, std::string_view text,
                     std::int64_t line) {
  const auto& [attribute, suspected, unit, further_weight] = meaning_of(name);
  text = trimmed(text);
  if (further_weight) {
    values.further_weights.resize(options_.further_weight_columns.size(), no_value);
    values.further_weights[*further_weight] = value_texts_.size();
    value_texts_.push_back(text);
    value_lines_.push_back(line);
  } else if (attribute == Attribute::pin && is_drawing_pin(text)) {
    unused_.add("node attributes", name);
  } else if (attribute) {
    has_weights_ = has_weights_ || attribute == Attribute::weight;
    values.by_attribute[static_cast<std::size_t>(*attribute)] = value_texts_.size();
    value_texts_.push_back(std::string(text) +
                           (attribute == Attribute::memory && parse_number(text) ? unit : ""));
    value_lines_.push_back(line);
  } else if (name == "label" || name == "Label") {
    values.caption = value_texts_.size();
    value_texts_.push_back(text);
    value_lines_.push_back(line);
  } else if (suspected == Attribute::weight) {
    if (weight_doubt_.empty() && parse_number(text)) {
      weight_doubt_ = fmt::format(
          "{0}the attribute {1} may be meant as the weight; give --weight-column {1}, or else "
          "--weight-column none",
          locate(file_name_, line), in_quotes(name));
    }
  } else if (suspected && !text.empty() && !marks_no_value(text)) {
    refuse_line(file_name_, line,
                fmt::format("the attribute {} may be meant as '{}', or be of no use here; rename "
                            "it, or give --literal to ignore it",
                            in_quotes(name), name_of(*suspected)));
  }
}

bool GraphDraft::is_edge_weight(std::string_view name) {
  return is_among(ColumnName(name).key, "weight familyweight");
}

double GraphDraft::parse_edge_weight(std::string_view text, std::int64_t line) const {
  text = trimmed(text);
  return text.empty() || is_absent_number(text) ? 1 : parse_weight(text, not_found, line);
}

void GraphDraft::ignore_edge_attribute(std::string_view name, std::string_view text,
                                       std::int64_t line) {
  if (is_edge_weight(name) && !options_.literal && parse_edge_weight(text, line) != 1) {
    refuse_line(file_name_, line,
                "a directed edge has a weight, which may be a cost or only for the drawing; give "
                "its parent a "
                "family_weight instead, or give --literal to ignore it");
  }
  unused_.add("edge attributes", name);
}

void GraphDraft::refuse_constraint(std::string_view owner, std::string_view name,
                                   std::string_view text, std::int64_t line) const {
  const std::string plain = ColumnName(name).key;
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
  if (!value || !std::isfinite(*value) || *value < 0 || is_rounded_whole(text, *value)) {
    refuse_line(
        file_name_, line,
        fmt::format("the weight {} of {} must be a finite number, 0 or more, that a double holds",
                    in_quotes(text),
                    node == not_found ? "this edge" : in_quotes(draft_.names.name(node))));
  }
  return *value;
}

void GraphDraft::require_bounded_defaults() const {
  double bytes = 0;
  const auto add = [&](ValueIndex value) {
    bytes += value == no_value ? 0 : static_cast<double>(value_texts_.name(value).size());
  };
  for (const Values& values : node_values_) {
    std::ranges::for_each(values.by_attribute, add);
    std::ranges::for_each(values.further_weights, add);
    add(values.caption);
  }
  const std::size_t given = value_texts_.arena.size() + entities_.list().arena.size();
  if (!max_written_out.allows(bytes, static_cast<double>(given))) {
    throw InputError(
        fmt::format("{}: with its defaults written out, the graph has {}; shorten them", file_name_,
                    past(max_written_out)));
  }
}

void GraphDraft::apply_number(EntityIndex node, Attribute attribute, std::string_view text,
                              std::int64_t line) {
  if (attribute != Attribute::memory) {
    (attribute == Attribute::weight ? draft_.weights : draft_.family_weights)[node] =
        parse_weight(text, node, line);
  } else if (const std::optional<std::int64_t> bytes = parse_memory(text)) {
    draft_.constraints.set_memory(node, *bytes);
  } else {
    refuse_line(file_name_, line,
                fmt::format("the memory {} of {} must be whole bytes, or a size such as 8GiB",
                            in_quotes(text), in_quotes(draft_.names.name(node))));
  }
}

void GraphDraft::apply(Attribute attribute) {
  Marks& marks = draft_.constraints.*marks_of(attribute);
  LabelReader labels(name_of(attribute), marks, file_name_, options_);
  for (EntityIndex node = 0; node < std::ssize(node_values_); ++node) {
    const ValueIndex value = node_values_[node].by_attribute[static_cast<std::size_t>(attribute)];
    const std::string_view text = value == no_value ? "" : value_texts_.name(value);
    if (text.empty() || (attribute < Attribute::pin && is_absent_number(text))) {
      if (attribute == Attribute::weight && has_weights_) {
        draft_.leave_out_weight(node, text.empty() ? 1 : 0);
      }
    } else if (attribute < Attribute::pin) {
      apply_number(node, attribute, text, value_lines_[value]);
    } else if (attribute == Attribute::pin) {
      marks.add(node, text);
    } else {
      labels.add(node, text, value_lines_[value]);
    }
  }
}

void GraphDraft::apply_further_weight(std::size_t which) {
  const std::string& name = options_.further_weight_columns[which];
  std::vector<double> weights(node_values_.size(), 1);
  std::vector<bool> lacks(node_values_.size());
  for (EntityIndex node = 0; node < std::ssize(node_values_); ++node) {
    const std::vector<ValueIndex>& values = node_values_[node].further_weights;
    const ValueIndex value = values.empty() ? no_value : values[which];
    const std::string_view text = value == no_value ? "" : value_texts_.name(value);
    lacks[node] = text.empty() || is_absent_number(text);
    if (!text.empty()) {
      weights[node] = lacks[node] ? 0 : parse_weight(text, node, value_lines_[value]);
    }
  }
  const bool is_unused = std::ranges::count(lacks, false) == 0;
  if (is_unused && name != "none") {
    refuse_missing_weight(file_name_, name);
  }
  add_weight_column(draft_.further_weights, name, std::move(weights));
  draft_.further_weights.back().lacks = is_unused ? std::vector<bool>() : std::move(lacks);
}

void GraphDraft::apply_captions() {
  for (std::size_t node = 0; node < node_values_.size(); ++node) {
    if (const ValueIndex value = node_values_[node].caption; value != no_value) {
      draft_.captions.resize(node_values_.size());
      draft_.captions[node] = value_texts_.name(value);
    }
  }
}

Hierarchy GraphDraft::finish() && {
  if (node_values_.empty()) {
    throw InputError(fmt::format("{}: the graph has no nodes", file_name_));
  }
  if (!has_weights_ && !weight_doubt_.empty()) {
    throw InputError(weight_doubt_);
  }
  if (!has_weights_ && !options_.weight_column.empty() && options_.weight_column != "none") {
    refuse_missing_weight(file_name_, options_.weight_column);
  }
  require_bounded_defaults();
  draft_.names = entities_.list();
  draft_.weights.assign(node_values_.size(), 1);
  draft_.family_weights.assign(node_values_.size(), 1);
  for (const Attribute attribute : attributes) {
    apply(attribute);
  }
  draft_.weight_name = options_.weight_column.empty() ? "weight" : options_.weight_column;
  for (std::size_t which = 0; which < options_.further_weight_columns.size(); ++which) {
    apply_further_weight(which);
  }
  apply_captions();
  if (links_.has_loop()) {
    unused_.add("edges from a root to itself");
  }
  Hierarchy hierarchy = std::move(links_).assemble_with(std::move(draft_));
  if (const std::string unknown = unknown_.list(); !unknown.empty()) {
    warn(options_, fmt::format("{}: ignoring the {}", file_name_, unknown));
  }
  unused_.report(file_name_, options_);
  return hierarchy;
}

}  // namespace kinplace::detail

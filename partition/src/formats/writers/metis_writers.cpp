#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "formats/graphs/attributes.hpp"
#include "formats/writers/document.hpp"
#include "partition/hierarchy_data.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

void append_number(std::string& text, std::int64_t number) {
  const fmt::format_int digits(number);
  text.append(text.empty() || text.back() == '\n' ? "" : " ").append(digits.data(), digits.size());
}

bool has_other_than_one(const std::vector<Weight>& weights) {
  return std::ranges::any_of(weights, [](Weight weight) { return weight != 1; });
}

/// Returns the header's `fmt` field.
std::string_view layout_of(bool has_vertex_weights, bool has_family_weights) {
  if (has_vertex_weights) {
    return has_family_weights ? " 11" : " 10";
  }
  return has_family_weights ? " 1" : "";
}

std::string_view name_of_family(const HierarchyData& data, FamilyIndex family) {
  const EntityIndex parent = data.parents[family];
  return data.name(parent == no_parent ? data.children(family)[0] : parent);
}

void lose_constraints(const HierarchyData& data, const ConstraintData& constraints,
                      Document& document) {
  for (EntityIndex entity = 0; entity < std::ssize(constraints.memory); ++entity) {
    if (constraints.memory[entity] > 0) {
      document.lose("'memory' constraints", data.name(entity));
    }
  }
  for (const Attribute attribute :
       {Attribute::pin, Attribute::together, Attribute::apart, Attribute::needs}) {
    const std::string what = fmt::format("'{}' constraints", name_of(attribute));
    for (const Marks::Mark& mark : (constraints.*marks_of(attribute)).all()) {
      document.lose(what, data.name(mark.entity));
    }
  }
}

std::string scaled_by(int places) {
  return fmt::format("all are multiplied by 10^{} and rounded", places);
}

/// Records the losses of both METIS formats, which have no names, fractions or constraints.
void lose_what_neither_holds(const Hierarchy& hierarchy, Document& document) {
  const HierarchyData& data = hierarchy.data();
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    if (data.name(entity) != fmt::format_int(entity + 1).c_str()) {
      document.lose("names", data.name(entity), "entities are numbered from 1, in order");
    }
  }
  const std::string families_scaled = scaled_by(data.family_weight_places);
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    if (data.family_weight_places != 0 && data.family_weights[family] != 0) {
      document.lose("the unit of the family weights", name_of_family(data, family),
                    families_scaled);
    }
  }
  lose_constraints(data, hierarchy.constraint_data(), document);
}

/// Scales `weights` down, with room to spare, if their sum overflows the 32 bits that METIS and
/// similar tools add in. No weight above 0 becomes 0.
std::vector<Weight> fit_32_bits(std::vector<Weight> weights, std::string_view kind,
                                const std::function<std::string_view(std::int32_t)>& name_at,
                                Document& document) {
  constexpr double most = std::numeric_limits<std::int32_t>::max();
  const double sum = std::accumulate(
      weights.begin(), weights.end(), 0.0,
      [](double part, Weight weight) { return part + static_cast<double>(weight); });
  if (sum <= most) {
    return weights;
  }
  Weight divisor = 10;
  while (sum / static_cast<double>(divisor) > most / 2) {
    divisor *= 10;
  }
  document.lose(
      fmt::format("{} whose sum overflows 32 bits", kind),
      name_at(static_cast<std::int32_t>(std::ranges::max_element(weights) - weights.begin())),
      fmt::format("all are divided by {} and rounded", divisor));
  for (Weight& weight : weights) {
    weight = weight == 0 ? 0 : std::max<Weight>((weight + divisor / 2) / divisor, 1);
  }
  return weights;
}

std::vector<Weight> vertex_weights(const Hierarchy& hierarchy, int which, Document& document) {
  const HierarchyData& data = hierarchy.data();
  const std::string kind =
      which == 0 ? "weights" : "weights " + in_quotes(hierarchy.weight_name(which));
  const std::string unit = "the unit of the " + kind;
  const std::string scaled = scaled_by(data.places_of(which));
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    if (hierarchy.weight(entity, which) != static_cast<double>(data.weights_of(which)[entity])) {
      document.lose(unit, data.name(entity), scaled);
    }
  }
  return fit_32_bits(
      data.weights_of(which), kind, [&](EntityIndex at) { return data.name(at); }, document);
}

/// An edge as one of its ends lists it.
struct Arc {
  EntityIndex from = 0;
  EntityIndex to = 0;
  Weight weight = 0;

  auto operator<=>(const Arc&) const = default;
};

void add_arcs(const HierarchyData& data, FamilyIndex family, std::vector<Arc>& arcs,
              Document& document) {
  const std::span<const EntityIndex> children = data.children(family);
  const Weight weight = data.family_weights[family];
  const auto add_edge = [&](EntityIndex one, EntityIndex other) {
    arcs.insert(arcs.end(), {{one, other, weight}, {other, one, weight}});
  };
  if (weight == 0) {
    document.lose("families of weight 0", name_of_family(data, family));
  } else if (data.parents[family] != no_parent) {
    document.lose("families with a parent", name_of_family(data, family),
                  "each link is an edge with no direction");
    for (const EntityIndex child : children) {
      add_edge(data.parents[family], child);
    }
  } else if (children.size() == 2) {
    add_edge(children[0], children[1]);
  } else {
    document.lose("families with no parent that are not pairs", name_of_family(data, family));
  }
}

/// Returns the arcs, sorted. Parallel edges are merged into one with the sum of their weights.
std::vector<Arc> list_arcs(const HierarchyData& data, Document& document) {
  std::vector<Arc> arcs;
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    add_arcs(data, family, arcs, document);
  }
  std::sort(arcs.begin(), arcs.end());
  std::vector<Arc> merged;
  for (const Arc& arc : arcs) {
    if (!merged.empty() && merged.back().from == arc.from && merged.back().to == arc.to) {
      merged.back().weight += arc.weight;
    } else {
      merged.push_back(arc);
    }
  }
  std::vector<Weight> weights(merged.size());
  std::ranges::transform(merged, weights.begin(), &Arc::weight);
  const auto name_at = [&](std::int32_t at) { return data.name(merged[at].from); };
  weights = fit_32_bits(std::move(weights), "edge weights", name_at, document);
  for (std::size_t at = 0; at < merged.size(); ++at) {
    merged[at].weight = weights[at];
  }
  return merged;
}

}  // namespace

void write_metis_graph(const Hierarchy& hierarchy, Document& document) {
  const HierarchyData& data = hierarchy.data();
  lose_what_neither_holds(hierarchy, document);
  const std::vector<Arc> arcs = list_arcs(data, document);
  const int ncon = data.weight_count();
  const bool has_vertex_weights =
      ncon > 1 || has_other_than_one(data.weights) || data.weight_places != 0;
  std::vector<std::vector<Weight>> weights(has_vertex_weights ? ncon : 0);
  for (int which = 0; which < std::ssize(weights); ++which) {
    weights[which] = vertex_weights(hierarchy, which, document);
  }
  const bool has_edge_weights =
      std::ranges::any_of(arcs, [](const Arc& arc) { return arc.weight != 1; });
  std::string& text = document.text;
  text = fmt::format("{} {}{}{}\n", data.entity_count(), arcs.size() / 2,
                     layout_of(!weights.empty(), has_edge_weights),
                     ncon > 1 ? fmt::format(" {}", ncon) : "");
  auto arc = arcs.begin();
  for (EntityIndex entity = 0; entity < data.entity_count(); ++entity) {
    for (const std::vector<Weight>& column : weights) {
      append_number(text, column[entity]);
    }
    for (; arc != arcs.end() && arc->from == entity; ++arc) {
      append_number(text, arc->to + 1);
      if (has_edge_weights) {
        append_number(text, arc->weight);
      }
    }
    text += '\n';
  }
}

void write_hmetis_hypergraph(const Hierarchy& hierarchy, Document& document) {
  const HierarchyData& data = hierarchy.data();
  lose_what_neither_holds(hierarchy, document);
  lose_further_weights(hierarchy, document);
  const std::vector<Weight> weights = vertex_weights(hierarchy, 0, document);
  const auto name_at = [&](FamilyIndex at) { return name_of_family(data, at); };
  const std::vector<Weight> net_weights =
      fit_32_bits(data.family_weights, "family weights", name_at, document);
  const bool has_vertex_weights =
      has_other_than_one(data.weights) ||
      data.entity_count() > std::ssize(data.child_list) + max_unmentioned_vertices;
  const bool has_net_weights = has_other_than_one(data.family_weights);
  std::string& text = document.text;
  text = fmt::format("{} {}{}\n", data.family_count(), data.entity_count(),
                     layout_of(has_vertex_weights, has_net_weights));
  for (FamilyIndex family = 0; family < data.family_count(); ++family) {
    if (has_net_weights) {
      append_number(text, net_weights[family]);
    }
    if (data.parents[family] != no_parent) {
      document.lose("which member of a family is its parent", name_of_family(data, family),
                    "a net holds a parent and its children, so its cost is their traffic");
      append_number(text, data.parents[family] + 1);
    }
    for (const EntityIndex child : data.children(family)) {
      append_number(text, child + 1);
    }
    text += '\n';
  }
  for (EntityIndex entity = 0; has_vertex_weights && entity < data.entity_count(); ++entity) {
    append_number(text, weights[entity]);
    text += '\n';
  }
}

}  // namespace kinplace::detail

// Reads an undirected graph from lines of two vertices and an optional weight.
#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/sparse/edge_columns.hpp"
#include "formats/sparse/edge_rows.hpp"
#include "model/draft.hpp"
#include "partition/tables/decimal_mark.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {
namespace {

/// The edges in the order of the file.
struct EdgeList {
  std::string file_name;
  /// The names of both ends of every edge, until they are indexed, and then of the vertices.
  NameList names{};
  /// The vertices of edge e are at 2e and 2e + 1.
  std::vector<EntityIndex> ends{};
  std::vector<double> weights{};
  std::vector<std::int64_t> lines{};
  bool has_weights = false;

  /// Throws an InputError at the first line that has `vertex`.
  [[noreturn]] void refuse_vertex(EntityIndex vertex, std::string_view cause) const {
    refuse_line(file_name, lines[(std::ranges::find(ends, vertex) - ends.begin()) / 2], cause);
  }
};

double parse_listed_weight(std::string_view text, const EdgeRows& rows, DecimalReader& decimals) {
  const std::optional<std::string> plain = decimals.plain(text, rows.line());
  const std::optional<double> value = plain ? parse_number(*plain) : std::nullopt;
  if (!plain || !value || !std::isfinite(*value) || *value < 0 ||
      is_rounded_whole(*plain, *value)) {
    rows.fail(
        fmt::format("the edge's weight is {}; it must be a number, 0 or more, that a double "
                    "holds, or else give --weight-column none",
                    in_quotes(text)));
  }
  return *value;
}

void add_listed_ends(const EdgeRows& rows, const EdgeColumns& columns, EdgeList& edges) {
  for (const std::size_t column : {columns.source, columns.target}) {
    const std::string_view name = rows.field(column);
    if (name.empty()) {
      rows.fail("this line lacks a vertex; an edge needs two, and a title needs a # before it");
    }
    require_short_id(name, edges.file_name, rows.line());
    edges.names.push_back(name);
  }
  const std::size_t count = rows.fields().size();
  if (count > columns.count || (count < columns.count && columns.header.empty())) {
    rows.fail(
        fmt::format("this line has {} fields, but the first has {}; make them alike, and "
                    "put names with spaces in quotes",
                    count, columns.count));
  }
  if (std::ssize(edges.lines) == max_rows) {
    rows.fail(fmt::format("a file can have at most {} edges", max_rows));
  }
  edges.lines.push_back(rows.line());
}

void read_listed_edges(std::string_view text, const EdgeColumns& columns,
                       const ReadOptions& options, EdgeList& edges) {
  const std::string key = options.weight_column.empty() ? "weight" : options.weight_column;
  EdgeRows rows(text, edges.file_name);
  bool has_row = rows.next();
  // Programs write the files that blanks separate, and so a point is a decimal point, as in CSV.
  DecimalReader decimals(edges.file_name, rows.delimiter() == ';' ? ';' : ',', options);
  for (EdgeRows sample(text, edges.file_name);
       columns.weight && sample.line() < 1000 && sample.next();) {
    decimals.learn(sample.field(*columns.weight), sample.line());
  }
  for (; has_row; has_row = rows.next()) {
    if (std::ranges::equal(rows.fields(), columns.header)) {
      continue;
    }
    add_listed_ends(rows, columns, edges);
    const auto weight = columns.weight ? rows.field(*columns.weight) : rows.attribute(key);
    edges.weights.push_back(weight ? parse_listed_weight(*weight, rows, decimals) : 1);
    edges.has_weights = edges.has_weights || weight;
  }
  if (edges.lines.empty()) {
    rows.fail("the file has a header but no edges");
  }
  if (!edges.has_weights && !is_among(key, "weight none")) {
    throw InputError(fmt::format("{}: no edge has the weight {} that --weight-column names",
                                 edges.file_name, in_quotes(key)));
  }
}

/// Puts the vertices in ascending order if all are numbers, so that the lines of a partition file
/// follow them. Returns those numbers, or none.
std::vector<double> sort_numbered_vertices(EdgeList& edges) {
  std::vector<std::pair<double, EntityIndex>> order;
  for (EntityIndex vertex = 0; vertex < edges.names.size(); ++vertex) {
    const std::optional<double> number = parse_number(edges.names.name(vertex));
    if (!number || !std::isfinite(*number)) {
      return {};
    }
    order.emplace_back(*number, vertex);
  }
  // Long ids may round to one double, and then their digits decide.
  std::ranges::sort(order, {},
                    [&](auto one) { return std::pair(one.first, edges.names.name(one.second)); });
  NameList names;
  std::vector<double> numbers;
  std::vector<EntityIndex> place(order.size());
  for (const auto& [number, vertex] : order) {
    place[vertex] = names.size();
    names.push_back(edges.names.name(vertex));
    numbers.push_back(number);
  }
  edges.names = std::move(names);
  for (EntityIndex& end : edges.ends) {
    end = place[end];
  }
  return numbers;
}

/// Refuses names that may be one vertex: equal numbers, or one text in two Unicode forms.
void refuse_twin_vertices(const EdgeList& edges, const std::vector<double>& numbers) {
  const NameList& names = edges.names;
  NameMap<EntityIndex> by_form;
  for (EntityIndex vertex = 0; vertex < names.size(); ++vertex) {
    EntityIndex twin = vertex;
    if (!is_ascii(names.name(vertex))) {
      twin = by_form.try_emplace(composed(names.name(vertex)), vertex).first->second;
    } else if (vertex > 0 && !numbers.empty() && numbers[vertex] == numbers[vertex - 1] &&
               std::abs(numbers[vertex]) < 0x1p53) {
      twin = vertex - 1;
    }
    if (twin != vertex) {
      edges.refuse_vertex(vertex,
                          fmt::format("{} and {} may be one vertex or two; spell them alike, or "
                                      "give --literal to keep both",
                                      in_quotes(names.name(vertex)), in_quotes(names.name(twin))));
    }
  }
}

/// Refuses a first edge that may be a header: the counts of the file, or the only two names that
/// no other edge has.
void refuse_header_like_edge(const EdgeList& edges, const std::vector<double>& numbers) {
  const auto others = std::ssize(edges.lines) - 1;
  std::vector<std::int32_t> degrees(edges.names.size());
  for (const EntityIndex end : edges.ends) {
    ++degrees[end];
  }
  const auto is_lone = [&](std::int64_t edge) {
    return degrees[edges.ends[2 * edge]] == 1 && degrees[edges.ends[2 * edge + 1]] == 1;
  };
  bool is_doubtful = numbers.empty() && is_lone(0);
  for (std::int64_t edge = 1; is_doubtful && edge <= others; ++edge) {
    is_doubtful = !is_lone(edge);
  }
  if (!numbers.empty() && numbers[edges.ends[1]] == static_cast<double>(others)) {
    is_doubtful = std::all_of(edges.ends.begin() + 2, edges.ends.end(),
                              [&](EntityIndex end) { return end <= edges.ends[0]; });
  }
  if (is_doubtful && others > 0) {
    refuse_line(edges.file_name, edges.lines[0],
                fmt::format("this line may be an edge or {}; put a # before it if it is no edge, "
                            "and otherwise move it down",
                            numbers.empty() ? "a header" : "the counts of vertices and edges"));
  }
}

/// Refuses a header that has the name of a vertex, since it may be an edge.
void refuse_edge_like_header(const EdgeList& edges, const EdgeColumns& columns,
                             const NameIndex& index) {
  for (const std::size_t column : {columns.source, columns.target}) {
    const EntityIndex vertex = column < columns.header.size()
                                   ? index.find(columns.header[column], edges.names)
                                   : not_found;
    if (vertex != not_found) {
      edges.refuse_vertex(
          vertex,
          fmt::format("the vertex {} is also in the first line, which may be a header or an edge; "
                      "put a # before that line if it is a header, and otherwise move it down",
                      in_quotes(columns.header[column])));
    }
  }
}

/// Refuses a third column without a header if all of it may be Unix times, as in SNAP's temporal
/// graphs.
void refuse_times_as_weights(const EdgeList& edges) {
  if (std::ranges::all_of(edges.weights, [](double weight) { return weight >= 1e8; })) {
    refuse_line(edges.file_name, edges.lines[0],
                "the third column may hold times or weights; give --weight-column none for times, "
                "or --weight-column 3");
  }
}

/// Adds each edge but the loops. Unless the file `is_literal`, a repeated edge counts once.
void add_listed_edges(const EdgeList& edges, bool is_literal, HierarchyDraft& draft) {
  struct Row {
    std::array<EntityIndex, 2> ends;
    std::int32_t number;
  };
  std::vector<Row> rows;
  for (std::size_t at = 0; at < edges.ends.size(); at += 2) {
    if (const auto [low, high] = std::minmax(edges.ends[at], edges.ends[at + 1]); low != high) {
      rows.push_back({{low, high}, static_cast<std::int32_t>(at / 2)});
    }
  }
  std::ranges::stable_sort(
      rows, {}, [](const Row& row) { return std::int64_t{row.ends[0]} << 32 | row.ends[1]; });
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto [ends, number] = rows[at];
    if (is_literal || at == 0 || rows[at - 1].ends != ends) {
      draft.add_group(ends, edges.weights[number]);
    } else if (edges.weights[number] != draft.group_weights.back()) {
      refuse_line(edges.file_name, edges.lines[number],
                  fmt::format("the edge between {} and {} weighs {} here but {} on line {}; make "
                              "them agree, or give --literal to add up all repeated edges",
                              in_quotes(edges.names.name(ends[0])),
                              in_quotes(edges.names.name(ends[1])), edges.weights[number],
                              draft.group_weights.back(), edges.lines[rows[at - 1].number]));
    }
  }
}

}  // namespace

Hierarchy read_edge_list(InputFile file, const ReadOptions& options) {
  EdgeList edges{file.name()};
  std::string text = read_whole_text(std::move(file));
  const EdgeColumns columns = find_edge_columns(text, edges.file_name, options);
  read_listed_edges(std::exchange(text, {}), columns, options, edges);
  refuse_edge_like_header(edges, columns, NameIndex(edges.names, edges.ends, options.threads));
  const std::vector<double> numbers = sort_numbered_vertices(edges);
  if (!options.literal) {
    refuse_twin_vertices(edges, numbers);
  }
  if (!options.literal && columns.header.empty()) {
    refuse_header_like_edge(edges, numbers);
    if (columns.weight && options.weight_column.empty()) {
      refuse_times_as_weights(edges);
    }
  }
  HierarchyDraft draft;
  add_listed_edges(edges, options.literal, draft);
  draft.weights.assign(edges.names.size(), 1);
  draft.names = std::move(edges.names);
  return assemble(std::move(draft));
}

}  // namespace kinplace::detail

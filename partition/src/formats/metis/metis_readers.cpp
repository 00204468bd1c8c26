#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/common/numbered.hpp"
#include "model/draft.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/messages.hpp"
#include "text/word_reader.hpp"

namespace kinplace::detail {
namespace {

/// The header's `fmt`, whose digits say what the lines hold.
struct Layout {
  bool has_vertex_sizes = false;
  bool has_vertex_weights = false;
  bool has_family_weights = false;
};

Layout read_layout(WordReader& reader, std::int64_t most) {
  if (!reader.has_word()) {
    return {};
  }
  const std::int64_t code = reader.whole_number("the header's fmt", 0, most);
  if (code % 10 > 1 || code / 10 % 10 > 1) {
    reader.fail(fmt::format("the header's fmt is {}; its digits must be 0 or 1", code));
  }
  return {.has_vertex_sizes = code >= 100,
          .has_vertex_weights = code / 10 % 10 == 1,
          .has_family_weights = code % 10 == 1};
}

void require_header(WordReader& reader, std::string_view form) {
  if (!reader.next_line()) {
    reader.fail(fmt::format("the file is empty; it needs the header '{}'", form));
  }
}

[[noreturn]] void refuse_early_end(const WordReader& reader, std::int64_t found,
                                   std::int64_t promised, std::string_view things) {
  reader.fail(fmt::format("the file ends after {} of the {} {} that its header promises", found,
                          promised, things));
}

void require_file_end(WordReader& reader) {
  if (reader.next_line()) {
    reader.fail("this line is more than the header promises; check its counts and its fmt");
  }
}

EntityIndex read_vertex(WordReader& reader, std::int64_t vertices) {
  return static_cast<EntityIndex>(reader.whole_number("a vertex", 1, vertices) - 1);
}

/// A graph as its file lists it: every edge from both of its ends.
struct Adjacency {
  using Neighbour = std::pair<EntityIndex, double>;

  std::vector<std::int64_t> offsets{0};
  std::vector<Neighbour> neighbours;  ///< Sorted within each vertex's list.
  std::vector<std::int64_t> lines;

  [[nodiscard]] std::span<const Neighbour> of(EntityIndex vertex) const {
    return {neighbours.data() + offsets[vertex], neighbours.data() + offsets[vertex + 1]};
  }
};

void read_neighbours(WordReader& reader, const Layout& layout, std::int64_t vertices,
                     Adjacency& graph) {
  while (reader.has_word()) {
    const EntityIndex neighbour = read_vertex(reader, vertices);
    if (neighbour == std::ssize(graph.lines)) {
      reader.fail(fmt::format("vertex {} lists itself; remove the loop, or check the header's fmt",
                              neighbour + 1));
    }
    graph.neighbours.emplace_back(
        neighbour, layout.has_family_weights ? reader.weight("an edge's weight") : 1);
  }
  const auto listed = std::span(graph.neighbours).subspan(graph.offsets.back());
  std::ranges::sort(listed);
  const auto repeat = std::ranges::adjacent_find(listed, {}, &Adjacency::Neighbour::first);
  if (repeat != listed.end()) {
    reader.fail(fmt::format("vertex {} is listed twice; merge the two edges", repeat->first + 1));
  }
  graph.offsets.push_back(std::ssize(graph.neighbours));
  graph.lines.push_back(reader.line());
}

/// Adds each edge once, after checking that its ends agree on it.
void add_edges(const Adjacency& graph, std::string_view file_name, HierarchyDraft& draft) {
  draft.group_members.reserve(graph.neighbours.size());
  for (EntityIndex vertex = 0; vertex < std::ssize(graph.lines); ++vertex) {
    for (const auto& [neighbour, weight] : graph.of(vertex)) {
      if (!std::ranges::binary_search(graph.of(neighbour), std::pair(vertex, weight))) {
        throw InputError(fmt::format(
            "{}vertex {} lists {}, but line {} lacks that edge or gives it another weight; list "
            "every edge alike at both ends",
            locate(file_name, graph.lines[vertex]), vertex + 1, neighbour + 1,
            graph.lines[neighbour]));
      }
      if (vertex < neighbour) {
        draft.add_group(std::array{vertex, neighbour}, weight);
      }
    }
  }
}

HierarchyDraft draft_metis_graph(WordReader& reader, const ReadOptions& options) {
  require_header(reader, "vertices edges [fmt [ncon]]");
  const std::string header = locate(reader.file_name(), reader.line());
  const std::int64_t vertices = reader.whole_number("the vertex count", 1, max_count);
  const std::int64_t edges = reader.whole_number("the edge count", 0, max_count);
  const Layout layout = read_layout(reader, 111);
  const std::int64_t ncon =
      reader.has_word() ? reader.whole_number("the header's ncon", 0, max_weights) : 1;
  if (ncon > 1 && !layout.has_vertex_weights) {
    reader.fail(
        fmt::format("ncon is {}, but fmt announces no vertex weights; set fmt to 010", ncon));
  }
  std::vector<std::vector<double>> further(std::max<std::int64_t>(ncon - 1, 0));
  reader.require_line_end("the header is 'vertices edges [fmt [ncon]]'");
  if (layout.has_vertex_sizes) {
    warn(options, header + "ignoring the vertex sizes, which do not count towards the edge cut");
  }

  HierarchyDraft draft;
  Adjacency graph;
  for (std::int64_t vertex = 0; vertex < vertices; ++vertex) {
    if (!reader.next_line(true)) {
      refuse_early_end(reader, vertex, vertices, "vertices");
    }
    if (layout.has_vertex_sizes) {
      std::ignore = reader.weight("the vertex's size");
    }
    draft.weights.push_back(layout.has_vertex_weights ? reader.weight("the vertex's weight") : 1);
    for (std::vector<double>& weights : further) {
      weights.push_back(reader.weight("a further weight of the vertex"));
    }
    read_neighbours(reader, layout, vertices, graph);
  }
  for (std::vector<double>& weights : further) {
    add_weight_column(draft.further_weights, "", std::move(weights));
  }
  require_file_end(reader);
  add_edges(graph, reader.file_name(), draft);
  if (std::ssize(draft.group_weights) != edges) {
    throw InputError(fmt::format("{}the header promises {} edges, but the file has {}", header,
                                 edges, draft.group_weights.size()));
  }
  return draft;
}

void read_nets(WordReader& reader, const Layout& layout, std::int64_t nets, std::int64_t vertices,
               HierarchyDraft& draft) {
  std::vector<EntityIndex> members;
  for (std::int64_t net = 0; net < nets; ++net) {
    if (!reader.next_line()) {
      refuse_early_end(reader, net, nets, "nets");
    }
    const double weight = layout.has_family_weights ? reader.weight("the net's weight") : 1;
    members.clear();
    do {
      members.push_back(read_vertex(reader, vertices));
    } while (reader.has_word());
    draft.add_group(members, weight);
  }
}

void read_vertex_weights(WordReader& reader, std::int64_t vertices, HierarchyDraft& draft) {
  for (std::int64_t vertex = 0; vertex < vertices; ++vertex) {
    if (!reader.next_line()) {
      refuse_early_end(reader, vertex, vertices, "vertex weights");
    }
    draft.weights.push_back(reader.weight("the vertex's weight"));
    reader.require_line_end("after the nets, a line holds the weight of one vertex");
  }
}

}  // namespace

Hierarchy read_metis_graph(InputFile file, const ReadOptions& options) {
  WordReader reader(std::move(file));
  return name_and_assemble(draft_metis_graph(reader, options));
}

Hierarchy read_hmetis_hypergraph(InputFile file, const ReadOptions& /*options*/) {
  WordReader reader(std::move(file));
  require_header(reader, "nets vertices [fmt]");
  const std::string header = locate(reader.file_name(), reader.line());
  const std::int64_t nets = reader.whole_number("the net count", 0, max_count);
  const std::int64_t vertices = reader.whole_number("the vertex count", 1, max_count);
  const Layout layout = read_layout(reader, 11);
  reader.require_line_end("the header is 'nets vertices [fmt]'");

  HierarchyDraft draft;
  read_nets(reader, layout, nets, vertices, draft);
  if (layout.has_vertex_weights) {
    read_vertex_weights(reader, vertices, draft);
  }
  require_file_end(reader);
  if (vertices >
      std::ssize(draft.weights) + std::ssize(draft.group_members) + max_unmentioned_vertices) {
    throw InputError(fmt::format(
        "{}the header promises {} vertices, but over {} of them are on no net; check the count",
        header, vertices, max_unmentioned_vertices));
  }
  draft.weights.resize(vertices, 1.0);
  return name_and_assemble(std::move(draft));
}

}  // namespace kinplace::detail

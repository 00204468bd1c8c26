// Boost.Graph's reader refuses valid DOT (HTML labels, `a -> {b c}`, `a, b -> c`, names beyond
// ASCII), sorts nodes by name, and overflows the stack on nested braces. Graphviz's cgraph has
// global state and may exit. Neither tells the line of an edge. So this follows the grammar at
// graphviz.org/doc/info/lang.html, with a stack of open subgraphs in place of recursion.

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/common/pairings.hpp"
#include "formats/graphs/dot_lexer.hpp"
#include "formats/graphs/graph_draft.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/text_window.hpp"

namespace kinplace::detail {
namespace {

/// The default attributes that `node [...]` and `edge [...]` set.
struct Defaults {
  GraphDraft::Values node{};
  std::optional<double> edge_weight{};
};

/// A named subgraph may be opened again, and then has its earlier defaults and nodes.
struct Subgraph {
  Defaults own{};
  /// The ranges of DotParser::mentioned_ that hold this subgraph's nodes.
  std::vector<std::pair<std::size_t, std::size_t>> mentions{};
};

/// An end of an edge: a list of nodes, or all nodes that a subgraph has when the statement ends.
struct End {
  std::vector<EntityIndex> nodes{};
  std::optional<std::size_t> subgraph{};
};

/// A pair of braces that is open.
struct Block {
  std::size_t subgraph = 0;
  Defaults inherited{};
  std::size_t first_mention = 0;
  /// The statement that is being read: its ends so far, and each arrow's line.
  std::vector<End> ends{};
  std::vector<std::int64_t> arrow_lines{};
};

class DotParser {
 public:
  DotParser(std::string_view text, GraphDraft& graph)
      : graph_(graph), lexer_(text, graph.file_name()) {}

  void parse() {
    is_strict_ = lexer_.accept("strict");
    is_directed_ = lexer_.accept("digraph");
    if (!is_directed_ && !lexer_.accept("graph")) {
      lexer_.fail_expecting("'digraph' or 'graph'");
    }
    if (lexer_.is_id()) {
      lexer_.take_id("the graph's name");
    }
    lexer_.expect("{");
    while (blocks_.size() > 1 || !blocks_.back().ends.empty() || !lexer_.accept("}")) {
      step();
    }
    lexer_.accept(";");
    if (!lexer_.is_end()) {
      lexer_.fail("the file goes on after its graph; keep one graph, and check its braces");
    }
    add_undirected();
  }

 private:
  struct Edge {
    std::array<EntityIndex, 2> ends;
    double weight;
  };

  /// The weight of one arrow's edges: that given in the statement, or else the default there.
  struct EdgeWeights {
    std::optional<double> given;
    double otherwise;
    /// Edges with the same ends and the same key are one.
    std::optional<std::string> key;
  };

  /// Parses the next item, at the start of a statement or after an arrow.
  void step() {
    if (lexer_.is("subgraph") || lexer_.is("{")) {
      open_subgraph();
    } else if (lexer_.is_id() || !blocks_.back().ends.empty()) {
      read_nodes_or_setting();
    } else if (lexer_.accept("}")) {
      close_subgraph();
    } else if (lexer_.accept("node")) {
      read_node_attributes(own_defaults().node);
    } else if (lexer_.accept("edge")) {
      read_edge_attributes(own_defaults().edge_weight);
    } else if (lexer_.accept("graph")) {
      read_unused_attributes();
    } else if (!lexer_.accept(";")) {
      lexer_.fail_expecting("a statement or '}'");
    }
  }

  Defaults& own_defaults() { return subgraphs_[blocks_.back().subgraph].own; }

  Defaults defaults() {
    const Defaults& own = own_defaults();
    Defaults all = blocks_.back().inherited;
    all.node.override_with(own.node);
    all.edge_weight = own.edge_weight ? own.edge_weight : all.edge_weight;
    return all;
  }

  void open_subgraph() {
    require_shallow(blocks_.size(), graph_.file_name(), lexer_.line());
    std::size_t subgraph = subgraphs_.size();
    if (lexer_.accept("subgraph") && lexer_.is_id()) {
      graph_.unused().add("clusters and named subgraphs");
      const std::pair key(blocks_.back().subgraph, lexer_.take_id("a name"));
      subgraph = named_subgraphs_.try_emplace(key, subgraph).first->second;
    }
    lexer_.expect("{");
    subgraphs_.resize(std::max(subgraphs_.size(), subgraph + 1));
    blocks_.push_back(
        {.subgraph = subgraph, .inherited = defaults(), .first_mention = mentioned_.size()});
  }

  void close_subgraph() {
    const std::size_t subgraph = blocks_.back().subgraph;
    subgraphs_[subgraph].mentions.emplace_back(blocks_.back().first_mention, mentioned_.size());
    blocks_.pop_back();
    if (blocks_.back().ends.empty() && !is_arrow()) {
      read_unused_attributes();
    } else {
      add_end({.subgraph = subgraph});
    }
  }

  [[nodiscard]] std::vector<EntityIndex> nodes_of(const Subgraph& subgraph) {
    std::vector<EntityIndex> nodes;
    for (const auto& [begin, end] : subgraph.mentions) {
      gathered_ += static_cast<double>(std::max<std::size_t>(end - begin, 1));
      if (!max_link_ends.allows(gathered_, static_cast<double>(mentioned_.size()))) {
        lexer_.fail(fmt::format(
            "as the ends of edges, the subgraphs stand for over {} nodes in all; give a large one "
            "all its edges in one statement",
            max_link_ends.base));
      }
      nodes.insert(nodes.end(), mentioned_.data() + begin, mentioned_.data() + end);
    }
    if (!std::is_sorted(nodes.begin(), nodes.end())) {
      std::sort(nodes.begin(), nodes.end());
    }
    nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
    return nodes;
  }

  void read_nodes_or_setting() {
    const std::string first = lexer_.take_id("a node");
    if (blocks_.back().ends.empty() && lexer_.accept("=")) {
      const std::int64_t line = lexer_.line();
      ignore_graph_attribute(first, lexer_.take_id("a value"), line);
      return;
    }
    std::vector<EntityIndex> nodes{mention(first)};
    while (lexer_.accept(",")) {
      nodes.push_back(mention(lexer_.take_id("a node")));
    }
    add_end({.nodes = std::move(nodes)});
  }

  /// Finds or adds the node whose id was just read, and skips its port.
  EntityIndex mention(std::string_view id) {
    while (lexer_.accept(":")) {
      graph_.unused().add("ports");
      lexer_.take_id("a port");
    }
    const std::string_view name = id.empty() ? "\"\"" : id;  // an entity must have a name
    // The initial list of nodes may hold two Unicode forms of one name as distinct nodes.
    const bool is_in_list =
        !has_edges_ && blocks_.size() == 1 && blocks_[0].ends.empty() && !is_arrow();
    EntityIndex node = is_in_list ? graph_.find(name) : graph_.find_in_any_form(name);
    if (node == not_found) {
      node = graph_.add_node(name, defaults().node, lexer_.line());
    }
    if (blocks_.size() > 1) {
      mentioned_.push_back(node);
    }
    return node;
  }

  [[nodiscard]] bool is_arrow() const { return lexer_.is("->") || lexer_.is("--"); }

  /// Adds an end of an edge, and completes the statement unless an arrow follows.
  void add_end(End end) {
    Block& block = blocks_.back();
    if (is_arrow()) {
      block.ends.push_back(std::move(end));
      block.arrow_lines.push_back(lexer_.line());
      if (!lexer_.accept(is_directed_ ? "->" : "--")) {
        lexer_.fail("a 'digraph' has only -> edges, and a 'graph' only -- edges");
      }
    } else if (block.ends.empty()) {
      GraphDraft::Values values;
      read_node_attributes(values);
      for (const EntityIndex node : end.nodes) {
        graph_.values_of(node).override_with(values);
      }
    } else {
      block.ends.push_back(std::move(end));
      add_edges(block);
    }
  }

  void add_edges(Block& block) {
    std::optional<double> weight;
    const std::optional<std::string> key = read_edge_attributes(weight);
    has_edges_ = true;
    for (End& end : block.ends) {
      if (end.subgraph) {
        end.nodes = nodes_of(subgraphs_[*end.subgraph]);
      }
    }
    for (std::size_t at = 0; at < block.arrow_lines.size(); ++at) {
      if (is_directed_) {
        graph_.links().add(block.ends[at].nodes, block.ends[at + 1].nodes, block.arrow_lines[at]);
      } else {
        undirected_.add(block.ends[at].nodes, block.ends[at + 1].nodes, graph_.file_name(),
                        block.arrow_lines[at]);
        edge_weights_.push_back({weight, defaults().edge_weight.value_or(1), key});
      }
    }
    block.ends.clear();
    block.arrow_lines.clear();
  }

  void add_undirected() {
    std::vector<Edge> edges;
    std::map<std::pair<std::pair<EntityIndex, EntityIndex>, std::string_view>, std::size_t> known;
    undirected_.for_each([&](std::size_t arrow, EntityIndex tail, EntityIndex head) {
      const auto& [given, otherwise, key] = edge_weights_[arrow];
      const std::size_t next = edges.size();
      const std::string_view name = is_strict_ || !key ? std::string_view() : *key;
      const std::size_t edge =
          is_strict_ || key ? known.try_emplace({std::minmax(tail, head), name}, next).first->second
                            : next;
      if (edge == next) {
        edges.push_back({{tail, head}, given.value_or(otherwise)});
      } else if (given) {
        edges[edge].weight = *given;
      }
    });
    for (const Edge& edge : edges) {
      graph_.add_family(edge.ends, edge.weight);
    }
  }

  /// Calls take(name, value, line) for each attribute in the lists that follow.
  template <class Take>
  void read_attributes(Take take) {
    while (lexer_.accept("[")) {
      while (!lexer_.accept("]")) {
        const std::string name = lexer_.take_id("an attribute or ']'");
        lexer_.expect("=");
        const std::int64_t line = lexer_.line();
        take(name, name == "label" ? lexer_.take_label() : lexer_.take_id("a value"), line);
        if (!lexer_.accept(",")) {
          lexer_.accept(";");
        }
      }
    }
  }

  void read_node_attributes(GraphDraft::Values& values) {
    read_attributes([&](std::string_view name, std::string_view value, std::int64_t line) {
      graph_.set(values, name, value, line);
    });
  }

  /// Reads an edge's attributes, sets `weight`, and returns the attribute `key` if there is one.
  std::optional<std::string> read_edge_attributes(std::optional<double>& weight) {
    std::optional<std::string> key;
    read_attributes([&](std::string_view name, std::string_view value, std::int64_t line) {
      graph_.refuse_constraint("an edge", name, value, line);
      if (name == "key") {
        key = value;
      } else if (is_directed_ || !GraphDraft::is_edge_weight(name)) {
        graph_.ignore_edge_attribute(name, value, line);
      } else {
        weight = graph_.parse_edge_weight(value, line);
      }
    });
    return key;
  }

  void read_unused_attributes() {
    read_attributes([&](std::string_view name, std::string_view value, std::int64_t line) {
      ignore_graph_attribute(name, value, line);
    });
  }

  void ignore_graph_attribute(std::string_view name, std::string_view value, std::int64_t line) {
    graph_.refuse_constraint("a graph or cluster", name, value, line);
    graph_.unused().add("graph attributes", name);
  }

  GraphDraft& graph_;
  DotLexer lexer_;
  bool is_strict_ = false;
  bool is_directed_ = false;
  bool has_edges_ = false;
  std::vector<Block> blocks_{1};
  std::vector<Subgraph> subgraphs_{1};
  /// The index of each named subgraph, keyed by its enclosing subgraph and its name.
  std::map<std::pair<std::size_t, std::string>, std::size_t> named_subgraphs_;
  /// Every occurrence of a node inside a subgraph, in file order.
  std::vector<EntityIndex> mentioned_;
  /// The number of nodes that subgraphs have expanded to as ends of edges.
  double gathered_ = 0;
  Pairings undirected_;
  std::vector<EdgeWeights> edge_weights_;
};

}  // namespace

Hierarchy read_dot(InputFile file, const ReadOptions& options) {
  GraphDraft graph(file.name(), options);
  DotParser(read_whole_text(std::move(file), TextUnit::word), graph).parse();
  return std::move(graph).finish();
}

}  // namespace kinplace::detail

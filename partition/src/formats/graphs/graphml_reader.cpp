// Boost.Graph's reader skips nested graphs and hyperedges, knows no namespaces, and tells no lines.
// So this reads the elements of graphml.graphdrawing.org/specification from Expat.

#include <map>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/graphs/graph_draft.hpp"
#include "formats/graphs/xml_stream.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// A <key> element, which declares an attribute.
struct Key {
  std::string name{};
  /// The kind of element that the attribute applies to, or "all".
  std::string domain{};
};

/// An edge or hyperedge. Its nodes may be declared later.
struct Edge {
  std::int64_t line = 0;
  bool is_directed = false;
  double weight = 1;
  std::vector<EntityIndex> ends{};  ///< Indices into GraphmlHandler::end_names_.
};

enum class Kind { document, key, key_default, graph, node, edge, data, node_label, other };

/// An element whose end tag has not been read yet.
struct Element {
  Kind kind = Kind::other;
  /// The innermost enclosing node and edge, and the `edgedefault` in force.
  EntityIndex node = not_found;
  std::size_t edge = 0;
  bool is_directed = true;
};

class GraphmlHandler final : public XmlHandler {
 public:
  explicit GraphmlHandler(GraphDraft& graph) : graph_(graph) {}

  void open(const XmlTag& tag) override {
    if (open_.empty()) {
      open_document(tag);
      return;
    }
    require_shallow(open_.size(), graph_.file_name(), tag.line);
    Element element = open_.back();
    const bool counts = tag.space == space_ && element.kind != Kind::other && !holds_value();
    element.kind = counts ? open_element(tag, element) : Kind::other;
    has_markup_ = has_markup_ || !counts;
    if (tag.name == "NodeLabel" && element.node != not_found) {  // as yEd writes it
      element.kind = Kind::node_label;
      text_.clear();
    }
    if (element.kind == Kind::node || element.kind == Kind::edge || element.kind == Kind::graph) {
      read_xml_attributes(tag, element);
    }
    open_.push_back(element);
  }

  void add_text(std::string_view text) override {
    if (holds_value()) {
      text_ += text;
    }
  }

  void close() override {
    const Kind kind = open_.back().kind;
    if (kind == Kind::node_label) {
      // A group has a label for its open state first, and then one for its closed state.
      GraphDraft::Values& values = graph_.values_of(open_.back().node);
      if (values.caption == node_defaults_.caption) {
        graph_.set(values, "label", std::exchange(text_, {}), value_line_);
      }
    }
    open_.pop_back();
    if (kind == Kind::key_default) {
      set_default();
    } else if (kind == Kind::data && (has_markup_ || !text_.empty())) {
      set_data(open_.back(), key_.name, text_, value_line_);
    }
  }

  /// Resolves the ends of the edges and adds them to the graph. Call it after the document ends.
  void add_edges() {
    for (Edge& edge : edges_) {
      for (EntityIndex& end : edge.ends) {
        end = find_or_add(end_names_.name(end), edge.line);
      }
      if (edge.is_directed) {
        graph_.links().add(edge.ends[0], edge.ends[1], edge.line);
      } else {
        graph_.add_family(edge.ends, edge.weight);
      }
    }
  }

 private:
  [[nodiscard]] bool holds_value() const {
    const Kind kind = open_.back().kind;
    return kind == Kind::data || kind == Kind::key_default || kind == Kind::node_label;
  }

  [[noreturn]] void fail(const XmlTag& tag, std::string_view cause) const {
    refuse_line(graph_.file_name(), tag.line, cause);
  }

  [[nodiscard]] std::string_view require(const XmlTag& tag, std::string_view attribute) const {
    const std::string_view value = tag.attribute(attribute).value_or("");
    if (value.empty()) {
      fail(tag, fmt::format("this <{}> has no '{}'; give it one", tag.name, attribute));
    }
    return value;
  }

  /// Returns true if `attribute` is among `yes`, false if among `no`, and `otherwise` if absent.
  [[nodiscard]] bool choose(const XmlTag& tag, std::string_view attribute, std::string_view yes,
                            std::string_view no, bool otherwise) const {
    const std::optional<std::string_view> value = tag.attribute(attribute);
    if (!value) {
      return otherwise;
    }
    const bool is_yes = is_among(lower_case(*value), yes);
    if (!is_yes && !is_among(lower_case(*value), no)) {
      fail(tag, fmt::format("{} is {}; it must be {} or {}", attribute, in_quotes(*value),
                            take_word(yes), take_word(no)));
    }
    return is_yes;
  }

  void open_document(const XmlTag& tag) {
    if (tag.name != "graphml") {
      fail(tag, fmt::format("the document is {}, not 'graphml'; export it as GraphML",
                            in_quotes(tag.name)));
    }
    space_ = tag.space;
    open_.push_back({.kind = Kind::document});
  }

  /// Handles a start tag and returns its kind. `element` starts as a copy of the enclosing one.
  Kind open_element(const XmlTag& tag, Element& element) {
    if (tag.name == "node") {
      element.node = open_node(tag, element.node);
      return Kind::node;
    }
    if (tag.name == "edge" || tag.name == "hyperedge") {
      element.edge = open_edge(tag, element.is_directed);
      return Kind::edge;
    }
    if (tag.name == "graph") {
      element.is_directed =
          choose(tag, "edgedefault", "directed", "undirected", element.is_directed);
      return Kind::graph;
    }
    if (tag.name == "key") {
      declare_key(tag);
      return Kind::key;
    }
    if (tag.name == "data" || (tag.name == "default" && element.kind == Kind::key)) {
      return open_value(tag);
    }
    if (tag.name == "endpoint" && element.kind == Kind::edge) {
      add_end(edges_[element.edge], require(tag, "node"));
      if (tag.attribute("type").value_or("undir") != "undir") {
        graph_.unused().add("directions of hyperedges");
      }
    } else {
      graph_.unused().add("elements", tag.name);
    }
    return Kind::other;
  }

  void declare_key(const XmlTag& tag) {
    const std::string_view id = require(tag, "id");
    const std::string_view name =
        tag.attribute("attr.name").value_or(tag.attribute("yfiles.type").value_or(id));
    require_short_id(name, graph_.file_name(), tag.line, max_xml_name_size);
    key_ = {std::string(name), std::string(tag.attribute("for").value_or("all"))};
    key_names_[std::string(id)] = name;
  }

  Kind open_value(const XmlTag& tag) {
    text_.clear();
    has_markup_ = false;
    value_line_ = tag.line;
    if (tag.name == "default") {
      return Kind::key_default;
    }
    const std::string_view id = require(tag, "key");
    const auto declared = key_names_.find(id);
    key_.name = declared == key_names_.end() ? id : declared->second;
    return Kind::data;
  }

  EntityIndex open_node(const XmlTag& tag, EntityIndex around) {
    const std::string_view id = require(tag, "id");
    if (graph_.find(id) != not_found) {
      fail(tag, fmt::format("a second node has the id {}; make the ids distinct", in_quotes(id)));
    }
    const EntityIndex node = graph_.add_node(id, node_defaults_, tag.line);
    if (around != not_found) {
      graph_.links().add(around, node, tag.line);
    }
    return node;
  }

  std::size_t open_edge(const XmlTag& tag, bool is_directed_by_default) {
    Edge& edge = edges_.emplace_back(Edge{.line = tag.line, .weight = hyperedge_weight_});
    if (tag.name == "edge") {
      edge.is_directed = choose(tag, "directed", "true 1", "false 0", is_directed_by_default);
      edge.weight = edge_weight_;
      add_end(edge, require(tag, "source"));
      add_end(edge, require(tag, "target"));
    }
    return edges_.size() - 1;
  }

  void add_end(Edge& edge, std::string_view name) {
    edge.ends.push_back(end_names_.size());
    end_names_.push_back(name);
  }

  void set_default() {
    const auto is_for = [&](std::string_view name) {
      return key_.domain == name || key_.domain == "all";
    };
    if (is_for("node")) {
      graph_.set(node_defaults_, key_.name, text_, value_line_);
    } else {
      graph_.refuse_constraint("a key that is not for nodes", key_.name, text_, value_line_);
    }
    for (const auto& [name, weight] :
         {std::pair("edge", &edge_weight_), std::pair("hyperedge", &hyperedge_weight_)}) {
      if (is_for(name) && GraphDraft::is_edge_weight(key_.name)) {
        *weight = graph_.parse_edge_weight(text_, value_line_);
      }
    }
  }

  /// Reads XML attributes as data, since hand-written files have <node id="a" pin="n1"/>.
  void read_xml_attributes(const XmlTag& tag, const Element& owner) {
    for (const char* const* pair = tag.attributes; *pair != nullptr; pair += 2) {
      std::string_view name = pair[0];
      name.remove_prefix(name.rfind('\n') + 1);  // drops the namespace
      // Attribute names with a dot are hints to parsers and to yEd.
      if (!is_among(name, "id source target directed edgedefault sourceport targetport") &&
          name.find('.') == std::string_view::npos) {
        set_data(owner, name, pair[1], tag.line);
      }
    }
  }

  void set_data(const Element& owner, std::string_view name, std::string_view text,
                std::int64_t line) {
    if (owner.kind == Kind::node) {
      graph_.set(graph_.values_of(owner.node), name, text, line);
      return;
    }
    graph_.refuse_constraint(owner.kind == Kind::edge ? "an edge" : "a graph", name, text, line);
    if (owner.kind != Kind::edge) {
      graph_.unused().add("graph attributes", name);
    } else if (edges_[owner.edge].is_directed || !GraphDraft::is_edge_weight(name)) {
      graph_.ignore_edge_attribute(name, text, line);
    } else {
      edges_[owner.edge].weight = graph_.parse_edge_weight(text, line);
    }
  }

  EntityIndex find_or_add(std::string_view name, std::int64_t line) {
    const EntityIndex node = graph_.find_in_any_form(name);
    if (node != not_found) {
      return node;
    }
    for (EntityIndex at = std::ssize(node_by_key_); at < graph_.names().size(); ++at) {
      node_by_key_.emplace(lookalike_key(graph_.names().name(at)), at);
    }
    if (const auto other = node_by_key_.find(lookalike_key(name));
        other != node_by_key_.end() && !graph_.options().literal) {
      refuse_line(graph_.file_name(), line,
                  fmt::format("{} has no <node>, and may be a slip for {}; spell them alike, or "
                              "give --literal to add it",
                              in_quotes(name), in_quotes(graph_.names().name(other->second))));
    }
    return graph_.add_node(name, node_defaults_, line);
  }

  GraphDraft& graph_;
  /// The namespace of the document's own elements.
  std::string space_;
  std::vector<Element> open_;

  std::map<std::string, std::string, std::less<>> key_names_;
  GraphDraft::Values node_defaults_;
  double edge_weight_ = 1;
  double hyperedge_weight_ = 1;

  /// The <data> or <default> that is being read.
  Key key_;
  std::string text_;
  bool has_markup_ = false;
  std::int64_t value_line_ = 0;

  std::vector<Edge> edges_;
  NameList end_names_;
  /// The nodes, keyed by lookalike_key. It is filled once an edge names an undeclared node.
  std::unordered_multimap<std::string, EntityIndex, NameHash> node_by_key_;
};

}  // namespace

Hierarchy read_graphml(InputFile file, const ReadOptions& options) {
  GraphDraft graph(file.name(), options);
  {
    GraphmlHandler handler(graph);
    read_xml(std::move(file), !options.encoding.empty(), handler);
    handler.add_edges();
  }
  return std::move(graph).finish();
}

}  // namespace kinplace::detail

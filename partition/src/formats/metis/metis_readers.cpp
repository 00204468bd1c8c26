#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "formats/common/hierarchy_readers.hpp"
#include "formats/metis/row_reader.hpp"
#include "model/net_blocks.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_limits.hpp"
#include "partition/text/messages.hpp"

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

struct MetisHeader {
  std::int64_t line = 0;
  std::int64_t vertices = 0;
  std::int64_t families = 0;
  Layout layout{};
  int weight_count = 1;

  [[nodiscard]] NumberedEntities entities() const {
    return {.count = static_cast<EntityIndex>(vertices), .weight_count = weight_count};
  }
};

MetisHeader read_graph_header(WordReader& reader) {
  MetisHeader header{.line = reader.line(),
                     .vertices = reader.whole_number("the vertex count", 1, max_count),
                     .families = reader.whole_number("the edge count", 0, max_count),
                     .layout = read_layout(reader, 111)};
  const std::int64_t ncon =
      reader.has_word() ? reader.whole_number("the header's ncon", 0, max_weights) : 1;
  if (ncon > 1 && !header.layout.has_vertex_weights) {
    reader.fail(
        fmt::format("ncon is {}, but fmt announces no vertex weights; set fmt to 010", ncon));
  }
  header.weight_count = std::max(static_cast<int>(ncon), 1);
  reader.require_line_end("the header is 'vertices edges [fmt [ncon]]'");
  return header;
}

MetisHeader read_hypergraph_header(WordReader& reader) {
  MetisHeader header{.line = reader.line()};
  header.families = reader.whole_number("the net count", 0, max_count);
  header.vertices = reader.whole_number("the vertex count", 1, max_count);
  header.layout = read_layout(reader, 11);
  reader.require_line_end("the header is 'nets vertices [fmt]'");
  return header;
}

void require_rows(const RowReader& rows, std::int64_t found, std::int64_t promised,
                  std::string_view things) {
  if (found < promised) {
    rows.fail(fmt::format("the file ends after {} of the {} {} that its header promises", found,
                          promised, things));
  }
}

void require_no_row(const WordReader& reader) {
  if (reader.has_word()) {
    reader.fail("this line is more than the header promises; check its counts and its fmt");
  }
}

EntityIndex read_vertex(WordReader& reader, std::int64_t vertices) {
  return static_cast<EntityIndex>(reader.whole_number("a vertex", 1, vertices) - 1);
}

void read_graph_row(WordReader& reader, const MetisHeader& header, std::int64_t vertex,
                    RowBlock& block) {
  if (vertex >= header.vertices) {
    require_no_row(reader);
    return;
  }
  if (header.layout.has_vertex_sizes) {
    std::ignore = reader.weight("the vertex's size");
  }
  for (int which = 0; header.layout.has_vertex_weights && which < header.weight_count; ++which) {
    block.entity_weights.push_back(
        reader.weight(which == 0 ? "the vertex's weight" : "a further weight of the vertex"));
  }
  while (reader.has_word()) {
    block.members.push_back(read_vertex(reader, header.vertices));
    if (block.members.back() == vertex) {
      reader.fail(fmt::format("vertex {} lists itself; remove the loop, or check the header's fmt",
                              vertex + 1));
    }
    if (header.layout.has_family_weights) {
      block.family_weights.push_back(reader.weight("an edge's weight"));
    }
  }
  if (const std::optional<EntityIndex> repeat = block.end_vertex()) {
    reader.fail(fmt::format("vertex {} is listed twice; merge the two edges", *repeat + 1));
  }
}

void read_hypergraph_row(WordReader& reader, const MetisHeader& header, std::int64_t row,
                         RowBlock& block) {
  if (row < header.families) {
    if (header.layout.has_family_weights) {
      block.family_weights.push_back(reader.weight("the net's weight"));
    }
    do {
      block.members.push_back(read_vertex(reader, header.vertices));
    } while (reader.has_word());
    block.end_net();
  } else if (header.layout.has_vertex_weights && row < header.families + header.vertices) {
    block.entity_weights.push_back(reader.weight("the vertex's weight"));
    reader.require_line_end("after the nets, a line holds the weight of one vertex");
  } else {
    require_no_row(reader);
  }
}

/// The header of a file, and the rows in this rank's part. Making one is collective.
struct MetisFile {
  MetisFile(SharedFile& shared, std::string_view form, MetisHeader (*read_header)(WordReader&))
      : file(shared),
        peers(shared.peers()),
        rows(shared),
        header(peers.all(peers.is_root() ? read_header(rows.header(form)) : MetisHeader())[0]) {}

  SharedFile& file;
  const Peers& peers;
  RowReader rows;
  MetisHeader header;
  std::vector<RowBlock> blocks;
};

struct GraphFile : MetisFile {
  GraphFile(SharedFile& shared, const ReadOptions& options)
      : MetisFile(shared, "vertices edges [fmt [ncon]]", read_graph_header) {
    if (header.layout.has_vertex_sizes && peers.is_root()) {
      warn(options, locate(file.name(), header.line) +
                        "ignoring the vertex sizes, which do not count towards the edge cut");
    }
    blocks = rows.read_rows(true, options.threads,
                            [this](WordReader& reader, std::int64_t row, RowBlock& block) {
                              read_graph_row(reader, header, row, block);
                            });
    require_rows(rows, rows.firsts().back(), header.vertices, "vertices");
  }

  [[nodiscard]] DescribeOneWayEdge describer() const {
    return [this](EntityIndex vertex, EntityIndex neighbour) {
      const std::string place = locate(file.name(), rows.line_of(vertex));
      return fmt::format(
          "{}vertex {} lists {}, but line {} lacks that edge or gives it another weight; list "
          "every edge alike at both ends",
          place, vertex + 1, neighbour + 1, rows.line_of(neighbour));
    };
  }

  void require_edge_count(std::int64_t found) const {
    if (found != header.families) {
      refuse_line(
          file.name(), header.line,
          fmt::format("the header promises {} edges, but the file has {}", header.families, found));
    }
  }
};

struct HypergraphFile : MetisFile {
  HypergraphFile(SharedFile& shared, const ReadOptions& options)
      : MetisFile(shared, "nets vertices [fmt]", read_hypergraph_header) {
    blocks = rows.read_rows(false, options.threads,
                            [this](WordReader& reader, std::int64_t row, RowBlock& block) {
                              read_hypergraph_row(reader, header, row, block);
                            });
    require_rows(rows, rows.firsts().back(), header.families, "nets");
    const std::int64_t weights = rows.firsts().back() - header.families;
    if (header.layout.has_vertex_weights) {
      require_rows(rows, weights, header.vertices, "vertex weights");
    }
    std::int64_t members = 0;
    for (const RowBlock& block : blocks) {
      members += std::ssize(block.members);
    }
    if (header.vertices > weights + peers.sum(members) + max_unmentioned_vertices) {
      refuse_line(
          file.name(), header.line,
          fmt::format(
              "the header promises {} vertices, but over {} of them are on no net; check the count",
              header.vertices, max_unmentioned_vertices));
    }
  }
};

}  // namespace

Hierarchy read_metis_graph(InputFile file, const ReadOptions& options) {
  SharedFile own(std::move(file));
  GraphFile read(own, options);
  Hierarchy graph = assemble_graph(std::move(read.blocks), read.header.entities(), options.threads,
                                   read.describer());
  read.require_edge_count(graph.family_count());
  return graph;
}

HierarchyBlock read_metis_block(SharedFile& file, const ReadOptions& options) {
  GraphFile read(file, options);
  Firsts firsts = read.rows.firsts();
  for (std::int64_t& first : firsts) {
    first = std::min(first, read.header.vertices);  // blank lines may follow the last vertex
  }
  HierarchyBlock graph = assemble_graph_block(read.peers, std::move(firsts), std::move(read.blocks),
                                              read.header.entities(), read.describer());
  read.require_edge_count(graph.family_count);
  return graph;
}

Hierarchy read_hmetis_hypergraph(InputFile file, const ReadOptions& options) {
  SharedFile own(std::move(file));
  HypergraphFile read(own, options);
  return assemble_hypergraph(std::move(read.blocks), read.header.entities(), options.threads);
}

HierarchyBlock read_hmetis_block(SharedFile& file, const ReadOptions& options) {
  HypergraphFile read(file, options);
  return assemble_hypergraph_block(read.peers, std::move(read.blocks), read.header.entities());
}

}  // namespace kinplace::detail

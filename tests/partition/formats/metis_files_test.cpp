#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "partition/checks.hpp"
#include "partition/formats/scratch_folder.hpp"

namespace kinplace::test {
namespace {

Hierarchy read(std::string_view name, std::string_view text) {
  return read_hierarchy(ScratchFolder().write(name, text));
}

std::string cut(const Hierarchy& hierarchy, std::vector<NodeId> nodes) {
  return score_plan(hierarchy, Machine::uniform(3), Plan{std::move(nodes)}).traffic.to_string();
}

void expect_refusals(std::string_view name,
                     const std::vector<std::pair<std::string_view, std::string_view>>& cases) {
  for (const auto& bad : cases) {
    EXPECT_TRUE(mentions(refusal_of([&] { return read(name, bad.first); }), {name, bad.second}));
  }
}

TEST(Metis, MakesAFamilyOfEachEdgeAndTakesABlankLineForALoneVertex) {
  for (const std::string_view text : {
           "4 2\n2 4\n1\n\n1\n",
           "% a comment\n4 2 000\n4  2\n% another\n\t1 \n\n1",
           "4 2\r\n2 4\r\n1\r\n\r\n1\r\n\r\n",
       }) {
    EXPECT_EQ(outline(read("g.graph", text)), "1=1 2=1 3=1 4=1 | :1,2 | :1,4") << text;
  }
}

TEST(Metis, ReadsTheWeightsThatItsFmtAnnounces) {
  const Hierarchy edges = read("g.graph", "3 2 1\n2 5\n1 5 3 7\n2 7\n");
  EXPECT_EQ(cut(edges, {0, 0, 1}), "7");
  EXPECT_EQ(outline(read("g.graph", "2 1 10\n4 2\n0 1\n")), "1=4 2=0 | :1,2");
  const Hierarchy all = read("G.GRAPH", "2 1 111 1\n9 4 2 6\n9 3 1 6\n");
  EXPECT_EQ(outline(all), "1=4 2=3 | :1,2");
  EXPECT_EQ(cut(all, {0, 1}), "6");
}

TEST(Metis, RefusesBadFilesByLineAndCause) {
  expect_refusals("g.graph", {
                                 {"", ":1: the file is empty"},
                                 {"2\n", ":1: the line ends where the edge count"},
                                 {"2 1 2\n", ":1: the header's fmt is 2"},
                                 {"2 1 1 2\n", ":1: ncon is 2, but fmt announces no"},
                                 {"2 1 10 33\n", ":1: the header's ncon is '33'"},
                                 {"2 1 10 2\n1\n", ":2: the line ends where a further weight"},
                                 {"2 1\n2\n", ":2: the file ends after 1 of the 2 vertices"},
                                 {"2 1\n2\n1\n1\n", ":4: this line is more than"},
                                 {"2 1\n0\n1\n", ":2: a vertex is '0'"},
                                 {"2 1\n2\n3\n", ":3: a vertex is '3'"},
                                 {"2 1\n1 2\n1\n", ":2: vertex 1 lists itself"},
                                 {"2 1\n2 2\n1\n", ":2: vertex 2 is listed twice"},
                                 {"2 1\n2\n\n", ":2: vertex 1 lists 2, but line 3 lacks"},
                                 {"2 1 1\n2 5\n1 6\n", "another weight"},
                                 {"2 1 1\n2 -5\n1 -5\n", ":2: an edge's weight is '-5'"},
                                 {"2 2\n2\n1\n", ":1: the header promises 2 edges"},
                             });
}

/// A random graph whose file is read in many pieces. Edge (a, b) has the weight a + b.
struct LargeGraph {
  static constexpr int vertices = 30'000;
  std::set<std::pair<EntityIndex, EntityIndex>> edges;
  /// The header, and a comment and a row for each vertex.
  std::vector<std::string> lines{""};

  explicit LargeGraph(bool has_weights) {
    std::mt19937 random(3);
    for (int vertex = 0; vertex < vertices; ++vertex) {
      lines.insert(lines.end(), {"%", has_weights ? std::to_string(vertex) + " 0.5" : ""});
    }
    for (int trial = 0; trial < 3 * vertices; ++trial) {
      const int one = static_cast<int>(random() % (trial % 10 == 0 ? 5 : vertices));
      const int other = static_cast<int>(random() % vertices);
      if (one != other && edges.insert(std::minmax(one, other)).second) {
        const std::string weight = has_weights ? " " + std::to_string(one + other) : "";
        row(one) += " " + std::to_string(other + 1) + weight;
        row(other) += "\t" + std::to_string(one + 1) + weight;
      }
    }
    lines[0] = "30000 " + std::to_string(edges.size()) + (has_weights ? " 11 2" : "");
  }

  std::string& row(int vertex) { return lines[2 + 2 * vertex]; }

  /// Reads it with the comments of only the first 100 vertices, or of all.
  [[nodiscard]] Hierarchy read(int threads, std::string_view line_end = "\n",
                               bool has_all_comments = false) const {
    std::string text;
    for (std::size_t at = 0; at < lines.size(); ++at) {
      if (has_all_comments || at <= 200 || at % 2 == 0) {
        text.append(lines[at]).append(line_end);
      }
    }
    return read_hierarchy(ScratchFolder().write("g.graph", text), {.threads = threads});
  }
};

void expect_same(const LargeGraph& graph, const Hierarchy& read, bool has_weights) {
  ASSERT_EQ(read.entity_count(), LargeGraph::vertices);
  ASSERT_EQ(read.family_count(), std::ssize(graph.edges));
  Plan plan;
  for (EntityIndex vertex = 0; vertex < LargeGraph::vertices; ++vertex) {
    ASSERT_EQ(read.name(vertex), std::to_string(vertex + 1));
    ASSERT_EQ(read.weight(vertex), has_weights ? vertex : 1);
    ASSERT_EQ(read.weight(vertex, read.weight_count() - 1), has_weights ? 0.5 : 1);
    plan.node_of.push_back(vertex % 3);
  }
  std::int64_t expected = 0;
  for (FamilyIndex family = 0; const auto& [lower, higher] : graph.edges) {
    ASSERT_TRUE(std::ranges::equal(read.children(family++), std::array{lower, higher}));
    expected += lower % 3 == higher % 3 ? 0 : has_weights ? lower + higher : 1;
  }
  EXPECT_EQ(cut(read, plan.node_of), std::to_string(expected));
}

TEST(Metis, ReadsALargeFileAlikeOnAnyThreadsAndWithAnyLineEnds) {
  for (const bool has_weights : {false, true}) {
    const LargeGraph graph(has_weights);
    expect_same(graph, graph.read(1), has_weights);
    expect_same(graph, graph.read(3), has_weights);
    expect_same(graph, graph.read(3, " \r\n"), has_weights);
    expect_same(graph, graph.read(3, "\r", true), has_weights);
  }
}

TEST(Metis, NamesTheFirstFaultOfALargeFileOnAnyThreads) {
  LargeGraph graph(false);
  const auto expect_fault = [&](std::string_view fault) {
    for (const int threads : {1, 3}) {
      EXPECT_TRUE(mentions(refusal_of([&] { return graph.read(threads); }), {fault}));
      EXPECT_TRUE(mentions(refusal_of([&] { return graph.read(threads, "\r\n"); }), {fault}));
    }
  };
  graph.row(25'000) += " 29000";
  graph.row(20'000) += " 51";
  expect_fault(":20102: vertex 20001 lists 51, but line 103 lacks");
  graph.row(29'999) += " 1x";
  expect_fault(":30101: a vertex is '1x'");
  graph.row(9'000) += " 9001";
  expect_fault(":9102: vertex 9001 lists itself");
}

TEST(Metis, ParsesNumbersOfEveryLength) {
  for (std::string digits = "9"; digits.size() < 16; digits += std::to_string(digits.size() % 10)) {
    std::string text = "2 0 10\n";
    text.append(digits).append("\n0").append(digits).append(" \n% the end\n");
    const Hierarchy graph = read("g.graph", text);
    EXPECT_EQ(graph.weight(0), std::stod(digits));
    EXPECT_EQ(graph.weight(1), std::stod(digits));
  }
}

TEST(Hmetis, ReadsALargeFileWithBlankLines) {
  constexpr int count = 50'000;
  std::string text = "49999 50000 11\n";
  for (int net = 1; net < count; ++net) {
    text +=
        "2 " + std::to_string(net + 1) + ' ' + std::to_string(net) + (net % 7 == 0 ? "\n\n" : "\n");
  }
  for (int vertex = 0; vertex < count; ++vertex) {
    text += std::to_string(vertex) + '\n';
  }
  const Hierarchy path = read("h.hgr", text);
  std::vector<NodeId> nodes{0};
  for (EntityIndex vertex = 1; vertex < count; ++vertex) {
    ASSERT_EQ(path.weight(vertex), vertex);
    ASSERT_TRUE(std::ranges::equal(path.children(vertex - 1), std::array{vertex - 1, vertex}));
    nodes.push_back(vertex % 2);
  }
  EXPECT_EQ(cut(path, nodes), "99998");
}

TEST(Hmetis, MakesAFamilyOfEachNet) {
  EXPECT_EQ(outline(read("h.hgr", "% nets, vertices\n3 5\n3 1 2\n4 4 3 \n2\n")),
            "1=1 2=1 3=1 4=1 5=1 | :1,2,3 | :3,4 | :2");
}

TEST(Hmetis, CountsANetOnceForEachExtraNode) {
  const Hierarchy hierarchy = read("h.hgr", "2 3 11\n5 1 2 3\n100 1 2\n7\n8\n9\n");
  EXPECT_EQ(outline(hierarchy), "1=7 2=8 3=9 | :1,2,3 | :1,2");
  EXPECT_EQ(cut(hierarchy, {0, 0, 1}), "5");
  EXPECT_EQ(cut(hierarchy, {0, 1, 2}), "110");
}

TEST(Hmetis, TakesANetLongerThanItsWindow) {
  constexpr int count = 100'000;
  std::string text = "1 " + std::to_string(count) + '\n';
  for (int vertex = count; vertex > 0; --vertex) {
    text += std::to_string(vertex) + ' ';
  }
  EXPECT_EQ(std::ssize(read("h.hgr", text).children(0)), count);
}

TEST(Hmetis, RefusesBadFilesByLineAndCause) {
  expect_refusals("h.hgr", {
                               {"2 3\n1 2\n", ":2: the file ends after 1 of the 2 nets"},
                               {"1 3\n1 4\n", ":2: a vertex is '4'"},
                               {"1 3\n1 2\n2 3\n", ":3: this line is more than"},
                               {"1 3 1\n5\n", ":2: the line ends where a vertex"},
                               {"1 2 10\n1 2\n5\n", "1 of the 2 vertex weights"},
                               {"1 2 10\n1 2\n5 6\n", ":3: '6' is a word too many"},
                               {"1 2000000000\n1 2\n", ":1: the header promises 2000000000"},
                           });
}

}  // namespace
}  // namespace kinplace::test

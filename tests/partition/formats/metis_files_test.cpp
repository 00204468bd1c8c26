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

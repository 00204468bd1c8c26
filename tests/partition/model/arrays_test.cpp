#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "partition/checks.hpp"

namespace kinplace::test {
namespace {

using Offsets = std::vector<std::int64_t>;
using Members = std::vector<EntityIndex>;
using Reals = std::vector<double>;

TEST(Arrays, MakeAFamilyOfEachEdge) {
  EXPECT_EQ(outline(graph_from_csr(Offsets{0, 2, 3, 4, 4}, Members{2, 1, 0, 0})),
            "0=1 1=1 2=1 3=1 | :0,1 | :0,2");
  EXPECT_EQ(graph_from_csr(Offsets{0}, {}).entity_count(), 0);
  const Reals weights{1, 0.5, 2, 0.25, 3, 0};
  const Reals edges{7, 0.5, 0.5, 7};
  const Hierarchy graph =
      graph_from_csr(Offsets{1, 3, 4, 5}, Members{3, 2, 1, 1},
                     {.weights = weights, .weight_count = 2, .family_weights = edges, .first = 1});
  EXPECT_EQ(outline(graph), "1=1 2=2 3=3 | :1,2 | :1,3");
  EXPECT_EQ(graph.weight(1, 1), 0.25);
  EXPECT_EQ(score_plan(graph, Machine::uniform(2), {{0, 1, 0}}).splits.to_string(), "0.5");
}

TEST(Arrays, MakeAFamilyOfEachNetThatHasMembers) {
  const Reals nets{2, 100, 30};
  const Hierarchy hypergraph = hypergraph_from_csr(
      5, Offsets{0, 4, 4, 6}, Members{2, 0, 2, 1, 3, 2}, {.family_weights = nets});
  EXPECT_EQ(outline(hypergraph), "0=1 1=1 2=1 3=1 4=1 | :0,1,2 | :2,3");
  EXPECT_EQ(score_plan(hypergraph, Machine::uniform(3), {{0, 1, 2, 0, 0}}).splits.digits, 34);
}

TEST(Arrays, TakeARingOfManyBlocks) {
  constexpr EntityIndex count = 100'000;
  Offsets offsets{0};
  Members neighbours;
  for (EntityIndex vertex = 0; vertex < count; ++vertex) {
    neighbours.insert(neighbours.end(), {(vertex + 1) % count, (vertex + count - 1) % count});
    offsets.push_back(std::ssize(neighbours));
  }
  const Hierarchy ring = graph_from_csr(offsets, neighbours);
  ASSERT_EQ(ring.family_count(), count);
  for (FamilyIndex edge = 2; edge < count; ++edge) {
    ASSERT_EQ(ring.children(edge)[0], edge - 1);
    ASSERT_EQ(ring.children(edge)[1], edge);
  }
  EXPECT_EQ(ring.name(count - 1), "99999");
  neighbours[2 * std::size_t{70'000}] = 5;
  EXPECT_TRUE(mentions(refusal_of([&] { return graph_from_csr(offsets, neighbours); }),
                       {"entity 70000 lists 5, but 5 does not"}));
}

TEST(Arrays, AreRefusedByElementAndCause) {
  const auto expect_refusal = [](const Offsets& offsets, const Members& neighbours,
                                 const CsrOptions& options, std::string_view cause) {
    EXPECT_TRUE(mentions(refusal_of([&] { return graph_from_csr(offsets, neighbours, options); }),
                         {cause}));
  };
  expect_refusal({}, {}, {}, "offsets is empty");
  expect_refusal({1, 2, 3}, {1, 0}, {}, "offsets runs from 1 to 3, but must run from 0 to 2");
  expect_refusal({0, 9, 2}, {1, 0}, {}, "offsets[2] is 2, which is less than the 9");
  expect_refusal({0, 1, 2}, {2, 0}, {}, "neighbours[0] is 2, but the 2 entities");
  expect_refusal({1, 2, 3}, {2, 0}, {.first = 1}, "neighbours[2] is 0");
  expect_refusal({0, 1, 2}, {0, 0}, {}, "entity 0 lists itself");
  expect_refusal({0, 2, 3}, {1, 1, 0}, {}, "entity 0 lists 1 twice");
  expect_refusal({0, 0, 1}, {0}, {}, "entity 1 lists 0, but 0 does not");
  expect_refusal({0, 1, 2}, {1, 0}, {.family_weights = Reals{1, 2}}, "with the same weight");
  expect_refusal({0, 1, 2}, {1, 0}, {.family_weights = Reals{1}}, "has 1 elements, but needs 2");
  expect_refusal({0, 1, 2}, {1, 0}, {.weights = Reals{1, NAN}}, "weights[1] is nan");
  expect_refusal({0, 1, 2}, {1, 0}, {.weight_count = 2}, "weights has 0 elements, but needs 4");
  expect_refusal({0, 1, 2}, {1, 0}, {.weight_count = 0}, "from 1 to 32 weights");
  expect_refusal({2, 3, 4}, {3, 2}, {.first = 2}, "first is 2");
  EXPECT_TRUE(mentions(refusal_of([] { return hypergraph_from_csr(-1, Offsets{0}, {}); }),
                       {"-1 entities"}));
}

}  // namespace
}  // namespace kinplace::test

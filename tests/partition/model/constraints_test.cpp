#include <vector>

#include <gtest/gtest.h>

#include <kinplace/partition.hpp>

namespace kinplace::test {
namespace {

Hierarchy three_entities() {
  HierarchyBuilder builder;
  for (const char* name : {"a", "b", "c"}) {
    builder.add_entity(name);
  }
  builder.constrain(2, {.memory = 9, .pin = "rack", .needs = {"gpu"}});
  return builder.build();
}

TEST(AddedConstraints, AreListedByEntityBesideTheOlderOnes) {
  const Hierarchy before = three_entities();
  const std::vector<EntityConstraints> added{{2, {.memory = 4, .pin = "n1", .apart = {"db"}}},
                                             {0, {.apart = {"db"}}}};
  const std::vector<EntityConstraints> list = list_constraints(add_constraints(before, added));
  ASSERT_EQ(list.size(), 3);
  EXPECT_EQ(list[0].entity, 0);
  EXPECT_EQ(list[0].constraints.apart, std::vector<std::string>{"db"});
  EXPECT_EQ(list[1].entity, 2);
  EXPECT_EQ(list[1].constraints.memory, 9);
  EXPECT_EQ(list[1].constraints.pin, "rack");
  EXPECT_EQ(list[1].constraints.needs, std::vector<std::string>{"gpu"});
  EXPECT_EQ(list[2].entity, 2);
  EXPECT_EQ(list[2].constraints.pin, "n1");
  EXPECT_EQ(list_constraints(before).size(), 1);
}

TEST(AddedConstraints, MustBeValid) {
  for (const EntityConstraints& bad :
       std::vector<EntityConstraints>{{3}, {-1}, {0, {.memory = -1}}, {0, {.together = {""}}}}) {
    EXPECT_THROW((void)add_constraints(three_entities(), {&bad, 1}), InputError);
  }
}

TEST(MachineQueries, FindNodesHostsAndTags) {
  const Machine machine(
      {{.name = "n0", .gpus = 1, .host = "rack"}, {.name = "n1", .tags = {"ssd"}}});
  EXPECT_EQ(machine.find("n1"), 1);
  EXPECT_EQ(machine.find("rack"), std::nullopt);
  EXPECT_EQ(machine.host(0), "rack");
  EXPECT_EQ(machine.host(1), "n1");
  EXPECT_TRUE(machine.offers(0, "gpu") && machine.offers(1, "ssd"));
  EXPECT_FALSE(machine.offers(1, "gpu"));
}

}  // namespace
}  // namespace kinplace::test

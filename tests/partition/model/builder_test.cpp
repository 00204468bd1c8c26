#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "partition/checks.hpp"

namespace kinplace::test {
namespace {

HierarchyBuilder with_entities(int count) {
  HierarchyBuilder builder;
  for (int entity = 0; entity < count; ++entity) {
    builder.add_entity("e" + std::to_string(entity));
  }
  return builder;
}

TEST(Builder, OrdersFamiliesByParentAndChildrenByEntity) {
  HierarchyBuilder builder = with_entities(4);
  builder.add_family(std::array{3, 0, 3});
  builder.add_family({});
  builder.add_link(1, 2);
  builder.add_link(3, 0);
  builder.add_link(1, 0);
  builder.add_link(3, 0);
  EXPECT_EQ(outline(builder.build()), "e0=1 e1=1 e2=1 e3=1 | e0:e1,e3 | e2:e1 | :e0,e3");
}

TEST(Builder, IsEmptyAfterBuilding) {
  HierarchyBuilder builder = with_entities(2);
  EXPECT_EQ(builder.build().entity_count(), 2);
  EXPECT_EQ(builder.build().entity_count(), 0);
}

TEST(Builder, TakesAnEntityThatIsItsOwnOnlyParentForARoot) {
  HierarchyBuilder builder = with_entities(2);
  builder.add_link(0, 0);
  builder.add_link(1, 0);
  EXPECT_EQ(outline(builder.build()), "e0=1 e1=1 | e0:e1");
}

TEST(Builder, RefusesBadCallsAndStaysAsItWas) {
  HierarchyBuilder builder = with_entities(1);
  for (const double weight : {-1.0, std::nan(""), HUGE_VAL}) {
    EXPECT_TRUE(mentions(refusal_of([&] { return builder.add_entity("x", weight); }), {"'x'"}));
    EXPECT_THROW(builder.set_family_weight(0, weight), InputError);
    EXPECT_THROW(builder.add_family(std::array{0}, weight), InputError);
  }
  EXPECT_THROW(builder.add_entity(""), InputError);
  EXPECT_THROW(builder.add_link(0, 1), InputError);
  EXPECT_THROW(builder.add_link(-1, 0), InputError);
  EXPECT_THROW(builder.add_family(std::array{0, 1}), InputError);
  EXPECT_EQ(outline(builder.build()), "e0=1");
}

TEST(Builder, RefusesANameGivenTwice) {
  HierarchyBuilder builder = with_entities(3);
  builder.add_entity("e1");
  EXPECT_TRUE(mentions(refusal_of([&] { return builder.build(); }), {"1 and 3", "'e1'"}));
}

TEST(Builder, TakesAVeryDeepChainAndAbridgesItsCycle) {
  constexpr int depth = 300'000;
  const auto chain = [] {
    HierarchyBuilder builder = with_entities(depth);
    // Out of order at one place, so that no shortcut for sorted input applies.
    builder.add_link(0, 1);
    builder.add_link(2, 0);
    for (int child = 3; child < depth; ++child) {
      builder.add_link(child, child - 1);
    }
    return builder;
  };
  EXPECT_EQ(chain().build().family_count(), depth - 1);

  HierarchyBuilder ring = chain();
  ring.add_link(1, depth - 1);
  const std::string message = refusal_of([&] { return ring.build(); });
  EXPECT_TRUE(mentions(message, {"e0 -> e1 -> e299999", "(299992 more)"}));
  EXPECT_LT(message.size(), 200U);
}

constexpr int few = 7;
using Links = std::set<std::pair<int, int>>;  // child, parent

/// Adds random links and returns them, except where an entity is its own only parent.
Links add_random_links(HierarchyBuilder& builder, std::mt19937& random) {
  std::map<int, std::set<int>> parents;
  for (auto left = random() % 10; left > 0; --left) {
    const int child = static_cast<int>(random() % few);
    const int parent = static_cast<int>(random() % few);
    builder.add_link(child, parent);
    parents[child].insert(parent);
  }
  Links links;
  for (const auto& [child, its_parents] : parents) {
    for (const int parent : its_parents) {
      if (parent != child || its_parents.size() > 1) {
        links.emplace(child, parent);
      }
    }
  }
  return links;
}

bool has_cycle(const Links& links) {
  std::array<unsigned, few> ancestors{};
  for (int round = 0; round < few; ++round) {
    for (const auto& [child, parent] : links) {
      ancestors[child] |= ancestors[parent] | 1U << parent;
    }
  }
  return std::ranges::any_of(
      links, [&](const auto& link) { return (ancestors[link.first] >> link.first & 1U) != 0; });
}

Links links_of(const Hierarchy& hierarchy) {
  Links links;
  for (FamilyIndex family = 0; family < hierarchy.family_count(); ++family) {
    for (const EntityIndex child : hierarchy.children(family)) {
      links.emplace(child, *hierarchy.parent(family));
    }
  }
  return links;
}

/// Tells whether the message's "e1 -> e4 -> e1" follows the links and returns to its start.
bool shows_a_true_cycle(const std::string& message, const Links& links) {
  const std::size_t first = message.find(" -> ");
  std::size_t last = first;
  for (std::size_t at = first; at != std::string::npos; at = message.find(" -> ", at + 1)) {
    if (!links.contains({message[at - 1] - '0', message[at + 5] - '0'})) {
      return false;
    }
    last = at;
  }
  return first != std::string::npos && message[first - 1] == message[last + 5];
}

TEST(Builder, FindsExactlyTheCyclesOfTheTransitiveClosure) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    HierarchyBuilder builder = with_entities(few);
    const Links links = add_random_links(builder, random);
    if (has_cycle(links)) {
      const std::string message = refusal_of([&] { return builder.build(); });
      ASSERT_TRUE(shows_a_true_cycle(message, links)) << "trial " << trial << ": " << message;
    } else {
      ASSERT_EQ(links_of(builder.build()), links) << "trial " << trial;
    }
  }
}

}  // namespace
}  // namespace kinplace::test

#include "model/names.hpp"

#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>

namespace kinplace::detail {
namespace {

constexpr NameHash known_hash{.seed = 0};

TEST(NameIndex, TellsApartNamesWhoseHashesShareATag) {
  // These two names share a tag, and also hash to the same slot of a small table.
  ASSERT_EQ(static_cast<std::uint32_t>(known_hash("n27665")),
            static_cast<std::uint32_t>(known_hash("n143839")));
  NameList names;
  for (const char* name : {"n27665", "n143839", "x", "y"}) {
    names.push_back(name);
  }
  const std::vector<EntityIndex> in_order{0, 1, 2, 3};
  std::vector<EntityIndex> positions;
  const NameIndex index(names, positions, 1, known_hash);
  EXPECT_EQ(positions, in_order);
  EXPECT_EQ(index.find_all(names.span(), names, 1), in_order);
}

TEST(NameHash, SpreadsNamesThatWereChosenToCollide) {
  std::set<std::uint64_t> slots;
  for (int number = 0, found = 0; found < 200; ++number) {
    if (const std::string name = std::to_string(number); known_hash(name) >> 54 == 0) {
      slots.insert(NameHash{}(name) >> 54);
      ++found;
    }
  }
  EXPECT_GT(slots.size(), 100U);  // 200 random draws from 1,024 give 182, give or take 4
}

}  // namespace
}  // namespace kinplace::detail

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <vector>

#include "partition/checks.hpp"
#include "partition/formats/scratch_folder.hpp"
#include "partition/tables/csv_reader.hpp"

namespace kinplace::test {
namespace {

using namespace std::string_view_literals;

class HierarchyCsv : public testing::Test {
 protected:
  Hierarchy read(std::string_view text, int threads = 0) {
    warnings.clear();
    const auto collect = [this](const std::string& warning) { warnings += warning + '\n'; };
    return read_hierarchy(folder.write("h.csv", text), {.on_warning = collect, .threads = threads});
  }
  std::string refusal(std::string_view text) {
    return refusal_of([&] { return read(text); });
  }

  ScratchFolder folder;
  std::string warnings;
};

TEST_F(HierarchyCsv, ReadsEverySpellingOfOneFileAlike) {
  for (const std::string_view text : {
           "id,parent,weight\nr,,1\na,r,2.5\n",
           "id,parent,weight\nr,,1\na,r,2.5",
           "id,parent,weight\r\nr,,1\r\na,r,2.5\r\n",
           "id,parent,weight\rr,,1\ra,r,2.5\r",
           "\xEF\xBB\xBFid,parent,weight\nr,,1\na,r,2.5\n",
           "id;parent;weight\nr;;1\na;r;2,5\n",
           "id\tparent\tweight\nr\t\t1\na\tr\t2.5\n",
           "Weight, ID , Parent\n 1 , r ,\n +25e-1, a, r \n",
           "\"id\",\"parent\",\"weight\"\n\"r\",\"\",\"1\"\n\"a\",\"r\",\"2.5\"\n",
           "\nid,parent,weight,,\n,,,,\nr,,1,,\n\na,r,2.5,,\n\n",
           "id,parent,weight\nr,r,1\na,r,2.5\na,r,2.50\na,r,\n",
       }) {
    EXPECT_EQ(outline(read(text)), "r=1 a=2.5 | r:a") << text;
    EXPECT_EQ(warnings, "") << text;
  }
}

TEST_F(HierarchyCsv, OrdersEntitiesByTheirFirstRow) {
  EXPECT_EQ(outline(read("id,parent\nc,b\nb,a\nc,a\na,\n")), "c=1 b=1 a=1 | b:c | a:c,b");
}

TEST_F(HierarchyCsv, TakesIdsAsText) {
  EXPECT_EQ(outline(read("id,parent\n1,\n01,1\n1.0,01\nNA,1\nx,NA\n")),
            "1=1 01=1 1.0=1 NA=1 x=1 | 1:01,NA | 01:1.0 | NA:x");
}

TEST_F(HierarchyCsv, AddsAParentWithNoRowLastAndInventsNoWeight) {
  const Hierarchy hierarchy = read("id,parent,weight\na,q,2\nb,p,\nc,q,0\n");
  EXPECT_EQ(outline(hierarchy), "a=2 b=0 c=0 q=0 p=0 | q:a,c | p:b");
  EXPECT_EQ(hierarchy.implied_count(), 2);
  EXPECT_FALSE(hierarchy.has_weight(1) || !hierarchy.has_weight(2) || hierarchy.has_weight(3));
  EXPECT_EQ(outline(read("id,parent\na,q\n")), "a=1 q=1 | q:a");
  EXPECT_EQ(warnings, "");
}

TEST_F(HierarchyCsv, TakesAFamilyWeightFromItsParentsRow) {
  const Hierarchy hierarchy = read("id,parent,family_weight\nr,,2.5\na,r,100\nb,r,\nc,b,\n");
  const Score score = score_plan(hierarchy, Machine::uniform(2), Plan{{0, 0, 1, 0}});
  EXPECT_EQ(score.splits.to_string(), "2.5");
  EXPECT_EQ(score.strays.to_string(), "1");
}

TEST_F(HierarchyCsv, RefusesBadRowsByLineAndCause) {
  const std::vector<std::pair<std::string, std::string_view>> cases{
      {"a,r,-1", "is negative"},
      {"a,r,heavy", "'heavy' of 'a' is not a number"},
      {"a,r,12 kB", "is not a number"},
      {"a,r,\"1,00,0\"", "is not a number"},
      {"a,r,0x10", "is not a number"},
      {"a,r,inf", "is not finite"},
      {"a,r,9007199254740993", "past 2^53"},
      {"a,r,1e999", "too large"},
      {"a,r,1,5", "'5' stands past the header's 3 columns"},
      {",r,1", "the id is empty"},
      {"r,,2", "'r' has weight 2 here but 1 on line 2"},
      {"\"a,r,1", "never closes"},
      {"\"a\"b,r,1", "follows the closing quote"},
      {"a,b,1\nb,a,1", "'a' is its own ancestor: a -> b -> a"},
      {"a,a,1\na,r,1", "'a' is its own ancestor: a -> a"},
  };
  for (const auto& [rows, cause] : cases) {
    EXPECT_TRUE(
        mentions(refusal("id,parent,weight\nr,,1\n\n" + rows + "\n"), {"h.csv:4: ", cause}));
  }
}

TEST_F(HierarchyCsv, RefusesFilesThatAreNoHierarchy) {
  EXPECT_TRUE(mentions(refusal(""), {"h.csv", "empty"}));
  EXPECT_TRUE(mentions(refusal("id,parent\n"), {"no entities"}));
  EXPECT_TRUE(mentions(refusal("what,parent\na,\n"), {"h.csv:1:", "named 'id'", "'what'"}));
  EXPECT_TRUE(mentions(refusal("id,parent,Parent\n"), {"'parent', 'Parent'"}));
  EXPECT_TRUE(mentions(refusal("PK\3\4\0\0"sv), {"workbook", "as CSV"}));
  EXPECT_TRUE(mentions(refusal("\177ELF\2\1\0\0"sv), {"not UTF-8 text"}));
  EXPECT_TRUE(mentions(refusal("id;parent;weight\na;;1,5\nb;;1.25\n"), {"h.csv:3:", "mark"}));
  EXPECT_TRUE(mentions(refusal_of([&] { return read_hierarchy(folder / "none.csv"); }),
                       {"none.csv", "No such file"}));
}

TEST_F(HierarchyCsv, TakesAPointBetweenSemicolonsOnlyWhereItCannotMarkThousands) {
  const std::string doubtful = "id;parent;weight\na;;30\nb;;1.200\nc;;12.500\n";
  EXPECT_TRUE(mentions(refusal(doubtful), {"h.csv:3:", "'1.200'", "--decimal"}));
  EXPECT_EQ(outline(read(doubtful + "d;;0.125\n")), "a=30 b=1.2 c=12.5 d=0.125");
}

TEST_F(HierarchyCsv, KeepsControlCharactersOutOfMessages) {
  EXPECT_TRUE(
      mentions(refusal("id,parent,weight\n\x1B[2Jé\xC2\x9D,,x\n"), {"'\\x1b[2Jé\\xc2\\x9d'"}));
}

TEST_F(HierarchyCsv, ReadsALargeFileAlikeOnAnyThreadCount) {
  constexpr int count = 150'000;
  const auto name = [](int entity) { return "n" + std::to_string(entity); };
  std::string text = "id,parent,weight\n";
  HierarchyBuilder expected;
  for (int entity = 0; entity < count; ++entity) {
    expected.add_entity(name(entity), entity % 7);
  }
  std::mt19937 random(1);
  for (int row = 0; row < count + count / 4; ++row) {
    const int child = row < count ? row : static_cast<int>(random() % count);
    const int parent = child + 1 + static_cast<int>(random() % 1000);
    text += name(child) + ',' + (parent < count ? name(parent) : "") + ',' +
            std::to_string(child % 7) + '\n';
    if (parent < count) {
      expected.add_link(child, parent);
    }
  }
  const std::string wanted = outline(expected.build());
  EXPECT_TRUE(outline(read(text, 1)) == wanted);
  EXPECT_TRUE(outline(read(text, 3)) == wanted);
  EXPECT_TRUE(mentions(refusal(text + "n8,,2\n"), {"h.csv:187502:", "on line 10"}));
}

/// Returns a field of awkward characters, and its spelling in a CSV file.
std::pair<std::string, std::string> random_field(std::mt19937& random) {
  constexpr std::array pieces{"a"sv, "b c"sv, ","sv, "\""sv, "\n"sv, "\r\n"sv, " "sv};
  std::string field = "x";
  std::string spelt = "\"x";
  for (auto left = random() % 5; left > 0; --left) {
    const std::string_view piece = pieces[random() % pieces.size()];
    field += piece;
    spelt += piece == "\"" ? "\"\"" : piece;
  }
  return {field, field.size() == 1 ? field : spelt + '"'};
}

TEST(CsvReader, KeepsFieldsAndLineNumbersWhereverItsWindowEnds) {
  const ScratchFolder folder;
  std::mt19937 random(2);
  std::string text;
  std::vector<std::vector<std::string>> records;
  while (text.size() < 300'000) {
    records.emplace_back();
    for (const std::string_view end : {","sv, random() % 2 == 0 ? "\n"sv : "\r\n"sv}) {
      const auto [field, spelt] = random_field(random);
      records.back().push_back(field);
      text.append(spelt).append(end);
    }
  }
  for (std::size_t shift = 0; shift < 24; ++shift) {
    detail::CsvReader reader(
        detail::InputFile(folder.write("any.csv", std::string(shift, ' ') + "x,y\n" + text)), {},
        [](auto) { return detail::CsvReader::best_rank; });
    ASSERT_TRUE(reader.next());
    std::int64_t line = 2;
    for (const auto& record : records) {
      ASSERT_TRUE(reader.next() && std::ranges::equal(reader.fields(), record)) << line;
      ASSERT_EQ(reader.line(), line);
      line += 1 + std::ranges::count(record[0] + record[1], '\n');
    }
    EXPECT_FALSE(reader.next());
  }
}

TEST_F(HierarchyCsv, TakesARowLongerThanItsWindow) {
  const std::string name(65'536, 'n');
  const std::string command(1'000'000, 'c');
  EXPECT_TRUE(read("command,id,parent\n" + command + "," + name + ",\n,a," + name + "\n").name(0) ==
              name);
  EXPECT_EQ(warnings, "");
}

}  // namespace
}  // namespace kinplace::test

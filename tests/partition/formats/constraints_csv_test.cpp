#include <string>
#include <utility>
#include <vector>

#include "partition/checks.hpp"
#include "partition/constraint_data.hpp"
#include "partition/formats/scratch_folder.hpp"
#include "partition/text/fields.hpp"

namespace kinplace::test {
namespace {

/// Describes a hierarchy's constraints in one line, as in "a:512 pin n1=a together g=a g=b".
std::string constraint_outline(const Hierarchy& hierarchy) {
  const detail::ConstraintData& data = hierarchy.constraint_data();
  std::ostringstream text;
  for (EntityIndex entity = 0; entity < std::ssize(data.memory); ++entity) {
    text << ' ' << hierarchy.name(entity) << ':' << data.memory[entity];
  }
  for (const auto& [kind, marks] : {std::pair{" pin", &data.pins},
                                    {" together", &data.together},
                                    {" apart", &data.apart},
                                    {" needs", &data.needs}}) {
    text << (marks->empty() ? "" : kind);
    for (const auto& mark : marks->all()) {
      text << ' ' << marks->label(mark.label) << '=' << hierarchy.name(mark.entity);
    }
  }
  return text.str().erase(0, 1);
}

class ConstraintsCsv : public testing::Test {
 protected:
  Hierarchy hierarchy(std::string_view text) {
    return read_hierarchy(folder.write("h.csv", text), options);
  }
  std::string added(std::string_view text) {
    const Hierarchy base = hierarchy("id,parent,pin,memory\na,,n1,5\nb,a,,9\n=c,a,,\n");
    return constraint_outline(read_constraints(folder.write("c.csv", text), base, options));
  }

  ScratchFolder folder;
  std::string warnings;
  ReadOptions options{.on_warning = [this](const std::string& text) { warnings += text + '\n'; }};
};

TEST(MemorySize, FollowsItsUnit) {
  const std::vector<std::pair<std::string_view, std::int64_t>> sizes{
      {"0", 0},
      {"4096", 4096},
      {"12 B", 12},
      {"2k", 2048},
      {"2kB", 2000},
      {"512 MB", 512'000'000},
      {"8GiB", 8LL << 30},
      {"1.5g", 3LL << 29},
      {"1.1 gb", 1'100'000'000},
      {"2Ti", 2LL << 40},
      {"1e9", 1'000'000'000},
      {"9007199254740993", (1LL << 53) + 1}};
  for (const auto& [text, bytes] : sizes) {
    EXPECT_EQ(detail::parse_memory(text), bytes) << text;
  }
  for (const std::string_view text : {"", "G", "-1", "nan", "8 Gbit", "1,5G", "8192P", "1e999"}) {
    EXPECT_EQ(detail::parse_memory(text), std::nullopt) << text;
  }
}

TEST_F(ConstraintsCsv, StandInTheHierarchyOnAnyOfAnEntitysRows) {
  EXPECT_EQ(
      constraint_outline(hierarchy("id;parent;memory;pin;together;apart;needs;command\n"
                                   "a;;1,5K;rack 1;g  h;;;true\n"
                                   "b;a;;;g;x;gpu ssd;\n"
                                   "b;p;2;n2;;y;gpu;\n"
                                   "p;;;;;;;\n")),
      "a:1536 b:2 p:0 pin rack 1=a n2=b together g=a g=b h=a apart x=b y=b needs gpu=b ssd=b");
  EXPECT_EQ(warnings, "");
}

TEST_F(ConstraintsCsv, AreAddedToThoseOfTheHierarchy) {
  EXPECT_EQ(added("id,pin,memory,apart\n'=c,,1,x\na,n2,7,x\nb,,3,\na,,,y\n"),
            "a:7 b:9 =c:1 pin n1=a n2=a apart x=a x==c y=a");
}

TEST_F(ConstraintsCsv, AreReadAsPandasAndRWriteThem) {
  EXPECT_EQ(added("id,pin,memory,together\na,,NA,NA\nb,3.0,,NA\n"), "a:5 b:9 =c:0 pin n1=a 3=b");
}

TEST_F(ConstraintsCsv, HaveLabelsBetweenAnyUsualMarks) {
  for (const std::string cell : {"gpu,ssd", "gpu; ssd", "gpu|ssd", "['gpu', 'ssd']", "{gpu,ssd}"}) {
    EXPECT_TRUE(mentions(added("id,needs\nb,\"" + cell + "\"\n"), {"needs gpu=b ssd=b"}));
  }
}

TEST_F(ConstraintsCsv, AreComparedWithTheLabelsOfTheHierarchy) {
  const Hierarchy base = hierarchy("id,parent,apart\na,,caf\u00E9\nb,,\n");
  const auto with = [&](std::string_view text) {
    return read_constraints(folder.write("c.csv", text), base);
  };
  EXPECT_EQ(constraint_outline(with("id,apart\nb,cafe\u0301\n")), "apart caf\u00E9=a caf\u00E9=b");
  EXPECT_TRUE(
      mentions(refusal_of([&] { return with("id,apart\nb,CAF\u00C9\n"); }), {"one group or two"}));
}

TEST_F(ConstraintsCsv, AreRefusedByLineAndCause) {
  const std::vector<std::pair<std::string_view, std::string_view>> cases{
      {"id,pin\na,1\nz,1\n", "c.csv:3: the hierarchy has no entity 'z'"},
      {"id,pin\nb,1\n\nb,2\n", "c.csv:4: 'b' has pin '2' here but '1' on line 2"},
      {"id,memory\nb,1K\nb,1KB\n", "c.csv:3: 'b' has memory '1000' here but '1024' on line 2"},
      {"id,memory\nb,much\n", "c.csv:2: the memory 'much' of 'b' is not a size"},
      {"id,colour\nb,1\n", "c.csv:1: no column holds a constraint"},
      {"id,pin,whatever\nb,,1\n", "c.csv:1: no column holds a constraint, and 'whatever'"},
      {"id,memory,pni\nb,1,1\n", "c.csv:2: the column 'pni' holds '1'"},
      {"id,pin,Keep apart\na,1,\nb,,x\n", "c.csv:3: the column 'Keep apart'"},
      {"id,apart,apart2\na,x,y\n", "the column 'apart2'"},
      {"id,apart,host\na,x,n1\n", "the column 'host'"},
      {"id,apart\na,NA\nb,\n", "c.csv:2: 'NA' under 'apart' may be a name"},
      {"a,n1\nid,pin\nb,n2\n", "c.csv:1: this row may be data"},
  };
  for (const auto& row : cases) {
    EXPECT_TRUE(mentions(refusal_of([&] { return added(row.first); }), {row.second}));
  }
  EXPECT_TRUE(mentions(refusal_of([&] { return hierarchy("id,parent,pin\na,p,1\na,q,2\n"); }),
                       {"h.csv:3: 'a' has pin '2' here"}));
}

}  // namespace
}  // namespace kinplace::test

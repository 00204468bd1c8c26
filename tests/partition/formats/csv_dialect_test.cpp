#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "partition/checks.hpp"
#include "partition/constraint_data.hpp"
#include "partition/formats/scratch_folder.hpp"

namespace kinplace::test {
namespace {

/// Pairs of a file's text and the expected result or message.
using Cases = std::vector<std::pair<std::string_view, std::string_view>>;

class CsvDialect : public testing::Test {
 protected:
  std::filesystem::path write(std::string_view text) {
    warnings.clear();
    return folder.write("f.csv", text);
  }
  Hierarchy hierarchy(std::string_view text) { return read_hierarchy(write(text), options); }
  std::string read(std::string_view text) { return outline(hierarchy(text)); }
  std::string refusal(std::string_view text) {
    return refusal_of([&] { return read(text); });
  }
  /// Reads the weights from a file with this delimiter and a row for each of `numbers`.
  std::vector<double> weights(char delimiter, const std::vector<std::string>& numbers) {
    std::string text = std::string("id") + delimiter + "parent" + delimiter + "weight\n";
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      text += std::to_string(row) + delimiter + delimiter + '"' + numbers[row] + "\"\n";
    }
    const Hierarchy read = hierarchy(text);
    std::vector<double> found(read.entity_count());
    for (EntityIndex entity = 0; entity < read.entity_count(); ++entity) {
      found[entity] = read.weight(entity);
    }
    return found;
  }

  ScratchFolder folder;
  std::string warnings;
  ReadOptions options{.on_warning = [this](const std::string& text) { warnings += text + '\n'; }};
};

constexpr std::string_view clean = "1=1 2=2.5 | 1:2";

TEST_F(CsvDialect, NeedsNoWordWhereNothingIsInDoubt) {
  for (const std::string_view text : {
           "id|parent|weight\n1||1\n2|1|2.5\n",
           "sep=;\r\nid;parent;weight\r\n1;;1\r\n2;1;2,5\r\n",
           "id\tparent\tweight\n1\t\t1\n2\t1\t2,5\n",
           "id,parent,weight\n1,,1\n2,1,\"2,5\"\n",
           "# columns: id, parent; 5\" of \"it\n\n# id,parent,weight\n1,,1\n2,1,2.5\n",
           "# id, parent, weight\nid,parent,weight\n1,,1\n2,1,2.5\n",
           "```csv\nid,parent,weight\n1,,1\n2,1,2.5\n```\n",
           ",id,parent,weight\n0,1,,1.0\n1,2,1.0,2.5\n",
           "\tUnnamed: 0\tid\tparent\tweight\n0\t7\t1\t\t1\n1\t3\t2\t1\t2.5\n",
           "\"id\",\"parent\",\"weight\"\n\"1\",1,,1\n\"2\",2,1,2.5\n",
           "id\u00A0,parent,weight\n\u00A01,\u00A0,1\n2\u202F,1 \u00A0,\u00A0\"2.5\"\n\x1A",
           "Child,Parent ID,Weight\n1,,1\n2,1,2.5\n",
           "parentId,TaskID,weight,command\n,1,1,true\n1,2,2.5,false\n",
           "name,parent_name,weight\n1,,1\n2,1,2.5\n",
           "id,parent,weight\n1,,1\n\uFEFF\"ID\",parent,weight\n2,1,2.5\n",
           "id,parent,weight\n1,NULL,1\n2,1,2.5\n",
           "id,parent,weight\n1,nan,1\n2,1.0,2.5\n",
           "id,parent,weight\n1,-1,1\n2,1,2.5\n",
           "id,parents,weight\n1,[],1\n2,['1'],2.5\n",
           "task,parent,cost\n1,,1\n2,1,2.5\n",
           "id,parent,Weight (kg)\n1,,1\n2,1,2.5\n",
           "id,parent,weight\n1,,1\n# more\n2,1,2.5\n",
       }) {
    EXPECT_EQ(read(text), clean) << text;
    EXPECT_EQ(warnings, "") << text;
  }
}

TEST_F(CsvDialect, SaysWhatItSkips) {
  const Cases cases{
      {"Tasks;;\nName;my run, again\n;;\nid;parent;weight\n1;;1\n2;1;2,5\n",
       "f.csv:1: skipping 'Tasks'"},
      {"\"Big\" run\nid,parent,weight\n1,,1\n2,1,2.5\n", "f.csv:1: skipping '\"Big\" run'"},
      {"id,parent,weight\n,,kg\n1,,1\n2,1,2.5\n", "f.csv:2: this row has no id and no numbers"},
      {"parent,id,weight\n,1,1\n1,2,2.5\nTotal,,3.5\n", "f.csv:4: skipping this row of totals"},
      {"name,id,parent,cost,weight\nx,1,,7,1\ny,2,1,7,2.5\n", "the columns 'name', 'cost'"},
      {"id,parent,weight,height,part\n1,,1,3,x\n2,1,2.5,4,y\n", "the columns 'height', 'part'"},
      {"id,parent,weight,,\n1,,1,,check\n2,1,2.5,,\n", "f.csv:2: ignoring 'check'"},
      {"id,parent,weight\n1,,1\n2,1,2.5\n,,3.5\n", "f.csv:4: skipping this row with no id"},
      {"Budget,2024,3\nid,parent,weight\n1,,1\n2,1,2.5\n", "f.csv:1: skipping 'Budget'"},
  };
  for (const auto& [text, warning] : cases) {
    EXPECT_EQ(read(text), clean) << text;
    EXPECT_TRUE(mentions(warnings, {warning}));
  }
}

TEST_F(CsvDialect, KeepsDataThatOnlyLooksLikeSomethingElse) {
  const Cases cases{
      {"id,parent,weight\na,Total,1\nb,Total,2\nTotal,,3\n", "a=1 b=2 Total=3 | Total:a,b"},
      {"id,parent,weight\na,,1\nb,a,2\nsum,b,3\n", "a=1 b=2 sum=3 | a:b | b:sum"},
      {"id,parent,weight\na,,1\nb,,2\ntotal,,4\n", "a=1 b=2 total=4"},
      {"id,parent,weight\na,,1\nb,,2\nc,,3\n", "a=1 b=2 c=3"},
      {"id,parent,weight\na,,1\nb,,2\n\"Total\",,3\n", "a=1 b=2 Total=3"},
      {"child,parent\nparent,\nchild,parent\n", "parent=1 child=1 | parent:child"},
      {"id,parent\n1.1,1.0\n1.2,1.0\n", "1.1=1 1.2=1 1.0=1 | 1.0:1.1,1.2"},
      {"id,parent\nbugs,\n#12,bugs\n", "bugs=1 #12=1 | bugs:#12"},
      {"id,parent\n#a,\n#b,#a\n\"#c\",\n", "#a=1 #b=1 #c=1 | #a:#b"},
      {"id,parent\nr\na,r\n", "r=1 a=1 | r:a"},
      {"id,parent,size\na,,large\n", "a=1"},
      {"id,parent\na,\nb,\na|b,\nc,a|b\n", "a=1 b=1 a|b=1 c=1 | a|b:c"},
      {"id,parent\nJo,\"Smith, Ann\"\n", "Jo=1 Smith, Ann=1 | Smith, Ann:Jo"},
      {"id,parent\n'=a,\nb,'=a\n", "=a=1 b=1 | =a:b"},
      {"id,parent\n'=a,\n=a,'=a\n", "'=a=1 =a=1 | '=a:=a"},
  };
  for (const auto& [text, wanted] : cases) {
    EXPECT_EQ(read(text), wanted);
  }
}

TEST_F(CsvDialect, RefusesWhatHasTwoReadingsUnlessItIsReadLiterally) {
  const Cases cases{
      {"id,parent\na,\n# b,a\n",
       "f.csv:3: '# b' may be an entity, or a row that was made a comment"},
      {"id,parent\n1,\n#2,1\n", "f.csv:3: '#2' may be"},
      {"id,parent\na,\nb,a\nSource: us\n", "f.csv:4: 'Source: us' may be a root, or a note"},
      {"id,parent,weight\nTotal,,3\na,,1\nb,a,2\n",
       "f.csv:2: 'Total' may be an entity, or a row of totals"},
      {"id,parent,weight\n1,,1\n2,1,2.5\nSum:,7,3.50\n", "f.csv:4: 'Sum:' may be"},
      {"id,parent,weight\nr,,9\na,r,1\nb,r,2\nNorth Total,r,3\nc,r,5\n",
       "f.csv:5: 'North Total' may be"},
      {"id,parent\na,\nb,a\nTotal,\n", "f.csv:4: 'Total' may be"},
      {"id,parent,weight\na,,1\nb,a,2\nSumme,,3\n", "f.csv:4: 'Summe' may be"},
      {"id,parent,weight\na,,1\nb,,2\nc,,3\nd,,4\ne,,5\nAll,,15\n", "f.csv:7: 'All' may be"},
      {"id,parent,weigth\na,,5\n", "f.csv:2: the column 'weigth' holds '5'"},
      {"id,parent,parent2\na,,\nb,,\nc,a,b\n", "f.csv:4: the column 'parent2'"},
      {"id,parent,togehter\na,,x\n", "may be meant as 'together'"},
      {"id,parent,max_memory\na,,1G\n", "may be meant as 'memory'"},
      {"id,parent,together\na,,Group A\nb,,Group B\n", "lists that share the label 'Group'"},
      {"id,parent,together\na,,db\nb,,DB.\n",
       "f.csv:3: under 'together', 'db' and 'DB.' may be one"},
      {"id,parent,apart\na,,TRUE\nb,,FALSE\n", "f.csv:3: under 'apart', 'FALSE' may name a group"},
  };
  for (const auto& [text, cause] : cases) {
    options.literal = false;
    EXPECT_TRUE(mentions(refusal(text), {cause, "--literal"}));
    options.literal = true;
    EXPECT_GE(hierarchy(text).entity_count(), std::ranges::count(text, '\n') - 1) << text;
  }
}

TEST_F(CsvDialect, InventsNoParent) {
  const Cases cases{
      {"root,\na,Root\n", "f.csv:3: the parent 'Root' may be a slip for 'root'"},
      {"root,\na,root.\n", "may be a slip for 'root'"},
      {"root,\na,\uFF52oot\n", "may be a slip for 'root'"},
      {"\u00C9t\u00E9,\na,\u00E9t\u00E9\n", "may be a slip for"},
      {"007,\na,7\n", "may be a slip for '007'"},
      {"1,\n2,1\n3,1.0\n", "f.csv:4: the parent '1.0' may be a slip for '1'"},
      {"a,Bike\nb,bike\n", "may be a slip for 'Bike'"},
      {"sea,\nseal,sea|lnad\n", "--parent-separator '|'"},
      {"seal,sea;land\n", "--parent-separator ';'"},
      {"sea,\nland,\nseal,sea/land\n", "--parent-separator '/'"},
      {"r,\na,None\n", "f.csv:3: the parent 'None' may be a name or mean none"},
      {"FR,EU\nUS,NA\n", "f.csv:3: the parent 'NA' may be"},
  };
  for (const auto& [rows, cause] : cases) {
    EXPECT_TRUE(mentions(refusal("id,parent\n" + std::string(rows)), {cause, "--literal"}));
  }
  options.parent_separator = " and ";
  EXPECT_EQ(read("id,parent\nseal,sea and land\n"), "seal=1 sea=1 land=1 | sea:seal | land:seal");
}

TEST_F(CsvDialect, ReadsSeveralParentsInOneCell) {
  for (const std::string cell :
       {"a|b", "a; b", "a,b", "a b", "a\nb", "a|b|", "['a', 'b']", "{a,b}"}) {
    EXPECT_EQ(read("id,parent\na,\nb,\nc,\"" + cell + "\"\n"), "a=1 b=1 c=1 | a:c | b:c") << cell;
  }
  EXPECT_TRUE(
      mentions(refusal("id,parent\na,\nb,a|c\nc,a|b\n"), {"f.csv:3: ", "its own ancestor"}));
}

TEST_F(CsvDialect, MatchesParentsAndRowsInAnyUnicodeForm) {
  EXPECT_EQ(read("id,parent\ne\u0301,\na,\u00E9\n"), "e\u0301=1 a=1 | e\u0301:a");
  EXPECT_EQ(read("id,parent\n\u00E9,p\ne\u0301,q\n"), "\u00E9=1 p=1 q=1 | p:\u00E9 | q:\u00E9");
  EXPECT_EQ(read("id,parent\na,\uD55C\nb,\u1112\u1161\u11AB\n"), "a=1 b=1 \uD55C=1 | \uD55C:a,b");
}

TEST_F(CsvDialect, FindsCostsBelowManyEmptyCells) {
  for (const int empty_cells : {200, 70'000}) {
    std::string text = "id,parent,cost\n";
    for (int row = 0; row < empty_cells; ++row) {
      text += std::to_string(row) + ",,\n";
    }
    EXPECT_EQ(hierarchy(text + "last,,7\n").weight(empty_cells), 7);
  }
}

TEST_F(CsvDialect, RefusesWhatIsAmbiguousByItsCause) {
  const Cases cases{
      {"task,job,parent\na,b,\n", "f.csv:1: any of the columns 'task', 'job' could be the id"},
      {"Run 3\nsource,target\na,b\n", "--id-column"},
      {"Run 3\nid,parnet\na,b\n", "f.csv:2: no column is named 'parent'"},
      {"id parent\na b\n", "commas, semicolons or tabs"},
      {"a,r,1\nid,parent,weight\nr,,1\n", "f.csv:1: this row may be data"},
      {"id,parent\na,\nparent,id\na,b\n", "f.csv:3: this row repeats the header in another order"},
      {"id\tparent\tweight\na\t\t1,200\n", "f.csv:2: '1,200' is 1200 with --decimal point"},
      {"id,parent,weight\na,,-\n", "f.csv:2: the weight '-' of 'a' is not a number"},
      {"id,parent,weight\na,,1\nb,,2\n,,9\n", "f.csv:4: the id is empty"},
      {"id,parent,memory\na,,1.5\n", "f.csv:2: the memory '1.5' of 'a' is not a size"},
      {"id,parent,cost\na,,$35.00\n", "the weight '$35.00' of 'a' is not a number"},
      {"id,parent,duration\na,,00:10:00\n", "'00:10:00' of 'a' is not a number"},
      {"id,parent,cost,runtime\na,,5,6\n", "'cost', 'runtime' could be the weight"},
      {"id,parent,weight,\na,,1,5\n", "'5' stands past the header's 3 columns"},
      {"id,name,parent\n1,r,\n2,a,r\n", "give --id-column 'name'"},
      {"id,parent,memory (gigs)\na,,2\n", "the unit 'gigs'"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_TRUE(mentions(refusal(text), {cause}));
  }
}

TEST_F(CsvDialect, TakesTheColumnsThatItIsTold) {
  options.id_column = "Ziel";
  options.parent_column = "id";
  options.weight_column = "CPU time";
  EXPECT_EQ(read("Name,run\nid,weight,ziel,cpu time\n,9,1,1\n1,9,2,2.5\n"), clean);
  EXPECT_TRUE(mentions(refusal("id,ziel,time\n"), {"no column 'CPU time'", "'time'"}));
}

TEST_F(CsvDialect, LearnsTheDecimalMarkFromTheNumbers) {
  const std::vector<double> wanted{1200, 30, 1234567.5};
  EXPECT_EQ(weights(',', {"1,200", "30", "1,234,567.5"}), wanted);
  EXPECT_EQ(weights(';', {"1.200", "30", "1.234.567,5"}), wanted);
  EXPECT_EQ(weights(';', {"1,200", "30", "1234567.5"}), wanted);
  EXPECT_EQ(weights('\t', {"1\u00A0200", " 30 ", "1 234 567,5"}), wanted);
  EXPECT_EQ(weights(';', {"1'200", "3e1", "1'234'567.5"}), wanted);
  EXPECT_EQ(warnings, "");
}

TEST_F(CsvDialect, LetsNoDelimiterDecideButForAPointBetweenCommas) {
  EXPECT_EQ(weights(',', {"1.200"}), std::vector{1.2});
  for (const auto& row :
       {std::pair{',', "1,200"}, {';', "1,200"}, {';', "1.200"}, {'\t', "1.200"}}) {
    options.decimal = DecimalMark::unknown;
    EXPECT_TRUE(mentions(refusal_of([&] { return weights(row.first, {row.second}); }),
                         {"f.csv:2: ", "--decimal"}));
    options.decimal = DecimalMark::comma;
    EXPECT_EQ(weights(row.first, {row.second}), std::vector{row.second[1] == ',' ? 1.2 : 1200.0});
  }
}

TEST_F(CsvDialect, NeverChangesItsMarkSilently) {
  std::vector<std::string> numbers(30'000, "1.200");
  numbers.emplace_back("2,5");
  EXPECT_TRUE(mentions(refusal_of([&] { return weights(',', numbers); }),
                       {"f.csv:30002: the number '2,5'", "'1.200' on line 2"}));
}

TEST_F(CsvDialect, TakesAUnitOfMemoryFromTheHeader) {
  for (const std::string_view text :
       {"id,parent,memory_mb\na,,1.5\n", "id,parent,Memory [MB]\na,,1.5\n",
        "id,parent,memory\n,,MB\na,,1.5\n", "id;parent;weight;memory (GB)\na;;0,5;1.5MB\n"}) {
    EXPECT_EQ(hierarchy(text).constraint_data().memory, std::vector<std::int64_t>{1'500'000})
        << text;
  }
}

TEST_F(CsvDialect, HoldsForPlans) {
  const Hierarchy ids = hierarchy("id,parent\n007,\nb,\n");
  const auto plan = [&](std::string_view text) {
    return read_plan(write(text), ids, Machine::uniform(3)).node_of;
  };
  EXPECT_EQ(plan("Plan\n;Rank;Task\n0;2;007\n;Rank;Task\n0;1;b\n;3;Total\n"), (std::vector{2, 1}));
  EXPECT_TRUE(mentions(refusal_of([&] { return plan("id,node\n7,0\n"); }), {"'7' (it has '007'"}));
}

TEST_F(CsvDialect, MatchesAccentsHoweverTheyAreStored) {
  const Hierarchy ids = hierarchy("id,parent\n\u00E9,\nu\u0308,\n\u00F1,\nn\u0303,\n");
  const auto path = write("id,node\ne\u0301,0\n\u00FC,1\nn\u0303,3\n\u00F1,2\n");
  EXPECT_EQ(read_plan(path, ids, Machine::uniform(4)).node_of, (std::vector{0, 1, 2, 3}));
}

}  // namespace
}  // namespace kinplace::test

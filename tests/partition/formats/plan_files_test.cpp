#include <filesystem>
#include <string>
#include <vector>

#include "partition/checks.hpp"
#include "partition/formats/scratch_folder.hpp"
#include "partition/text/output_file.hpp"

namespace kinplace::test {
namespace {

namespace fs = std::filesystem;

Hierarchy named(const std::vector<std::string>& names) {
  HierarchyBuilder builder;
  for (const std::string& name : names) {
    builder.add_entity(name);
  }
  return builder.build();
}

class PlanFiles : public testing::Test {
 protected:
  std::vector<NodeId> read(std::string_view name, std::string_view text) {
    return read_plan(folder.write(name, text), abc, machine).node_of;
  }
  std::string refusal(std::string_view name, std::string_view text) {
    return refusal_of([&] { return read(name, text); });
  }

  ScratchFolder folder;
  Hierarchy abc = named({"a", "b", "c"});
  Machine machine = Machine::uniform(12);
  Plan plan{{11, 0, 2}};
};

TEST_F(PlanFiles, AreWrittenInEntityOrderInTheFormatOfTheirName) {
  for (const std::string_view name : {"p.csv", "p.12", "p.part.csv", "p"}) {
    write_plan(folder / name, abc, machine, plan);
    EXPECT_EQ(folder.read(name), "id,node\na,11\nb,0\nc,2\n") << name;
  }
  for (const std::string_view name : {"p.part", "p.graph.part.12"}) {
    write_plan(folder / name, abc, machine, plan);
    EXPECT_EQ(folder.read(name), "11\n0\n2\n") << name;
  }
}

TEST_F(PlanFiles, AreReadInAnyOrderOfRowsAndColumns) {
  EXPECT_EQ(read("p.csv", "node;id\r\n2;c\r\n11;a\r\n0;b\r\n"), plan.node_of);
  EXPECT_EQ(read("p.part", "1.100000e+01\n0.0\n2\n"), plan.node_of);
  EXPECT_EQ(read("p.part.12", "11\r\n0\r\n2\r\n\r\n"), plan.node_of);
}

TEST_F(PlanFiles, KeepAnyNameThroughWritingAndReading) {
  std::vector<std::string> names{"a,b", "\"q\"", " pad ", "two\nlines", "cr\r", "\tx", "é;", "id"};
  while (names.size() < 40'000) {
    names.push_back("a name of some length, " + std::to_string(names.size()));
  }
  names.emplace_back(65'536, '"');
  const Hierarchy hierarchy = named(names);
  Plan written;
  for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
    written.node_of.push_back(entity % 12);
  }
  write_plan(folder / "p.csv", hierarchy, machine, written);
  EXPECT_EQ(read_plan(folder / "p.csv", hierarchy, machine).node_of, written.node_of);
}

TEST_F(PlanFiles, AreRefusedForAnotherHierarchyOrNodeCount) {
  const std::vector<std::pair<std::string, std::string_view>> cases{
      {"z,0", "p.csv:3: the hierarchy has no entity 'z'"},
      {"a,1", "p.csv:3: 'a' is placed a second time"},
      {"b,12", "p.csv:3: 'b' is on node 12, but the nodes are 0 to 11"},
      {"b,-1", "p.csv:3: the node of 'b' is '-1'"},
      {"b,1.5", "p.csv:3: the node of 'b' is '1.5'"},
      {"b", "p.csv:3: the node of 'b' is ''"},
      {"", "p.csv: 'b' (and 1 more) has no node"},
  };
  for (const auto& [row, message] : cases) {
    EXPECT_TRUE(mentions(refusal("p.csv", "id,node\na,0\n" + row), {message}));
  }
  EXPECT_TRUE(mentions(refusal("p.csv", "0\n1\n2\n"), {"p.csv:1:", "*.part"}));
  EXPECT_TRUE(mentions(refusal("p.part", "0\n1\n"), {"'c' has no node"}));
  EXPECT_TRUE(mentions(refusal("p.part", "0\n1\n2\n3\n"), {"p.part:4:", "only 3 entities"}));
  EXPECT_TRUE(mentions(refusal("p.part", "1 0\n2 0\n3 0\n"), {"p.part:1:", "one node"}));
}

TEST_F(PlanFiles, MatchIdsThatAreNoUtf8OrAreMarkedTwice) {
  abc = named({"caf\xE9", "\x80 5", "=1"});
  EXPECT_EQ(read("p.csv", "id,node\ncaf\xE9,11\n\x80 5,0\n''=1,2\n"), plan.node_of);
}

TEST_F(PlanFiles, NameTheNodesOfAMachine) {
  machine = Machine({{.name = "big"}, {.name = "=cmd"}, {.name = "a, b"}});
  plan = {{2, 0, 1}};
  write_plan(folder / "p.csv", abc, machine, plan);
  EXPECT_EQ(folder.read("p.csv"), "id,node\na,\"a, b\"\nb,big\nc,'=cmd\n");
  EXPECT_EQ(read_plan(folder / "p.csv", abc, machine).node_of, plan.node_of);
  write_plan(folder / "p.part", abc, machine, plan);
  EXPECT_EQ(folder.read("p.part"), "2\n0\n1\n");
  EXPECT_EQ(read("p.csv", "id,node\na,2\nb,0\nc,1\n"), plan.node_of);
  EXPECT_TRUE(mentions(refusal("p.csv", "id,node\na,small\n"), {"p.csv:2:", "'small'", "'big'"}));
}

TEST_F(PlanFiles, TakeNoNumberForAPositionWhereNumbersAreNames) {
  machine = Machine({{.name = "1"}, {.name = "2"}});
  EXPECT_EQ(read("p.csv", "id,node\na,1\nb,2.0\nc,2\n"), (std::vector{0, 1, 1}));
  EXPECT_EQ(read("p.part", "1\n0\n1\n"), (std::vector{1, 0, 1}));
  EXPECT_TRUE(mentions(refusal("p.csv", "id,node\na,1\nb,0\nc,1\n"), {"p.csv:3:", "node '0'"}));
}

TEST_F(PlanFiles, AreMatchedByNameWhenOld) {
  machine = Machine({{.name = "x"}, {.name = "y"}});
  std::string warnings;
  const auto old = [&](std::string_view name, std::string_view text) {
    const auto collect = [&](const std::string& warning) { warnings += warning; };
    return read_old_plan(folder.write(name, text), abc, machine, {.on_warning = collect}).node_of;
  };
  EXPECT_EQ(old("p.csv", "id,node\nc,y\nq,x\nr,x\na,z\n"),
            (std::vector{OldPlan::lost_node, OldPlan::new_entity, 1}));
  EXPECT_TRUE(mentions(warnings, {"'q' (and 1 more) is no longer", "'b' is new", "1 entity was"}));
  EXPECT_EQ(old("p.part", "1\n2\n0\n"), (std::vector{1, OldPlan::lost_node, 0}));

  const auto refused = [&](std::string_view name, std::string_view text) {
    return refusal_of([&] { return old(name, text); });
  };
  EXPECT_TRUE(mentions(refused("p.csv", "id,node\nq,x\n"), {"none of its ids"}));
  EXPECT_TRUE(mentions(refused("p.csv", "id,node\na,z\n"), {"none of its nodes", "'z'"}));
  EXPECT_TRUE(mentions(refused("p.part", "0\n1\n"), {"'c' has no node"}));
}

TEST_F(PlanFiles, AnOldOneFollowsAHostThatGainsOrLosesSlots) {
  const fs::path path = folder.write("p.csv", "id,node\na,g\nb,h/0\nc,h/1\n");
  EXPECT_EQ(read_old_plan(path, abc, read_machine("g:2,h")).node_of,
            (std::vector{0, 2, OldPlan::lost_node}));
}

TEST_F(PlanFiles, AreNotWrittenFromAnInvalidPlan) {
  EXPECT_THROW(write_plan(folder / "p.csv", abc, machine, Plan{{0, 1, 12}}), InputError);
  EXPECT_EQ(folder.entry_count(), 0);
}

TEST(OutputFile, LeavesTheOlderFileUntilItIsCommitted) {
  const ScratchFolder folder;
  const fs::path path = folder.write("out", "old");
  detail::OutputFile(path).write("abandoned");
  EXPECT_EQ(folder.entry_count(), 1);

  detail::OutputFile file(path);
  file.write("new");
  EXPECT_EQ(folder.read("out"), "old");
  file.commit();
  EXPECT_EQ(folder.read("out"), "new");
  EXPECT_EQ(folder.entry_count(), 1);
}

TEST(OutputFile, KeepsALinkAndTheModeOfItsTarget) {
  const ScratchFolder folder;
  constexpr fs::perms mode = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("target", "old"), mode);
  fs::create_symlink("target", folder / "link");

  detail::OutputFile file(folder / "link");
  file.write("new");
  file.commit();
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(folder.read("target"), "new");
  EXPECT_EQ(fs::status(folder / "target").permissions(), mode);
}

TEST(OutputFile, IsTriedWithoutLeavingATrace) {
  const ScratchFolder folder;
  const auto refusal = [&](std::string_view name) {
    return refusal_of([&] { detail::require_writable(folder / name); });
  };
  detail::require_writable(folder / "fine.csv");
  EXPECT_TRUE(mentions(refusal("none/p.csv"), {"none/p.csv", "folder does not exist"}));
  EXPECT_TRUE(mentions(refusal("."), {"is a folder"}));
  EXPECT_EQ(folder.entry_count(), 0);
}

}  // namespace
}  // namespace kinplace::test

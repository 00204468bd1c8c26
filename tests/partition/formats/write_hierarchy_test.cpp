// Tests what only the C++ API can reach. tests/apps/test_convert.py tests converting files.

#include <array>
#include <string>
#include <vector>

#include "partition/checks.hpp"
#include "partition/dag.hpp"
#include "partition/formats/scratch_folder.hpp"

namespace kinplace::test {
namespace {

TEST(WriteHierarchy, KeepsFamiliesWithAndWithoutAParentInGraphml) {
  HierarchyBuilder builder;
  const std::array entities{builder.add_entity("a", 0.1), builder.add_entity("b"),
                            builder.add_entity("c", 0)};
  builder.add_link(entities[0], entities[2]);
  builder.add_family(entities);
  builder.add_family(std::span(entities).first(1));
  const ScratchFolder folder;
  write_hierarchy(folder / "h.graphml", builder.build());
  EXPECT_EQ(outline(read_hierarchy(folder / "h.graphml")), "a=0.1 b=1 c=0 | c:a | :a,b,c | :a");
}

TEST(WriteHierarchy, NamesTheConstraintsThatWouldReadBackAsOthers) {
  HierarchyBuilder builder;
  const EntityIndex entity = builder.add_entity("a");
  builder.constrain(entity, {.pin = "n1", .together = {"two words"}});
  builder.constrain(entity, {.pin = "n2"});
  const Hierarchy hierarchy = builder.build();
  const ScratchFolder folder;
  EXPECT_TRUE(mentions(refusal_of([&] { write_hierarchy(folder / "h.csv", hierarchy); }),
                       {"second pins, as of 'a'", "'together' labels"}));
  EXPECT_EQ(folder.entry_count(), 0);

  int warnings = 0;
  write_hierarchy(folder / "h.csv", hierarchy,
                  {.lossy = true, .on_warning = [&](const std::string&) { ++warnings; }});
  EXPECT_EQ(warnings, 2);
  EXPECT_EQ(folder.read("h.csv"), "id,parent,pin\na,,n1\n");
}

TEST(Dag, KeepsWhatRunningItsJobsNeeds) {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder / "in");
  folder.write("in/s.dag", "JOB a a.sub DIR work\nJOB b {\n  executable = b\n}\n");
  const detail::Dag dag =
      detail::read_dag(detail::InputFile(folder.write("w.dag", "SPLICE S s.dag DIR in\n")));
  std::vector<std::string> jobs;
  jobs.reserve(dag.jobs.size());
  for (const detail::DagJob& job : dag.jobs) {
    jobs.push_back(job.name + '|' + job.file + '|' + job.directory + '|' + job.description);
  }
  EXPECT_EQ(jobs, (std::vector<std::string>{"S+a|a.sub|in/work|", "S+b||in|executable = b\n"}));
}

}  // namespace
}  // namespace kinplace::test

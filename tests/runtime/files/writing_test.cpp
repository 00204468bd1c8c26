#include <csignal>
#include <thread>

#include <sys/resource.h>
#include <sys/stat.h>

#include "partition/checks.hpp"
#include "runtime/files/shared_files.hpp"
#include "runtime/shared_output.hpp"

namespace kinplace::test {
namespace {

std::string bytes_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

class Writing : public SharedFiles {
 protected:
  /// Collective. Reads a file, and puts its entities on random ranks.
  void plan(const std::filesystem::path& path) {
    whole = read_hierarchy(path);
    blocks = read_hierarchy(comm.get(), path);
    Dice dice(1);
    all.node_of.resize(whole->entity_count());
    std::ranges::generate(all.node_of, [&] { return dice.below(comm.size()); });
    const auto first = all.node_of.begin() + blocks->first();
    own.node_of.assign(first, first + blocks->block().entity_count());
  }

  void plan_formulas() {
    std::string text = "id,parent\n";
    for (int entity = 3000; entity > 0; --entity) {
      for (const int parent : {entity / 3, entity / 7}) {
        text += "\"=a," + std::to_string(entity) + "\",\"=a," + std::to_string(parent) + "\"\n";
      }
    }
    plan(write("h.csv", text));
  }

  void expect_placed_as_if_scattered() const {
    const Distribution placed(*blocks, own);
    const Distribution scattered(comm.get(), &*whole, &all);
    EXPECT_TRUE(std::ranges::equal(placed.entities(), scattered.entities()));
    EXPECT_TRUE(std::ranges::equal(placed.parents(), scattered.parents()));
    EXPECT_TRUE(std::ranges::equal(placed.parent_rows(), scattered.parent_rows()));
    EXPECT_TRUE(placed.parent_links() == scattered.parent_links());
    EXPECT_TRUE(placed.neighbour_links() == scattered.neighbour_links());
  }

  const Machine machine = Machine::uniform(comm.size());
  std::optional<Hierarchy> whole;
  std::optional<DistributedHierarchy> blocks;
  Plan all;
  Plan own;
};

TEST_F(Writing, APlanWithTheBytesOfTheSerialWriter) {
  plan_formulas();
  for (const std::string ending : {".csv", ".part", ".csv.gz"}) {
    EXPECT_EQ(write_plan(folder / ("p" + ending), *blocks, machine, own),
              write_plan(own_folder / ("serial" + ending), *whole, machine, all));
    EXPECT_TRUE(bytes_of(folder / ("p" + ending)) == own_folder.read("serial" + ending));
  }
}

TEST_F(Writing, RoundsInOrderToAFileOrAPipe) {
  std::string wanted;
  const auto write_rounds = [&](const std::filesystem::path& path) {
    detail::SharedOutput file(comm, path);
    wanted.clear();
    for (int piece = 0; piece < 3 * comm.size(); ++piece) {
      const std::string text(piece % 4, static_cast<char>('a' + piece));
      wanted += text;
      if (piece % comm.size() == comm.rank()) {
        file.write(text);
      }
    }
    file.commit();
  };
  write_rounds(folder / "file");
  EXPECT_EQ(bytes_of(folder / "file"), wanted);
  std::string piped = wanted;
  std::jthread reader;
  if (comm.is_root()) {
    EXPECT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);
    reader = std::jthread([&] { piped = bytes_of(folder / "pipe"); });
  }
  write_rounds(folder / "pipe");
  reader = {};
  EXPECT_EQ(piped, wanted);
}

TEST_F(Writing, NothingIfOneRankFails) {
  plan_formulas();
  write("p.csv", "older");
  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{is_last_rank() ? 100 : before.rlim_cur, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &tight);
  EXPECT_THROW(write_plan(folder / "p.csv", *blocks, machine, own), OutputError);
  ::setrlimit(RLIMIT_FSIZE, &before);
  std::signal(SIGXFSZ, handler);
  comm.together([] {});
  EXPECT_EQ(bytes_of(folder / "p.csv"), "older");
  EXPECT_EQ(own_folder.entry_count(), comm.is_root() ? 2 : 0);
}

TEST_F(Writing, ADistributionFromBlocksEqualsOneFromRankZero) {
  plan_formulas();
  expect_placed_as_if_scattered();
  own.node_of.back() = is_last_rank() ? comm.size() : 0;
  EXPECT_TRUE(mentions(refusal_of([&] { return Distribution(*blocks, own); }),
                       {"puts entity 3000 on node"}));
  plan(write("g.hgr", "7 9\n1 2\n2 1\n9 3\n4 5 6\n7 8\n8 1\n5 9\n"));
  expect_placed_as_if_scattered();
}

}  // namespace
}  // namespace kinplace::test

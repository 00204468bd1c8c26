// The serial readers, which tests/partition checks against fixed cases, are the oracle here.
#include <array>
#include <numeric>
#include <thread>

#include <fmt/ranges.h>
#include <sys/stat.h>

#include "partition/checks.hpp"
#include "runtime/block_data.hpp"
#include "runtime/files/shared_files.hpp"

namespace kinplace::test {
namespace {

namespace fs = std::filesystem;

std::string describe_entities(const Hierarchy& hierarchy) {
  const detail::HierarchyData& data = hierarchy.data();
  std::string text = fmt::format("{} {} {} implied\n", data.name_arena, data.name_offsets,
                                 hierarchy.implied_count());
  for (int which = 0; which < hierarchy.weight_count(); ++which) {
    text += fmt::format("{} {} {}:", hierarchy.weight_name(which), data.weights_of(which),
                        data.places_of(which));
    for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
      text += fmt::format(" {}{}", hierarchy.weight(entity, which),
                          hierarchy.has_weight(entity, which) ? "" : "?");
    }
  }
  std::vector<std::string> rules;
  for (auto [entity, rule] : list_constraints(hierarchy)) {
    rules.push_back(fmt::format("{} memory {}", entity, rule.memory));
    rules.push_back(fmt::format("{} pin {}", entity, rule.pin));
    std::ranges::sort(rule.together);
    rules.push_back(fmt::format("{} {} {}", entity, rule.together, rule.needs));
  }
  std::ranges::sort(rules);
  return fmt::format("{}\n{}\n", text, rules);
}

std::string describe(const Hierarchy& hierarchy) {
  const detail::HierarchyData& data = hierarchy.data();
  return describe_entities(hierarchy) + fmt::format("{}\n{}\n{}\n{} {}", data.parents,
                                                    data.child_offsets, data.child_list,
                                                    data.family_weights, data.family_weight_places);
}

/// Collective. Describes the hierarchy on rank 0.
std::string describe(const DistributedHierarchy& hierarchy) {
  const detail::BlockData& data = hierarchy.data();
  for (Index net = 0; net < data.nets.count(); ++net) {
    EXPECT_TRUE(std::ranges::any_of(
        data.nets[net], [&](EntityId member) { return data.owner(member) == data.comm.rank(); }));
  }
  EXPECT_EQ(data.parents.count(), hierarchy.block().entity_count());
  const std::optional<Hierarchy> whole = hierarchy.gather();
  if (!whole) {
    return "";
  }
  EXPECT_EQ(hierarchy.entity_count(), whole->entity_count());
  EXPECT_EQ(hierarchy.family_count(), whole->family_count());
  EXPECT_EQ(hierarchy.link_count(), std::ssize(whole->data().child_list));
  return describe(*whole);
}

class Reading : public SharedFiles {
 protected:
  /// Expects the same error on all ranks, or the same result, and on rank 0 the same warnings.
  template <class Serial, class Distributed>
  void expect_alike(ReadOptions options, const Serial& serial, const Distributed& distributed) {
    std::string log;
    options.threads = 1;
    options.on_warning = [&log](const std::string& warning) { log += warning + '\n'; };
    std::string wanted;
    std::string found;
    const std::string refusal = refusal_of([&] { return wanted = serial(options); });
    const std::string warnings = std::exchange(log, "");
    EXPECT_EQ(refusal_of([&] { return found = distributed(options); }), refusal);
    EXPECT_EQ(log, comm.is_root() ? warnings : "");
    EXPECT_TRUE(!comm.is_root() || found == wanted) << found.substr(0, 3000) << "\nnot\n"
                                                    << wanted.substr(0, 3000);
  }

  void expect_alike(const fs::path& path, const ReadOptions& options = {}) {
    // Only a reading with quantities makes one rank take the path of several.
    const auto read = comm.size() == 1
                          ? read_hierarchy_with_quantities
                          : static_cast<decltype(&read_hierarchy_with_quantities)>(read_hierarchy);
    expect_alike(
        options, [&](const ReadOptions& own) { return describe(read_hierarchy(path, own)); },
        [&](const ReadOptions& own) { return describe(read(comm.get(), path, own)); });
  }

  /// Reads a hierarchy whose names are hard to match.
  void read_names(Dice& dice) {
    names = {"id", "total", "=1+1", "caf\u00E9s", "cafe\u0301"};
    names.resize(dice.one_in(2) ? 0 : names.size());
    for (int count = 1 + dice.below(40); count > 0; --count) {
      names.push_back("n" + std::to_string(count));
    }
    dice.shuffle(names);
    std::string text = "id,parent,weight,together\n";
    for (const std::string& name : names) {
      text += name + ",n1," + dice.pick({"1", "2.5"}) + dice.pick({",\n", ",\n", ",db\n"});
    }
    const fs::path path = write("names.csv", text);
    whole = read_hierarchy(path, {.literal = true});
    blocks = dice.one_in(4) ? DistributedHierarchy(comm.get(), &*whole)
                            : read_hierarchy(comm.get(), path, {.literal = true});
  }

  /// Collective.
  [[nodiscard]] std::string all_nodes(const std::vector<NodeId>& own) const {
    detail::DeferredError error;
    return fmt::format("{}", comm.gather(own, error));
  }

  std::vector<std::string> names;
  std::optional<Hierarchy> whole;
  std::optional<DistributedHierarchy> blocks;
};

TEST_F(Reading, HierarchyCsvFilesAsTheSerialReaderDoes) {
  for_seeds(700, [this](Dice& dice) {
    const auto [text, options] = random_hierarchy_csv(dice);
    expect_alike(write(dice.pick({"h.csv", "h.csv", "h.csv.gz"}), text), options);
  });
}

TEST_F(Reading, GraphsAndHypergraphsAsTheSerialReaderDoes) {
  for_seeds(200, [this](Dice& dice) {
    expect_alike(write(dice.pick({"g.graph", "g.graph.gz"}), random_graph(dice)));
    expect_alike(write(dice.pick({"g.hgr", "g.hgr.gz"}), random_hypergraph(dice)));
  });
}

TEST_F(Reading, PlansAsTheSerialReaderDoes) {
  const Machine machine = Machine::uniform(3);
  for_seeds(200, [&](Dice& dice) {
    read_names(dice);
    const fs::path path =
        dice.one_in(4) ? write("p.part", random_partition(dice, whole->entity_count()))
                       : write(dice.pick({"p.csv", "p.csv.gz"}), random_plan_csv(dice, names));
    expect_alike(
        {},
        [&](auto& own) { return fmt::format("{}", read_plan(path, *whole, machine, own).node_of); },
        [&](auto& own) { return all_nodes(read_plan(path, *blocks, machine, own).node_of); });
    expect_alike(
        {},
        [&](auto& own) {
          return fmt::format("{}", read_old_plan(path, *whole, machine, own).node_of);
        },
        [&](auto& own) { return all_nodes(read_old_plan(path, *blocks, machine, own).node_of); });
  });
}

TEST_F(Reading, ConstraintsAndJournalsAsTheSerialReaderDoes) {
  for_seeds(150, [this](Dice& dice) {
    read_names(dice);
    const fs::path rules = write("c.csv", random_constraints(dice, names));
    expect_alike(
        {}, [&](auto& own) { return describe(read_constraints(rules, *whole, own)); },
        [&](auto& own) { return describe(read_constraints(rules, *blocks, own)); });
    const fs::path journal = write("j.journal", random_journal(dice, names));
    expect_alike(
        {}, [&](auto& own) { return describe(read_weights(journal, *whole, own)); },
        [&](auto& own) { return describe(read_weights(journal, *blocks, own)); });
  });
}

TEST_F(Reading, SmallFilesAndOtherFormatsOnRankZero) {
  split_from("100000");
  for_seeds(40, [this](Dice& dice) {
    const auto [text, options] = random_hierarchy_csv(dice);
    expect_alike(write(dice.pick({"h.csv", "h.csv.gz"}), text), options);
    expect_alike(write("g.hgr", random_hypergraph(dice)));
  });
  expect_alike(write("g.dot", "graph { a -- b [weight=2]; c -- a; d [pin=x] }"));
  expect_alike(folder / "none.csv");
}

/// Returns a deep hierarchy in random order, in which each entity has two nearby parents.
std::string shuffled_ladder(int count) {
  Dice dice(1);
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 1);
  dice.shuffle(order);
  std::string text = "id,parent\n";
  for (const int entity : order) {
    for (const int step : {1, 2 + dice.below(9)}) {
      text += fmt::format("e{},e{}\n", entity, std::max(entity - step, 0));
    }
  }
  return text;
}

TEST_F(Reading, ADeepHierarchyInManyBatchesWithOrWithoutACycle) {
  const std::string text = shuffled_ladder(40'000);
  expect_alike(write("h.csv", text));
  expect_alike(write("h.csv", text + "e100,e9000\n"));
}

TEST_F(Reading, TheSameCycleAmongMany) {
  for_seeds(100, [this](Dice& dice) {
    const int count = 2 + dice.below(300);
    std::string text = "id,parent\n";
    for (int links = count + dice.below(count); links > 0; --links) {
      const int child = dice.below(count);
      const int parent = dice.one_in(40) ? dice.below(count) : child + 1 + dice.below(3);
      text += fmt::format("e{},e{}\n", child, parent);
    }
    expect_alike(write("h.csv", text));
  });
}

TEST_F(Reading, ARowThatRepeatsTheHeaderIsDataOnlyBelowAnEntityNamedParent) {
  const std::string rows = shuffled_ladder(50);
  expect_alike(write("h.csv", rows + "parent,\n" + rows));
  expect_alike(write("h.csv", "id,parent\nparent,\n" + rows + rows));
  expect_alike(write("h.csv", rows + rows + "parent,\n"));
}

TEST_F(Reading, BlocksStayEvenWhereRowsAndEntitiesAreNot) {
  std::string text = "id,parent\n";
  for (int row = 0; row < 7000; ++row) {
    text += fmt::format("leaf{},group{}\n", row % 70, row / 10);
  }
  const DistributedHierarchy hierarchy = read_hierarchy(comm.get(), write("h.csv", text));
  EXPECT_LE(hierarchy.block().entity_count(), 1.25 * 770 / comm.size());
  EXPECT_EQ(hierarchy.is_gathered(), comm.size() == 1);
}

TEST_F(Reading, FaultsOfEncodingAndCompressionFarIntoAFile) {
  const std::string text = shuffled_ladder(12'000);
  expect_alike(write("h.csv", text + "caf\xE9,e1\n"));
  expect_alike(folder / "h.csv", {.encoding = "cp1252"});
  expect_alike(folder / "h.csv", {.encoding = "ascii"});
  const fs::path packed = write("h.csv.gz", text);
  comm.together(
      [&] { comm.is_root() ? fs::resize_file(packed, fs::file_size(packed) - 99) : void(); });
  expect_alike(packed);
}

TEST_F(Reading, RankZerosFileIfTheOthersSeeAnotherOrNone) {
  const fs::path before = fs::current_path();
  fs::current_path(own_folder / "");
  if (comm.rank() != 1) {
    own_folder.write("h.csv",
                     comm.is_root() ? "id,parent\na,\nb,a\nc,a\n" : "id,parent\nx,\ny,x\nz,x\n");
  }
  const std::optional<Hierarchy> read = read_hierarchy(comm.get(), "h.csv").gather();
  fs::current_path(before);
  EXPECT_EQ(read ? outline(*read) : "", comm.is_root() ? "a=1 b=1 c=1 | a:b,c" : "");
}

TEST_F(Reading, APipe) {
  const std::string text = shuffled_ladder(300);
  const std::string wanted = describe(read_hierarchy(write("h.csv", text)));
  std::jthread writer;
  if (comm.is_root()) {
    EXPECT_EQ(::mkfifo((folder / "pipe").c_str(), 0600), 0);
    writer = std::jthread([&] { std::ofstream(folder / "pipe") << text; });
  }
  EXPECT_EQ(describe(read_hierarchy(comm.get(), folder / "pipe")), comm.is_root() ? wanted : "");
}

TEST_F(Reading, QuantitiesBesideTheirLinks) {
  const std::string text =
      "id,parent,quantity\ncar,,NA\nwheel,car,4\nnut,wheel,5\nnut,car,\n"
      "oil,car|wheel,-0.5\n";
  const auto quantities = [this](const std::string& rows, const ReadOptions& options) {
    const auto hierarchy =
        read_hierarchy_with_quantities(comm.get(), write("h.csv", rows), options);
    detail::DeferredError error;
    return fmt::format("{}", comm.gather(hierarchy.data().quantities, error));
  };
  EXPECT_EQ(quantities(text, {}), comm.is_root() ? "[4, 1, 5, -0.5, -0.5]" : "[]");
  EXPECT_TRUE(mentions(refusal_of([&] { return quantities(text + "wheel,car,1\n", {}); }),
                       {"h.csv:7: ", "on line 3 too"}));
  EXPECT_EQ(quantities(text + "wheel,car,1\n", {.parent_separator = "|", .literal = true}),
            comm.is_root() ? "[5, 1, 5, -0.5, -0.5]" : "[]");
  EXPECT_TRUE(mentions(refusal_of([&] { return quantities(text + "bolt,car,some\n", {}); }),
                       {"h.csv:7: ", "the quantity 'some'"}));
}

}  // namespace
}  // namespace kinplace::test

// Times an upward sweep with 8 x 8 matrices beside a hand-written MPI loop over the levels.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <map>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <kinplace/runtime.hpp>

#include "parts.hpp"
#include "timing.hpp"
#include "tuned_sweep.hpp"

namespace benchmark {
namespace {

/// A tree whose entities are numbered level by level. Every rank holds all of it.
struct LevelledTree {
  /// Adds `count` entities on a new level. Entity i of them gets the parent parent_of(i).
  template <class ParentOf>
  void add_level(int count, const ParentOf& parent_of) {
    const int level = levels.back() + 1;
    for (int i = 0; i < count; ++i) {
      parents.push_back(parent_of(i));
      levels.push_back(level);
    }
  }

  std::vector<int> parents{-1};
  std::vector<int> levels{0};
};

LevelledTree quadtree(int levels) {
  LevelledTree tree;
  for (int level = 1; level < levels; ++level) {
    const int first = static_cast<int>(tree.parents.size());
    tree.add_level(1 << 2 * level, [&](int i) { return (first + i - 1) / 4; });
  }
  return tree;
}

/// Each entity picks its parent at random from the level above.
LevelledTree tall_tree(int levels, int width) {
  LevelledTree tree;
  std::mt19937 random(1);
  tree.add_level(width, [](int /*i*/) { return 0; });
  for (int level = 2; level < levels; ++level) {
    const int above = static_cast<int>(tree.parents.size()) - width;
    tree.add_level(width, [&](int /*i*/) { return above + static_cast<int>(random() % width); });
  }
  return tree;
}

/// The inner loop in plain C++. Of the three orders in which to write it, this is the fastest.
[[gnu::noinline]] void add_links(std::span<const PlainLink> links, const double* matrices,
                                 double* rows) {
  for (const PlainLink& link : links) {
    const double* __restrict child = rows + link.child * sweep_width;
    double* __restrict parent = rows + link.parent * sweep_width;
    const double* __restrict matrix = matrices + link.matrix * sweep_width * sweep_width;
    for (int col = 0; col < sweep_width; ++col) {
      double sum = 0;
      for (int k = 0; k < sweep_width; ++k) {
        sum += child[k] * matrix[k * sweep_width + col];
      }
      parent[col] += sum;
    }
  }
}

/// Goes level by level, and sends one row for each remote parent, only where there is one.
class HandWrittenSweep {
 public:
  HandWrittenSweep(const LevelledTree& tree, const kinplace::Plan& plan,
                   std::span<const kinplace::EntityId> own)
      : levels_(tree.levels.back() + 1), row_count_(static_cast<int>(own.size())) {
    std::vector<int> rows(tree.parents.size());
    for (int row = 0; row < std::ssize(own); ++row) {
      rows[own[row]] = row;
    }
    std::map<std::array<int, 4>, int> crossings;  // by level, sender, receiver and parent
    const auto crossing = [&](std::size_t child) {
      const int parent = tree.parents[child];
      return std::array{tree.levels[child], plan.node_of[child], plan.node_of[parent], parent};
    };
    for (std::size_t child = 1; child < rows.size(); ++child) {
      if (const auto key = crossing(child); key[1] != key[2]) {
        crossings[key] = 0;
      }
    }
    for (auto& [key, row] : crossings) {
      row = add_crossing(levels_[key[0]], key[1], key[2], rows[key[3]]);
    }
    for (const kinplace::EntityId child : own) {
      if (const int parent = tree.parents[child]; parent >= 0) {
        levels_[tree.levels[child]].links.push_back(
            {rows[child],
             plan.node_of[parent] == my_rank() ? rows[parent] : crossings[crossing(child)],
             static_cast<int>(child % 4)});
      }
    }
  }

  /// Returns the rows of the field, and of the buffers that follow it.
  [[nodiscard]] std::size_t row_count() const { return row_count_; }

  void run(decltype(&add_links) add, const double* matrices, double* rows) const {
    std::vector<MPI_Request> requests;
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      for (const auto& [rank, first, count] : level->receives) {
        MPI_Irecv(rows + first * sweep_width, static_cast<int>(count * sweep_width), MPI_DOUBLE,
                  rank, 0, MPI_COMM_WORLD, &requests.emplace_back());
      }
      add(level->links, matrices, rows);
      for (const auto& [rank, first, count] : level->sends) {
        MPI_Isend(rows + first * sweep_width, static_cast<int>(count * sweep_width), MPI_DOUBLE,
                  rank, 0, MPI_COMM_WORLD, &requests.emplace_back());
      }
      MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
      requests.clear();
      for (const auto& [from, to] : level->arrivals) {
        for (int col = 0; col < sweep_width; ++col) {
          rows[to * sweep_width + col] += rows[from * sweep_width + col];
        }
      }
    }
  }

 private:
  struct Transfer {
    int rank = 0;
    std::int64_t first = 0;
    int count = 0;
  };
  struct Level {
    std::vector<PlainLink> links;
    std::vector<Transfer> sends;
    std::vector<Transfer> receives;
    std::vector<std::array<std::int64_t, 2>> arrivals;  ///< A buffer's row, and its parent's.
  };

  /// Returns a row of the buffers for one parent's partial sum, if this rank sends or receives it.
  int add_crossing(Level& level, int sender, int receiver, int parent_row) {
    if (sender != my_rank() && receiver != my_rank()) {
      return -1;
    }
    std::vector<Transfer>& transfers = sender == my_rank() ? level.sends : level.receives;
    const int other = sender == my_rank() ? receiver : sender;
    if (transfers.empty() || transfers.back().rank != other) {
      transfers.push_back({other, row_count_, 0});
    }
    ++transfers.back().count;
    if (receiver == my_rank()) {
      level.arrivals.push_back({row_count_, parent_row});
    }
    return row_count_++;
  }

  std::vector<Level> levels_;
  int row_count_;
};

kinplace::Hierarchy hierarchy_of(const LevelledTree& tree) {
  kinplace::HierarchyBuilder builder;
  for (int count = 0; const int parent : tree.parents) {
    const auto entity = builder.add_entity(std::to_string(count++));
    if (parent >= 0) {
      builder.add_link(entity, parent);
    }
  }
  return builder.build();
}

void time_sweep(const char* name, const LevelledTree& tree, bool is_planned) {
  const kinplace::Hierarchy hierarchy = hierarchy_of(tree);
  kinplace::Plan plan = kinplace::make_plan(hierarchy, kinplace::Machine::uniform(rank_count()));
  std::mt19937 random(1);
  for (kinplace::NodeId& node : plan.node_of) {
    node = is_planned ? node : static_cast<kinplace::NodeId>(random() % rank_count());
  }
  kinplace::Distribution cells(MPI_COMM_WORLD, &hierarchy, &plan);
  cells.set_device(kinplace::Device::cpu(1));
  const HandWrittenSweep by_hand(tree, plan, cells.entities());

  const kinplace::Index count = std::ssize(cells.entities());
  std::vector<double> matrices(4 * sweep_width * sweep_width);
  std::vector<double> start(by_hand.row_count() * sweep_width);
  std::uniform_real_distribution<double> unit(-0.4, 0.4);
  std::ranges::generate(matrices, [&] { return unit(random); });
  std::generate_n(start.begin(), count * sweep_width, [&] { return unit(random); });
  std::vector<std::int32_t> choices;
  for (const kinplace::Link link : cells.parent_links()) {
    choices.push_back(static_cast<std::int32_t>(link.from % 4));
  }
  const auto table = kinplace::Factors::each(matrices, 4, sweep_width, sweep_width);

  std::vector<double> rows = start;
  const auto field = kinplace::strided(rows, count, sweep_width, sweep_width, 1);
  kinplace::Sweep sweep(cells);
  kinplace::SweepReport report;
  const std::vector<std::function<void()>> contestants{
      [&] {
        report = sweep.up(field, {.times = kinplace::LinkMatrices::from_table(table, choices)});
      },
      [&] { by_hand.run(add_links, matrices.data(), rows.data()); },
      [&] { by_hand.run(add_links_tuned, matrices.data(), rows.data()); }};
  const auto reset = [&] { std::ranges::copy(start, rows.begin()); };
  std::vector<double> norms;
  for (const auto& contestant : contestants) {
    reset();
    contestant();
    if (norms.emplace_back(cells.dot(field, field)); std::abs(norms.back() / norms[0] - 1) > 1e-9) {
      throw std::runtime_error("the sweeps disagree");
    }
  }
  const std::vector<double> seconds = median_seconds(contestants, 31, reset);
  const std::int64_t messages =
      kinplace::exact_sum(MPI_COMM_WORLD, std::array{report.messages_sent});
  if (my_rank() == 0) {
    std::printf("| %s | %s | %ld | %.3g | %.3g | %.2f | %.2f |\n", name,
                is_planned ? "planned" : "random", messages, seconds[0] * 1e3, seconds[1] * 1e3,
                seconds[0] / seconds[1], seconds[0] / seconds[2]);
  }
}

}  // namespace

void run_sweeps() {
  if (my_rank() == 0) {
    std::puts("| Tree | Placement | Messages | Ours, ms | By hand, ms | Ratio | Ratio to tuned |");
    std::puts("|---|---|--:|--:|--:|--:|--:|");
  }
  time_sweep("100 levels of 2,000", tall_tree(100, 2'000), true);
  time_sweep("100 levels of 2,000", tall_tree(100, 2'000), false);
  time_sweep("25,000 levels of 4", tall_tree(25'000, 4), true);
  time_sweep("quadtree of 87,381", quadtree(9), true);
  time_sweep("quadtree of 1,398,101", quadtree(11), true);
  time_sweep("quadtree of 87,381", quadtree(9), false);
}

}  // namespace benchmark

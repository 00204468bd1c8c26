#include <algorithm>
#include <cstdio>
#include <deque>
#include <numeric>
#include <tuple>
#include <utility>

#include "planning/bands.hpp"
#include "planning/coarsening.hpp"
#include "planning/core.hpp"

namespace kinplace::detail {
namespace {

/// A level, and how it came from the one before.
struct Stage {
  Level level;
  std::optional<Clustering> clustering;
  /// The largest size that a cluster may have, as a fraction of the whole hierarchy.
  float grain = 0;
  /// Whether a balanced plan leaves nothing to refine here. That holds for a core that was planned
  /// whole, and for a level whose leaves were peeled.
  bool is_settled = false;
};

class DistributedPlanner {
 public:
  explicit DistributedPlanner(const PlanningTask& task)
      : task_(task), comm_(task.blocks.comm), nodes_(task.machine.node_count()) {
    FirstLevel first = make_first_level(task);
    examples_ = std::move(first.examples);
    totals_ = totals_of(comm_, first.level.vertices);
    most_moved_ = most_moved_of(totals_[Vertices::move_weight], task.max_moved);
    const Index share = task.blocks.firsts.back() / comm_.size();
    core_size_ =
        std::max(task.core_size, std::clamp<Index>(share, 16 * Index{nodes_}, 160 * Index{nodes_}));
    comm_.together(
        [&] { stages_.push_back({std::move(first.level), std::move(first.clustering)}); });
    note("first");
  }

  std::vector<NodeId> run() && {
    coarsen();
    const Stage& core = stages_.back();
    const PlanOptions options = options_for(core);
    is_tight_ =
        options.imbalance > task_.options.imbalance || options.min_load < task_.options.min_load;
    const Index most_pins = pins_per_core_vertex * core_size_;
    node_of_ = plan_core(task_, options, core.level, examples_, most_pins);
    stages_.back().is_settled =
        comm_.combine(std::ssize(core.level.members.items), MPI_SUM) < most_pins;
    note("core");
    accept_hopeless_overloads();
    for (; !stages_.empty(); stages_.pop_back()) {
      refine(stages_.back());
      if (const std::optional<Clustering>& clustering = stages_.back().clustering) {
        node_of_ =
            clustering->expand(comm_, [&](std::int32_t cluster) { return node_of_[cluster]; });
      }
    }
    node_of_.resize(task_.blocks.block.entity_count());
    return std::move(node_of_);
  }

 private:
  static constexpr Index pins_per_core_vertex = 32;
  double t0_ = MPI_Wtime();
  void note(const char* what, double a = 0, double b = 0, double c = 0) {  // DEBUG
    if (getenv("KD") && comm_.is_root()) {
      fprintf(stderr, "%.3f %s %.0f %.0f %g\n", MPI_Wtime() - t0_, what, a, b, c);
    }
  }

  void coarsen() {
    Index count = comm_.combine(Index{stages_.back().level.vertices.count()}, MPI_SUM);
    for (int stalls = 0; count > core_size_ && stalls < 4;) {
      Stage& fine = stages_.back();
      ClusteringTerms terms = terms_for(fine, count, stalls);
      const std::array caps{terms.cap, terms.peeling_cap};
      auto [clustering, is_peeled] = find_clusters(fine.level, std::move(terms));
      const Index left = comm_.combine(Index{clustering.count}, MPI_SUM);
      note(is_peeled ? "peel" : "cluster", left, stalls);
      stalls =
          left > count - count / (is_peeled ? 16 : 6) ? std::max(stalls + 1, is_peeled ? 1 : 2) : 0;
      if (stalls > 1 && count <= 2 * core_size_) {
        break;
      }
      if (left < count - count / 32) {
        fine.is_settled = is_peeled;
        Stage coarse{contract(fine.level, clustering), std::move(clustering),
                     std::max(fine.grain, caps[int{is_peeled}])};
        note("contract", coarse.level.members.items.size());
        comm_.together([&] { stages_.push_back(std::move(coarse)); });
        count = left;
      }
    }
  }

  /// Clusters grow by a few times on each level. Peeling makes them as large as they may get at
  /// once, unless the limits are so tight that the levels in between are needed to meet them.
  [[nodiscard]] ClusteringTerms terms_for(const Stage& fine, Index count, int stalls) const {
    const auto core = static_cast<float>(core_size_);
    const auto nodes = static_cast<float>(nodes_);
    const float largest = 4 / core;
    const float gradual = stalls > 1 ? largest : std::min(6 / static_cast<float>(count), largest);
    const float peeled = std::clamp(1 / (64 * nodes), largest, 8 * largest);
    const auto slack = static_cast<float>(task_.options.imbalance) / nodes;
    return {comm_.together([&] { return sizes_of(fine.level.vertices, totals_); }),
            std::clamp(slack, gradual, peeled), gradual, stalls, next_seed()};
  }

  /// Returns the options with limits that the stage's clusters are fine enough to meet.
  [[nodiscard]] PlanOptions options_for(const Stage& stage) const {
    PlanOptions options = task_.options;
    const double grain = double{stage.grain} * nodes_;
    options.imbalance = std::max(options.imbalance, grain);
    options.min_load = std::clamp(1 - grain, 0.0, options.min_load);
    options.seed = next_seed();
    return options;
  }

  [[nodiscard]] NodeLimits limits_for(const Stage& stage) const {
    return comm_.together([&] {
      NodeLimits limits = limits_of(std::span(totals_).subspan(Vertices::first_weight),
                                    task_.machine, options_for(stage));
      for (std::size_t which = 0; which < accepted_loads_.size(); ++which) {
        std::ranges::transform(limits.most[which], accepted_loads_[which],
                               limits.most[which].begin(), std::ranges::max);
      }
      return limits;
    });
  }

  /// A node that the core's plan overloads by more than a few clusters has entities or constraints
  /// that allow no better. Its load becomes its limit, so that no level cuts nets in vain.
  void accept_hopeless_overloads() {
    const Stage& core = stages_.back();
    const NodeLimits limits = limits_for(core);
    core.level.ghosts.spread(node_of_);
    Standing standing(core.level, node_of_, limits);
    for (int column = Vertices::first_weight; column < std::ssize(totals_); ++column) {
      const auto margin = static_cast<Weight>(4 * double{core.grain} * double(totals_[column]));
      const std::vector<Weight>& most = limits.most[column - Vertices::first_weight];
      std::vector<Weight>& loads = accepted_loads_.emplace_back(std::move(standing.loads[column]));
      std::ranges::transform(loads, most, loads.begin(), [&](Weight load, Weight limit) {
        return load - margin > limit ? load : 0;
      });
    }
    // The cost that the plan has anyway is taken to be at least a cut for each node.
    move_price_ = task_.old == nullptr ? 0
                                       : reluctance_to_move * double(standing.splits + nodes_) /
                                             double(totals_[Vertices::move_weight] + 1);
    is_balanced_ = standing.imbalance == 0;
  }

  void refine(const Stage& stage) {
    constexpr int most_repairs = 8;
    const NodeLimits limits = limits_for(stage);
    if (stage.is_settled && is_balanced_ && !is_tight_) {
      return;
    }
    stage.level.ghosts.spread(node_of_);
    Standing standing(stage.level, node_of_, limits);
    note("level", standing.splits, standing.strays, standing.imbalance);
    const bool is_settled = stage.is_settled || (task_.old != nullptr && standing.moved == 0);
    if (standing.imbalance > 0 || !is_settled) {
      try_round(stage, limits, standing, false);
    }
    for (int repair = 0; repair < most_repairs && standing.imbalance > 0 && stage.grain == 0;
         ++repair) {
      if (!try_round(stage, limits, standing, true)) {
        break;
      }
    }
    is_balanced_ = standing.imbalance == 0;
  }

  /// Strays count on the finest level, and where splits are as few as in a tree.
  [[nodiscard]] Weight split_price(const Stage& stage, const Standing& standing) const {
    constexpr Weight price = 1024;
    const bool counts_strays = stage.level.has_parents && task_.old == nullptr &&
                               (stage.grain == 0 || standing.splits <= nodes_);
    const auto largest = stage.level.weights.empty() ? 0 : std::ranges::max(stage.level.weights);
    const bool fits =
        double(comm_.combine(largest, MPI_MAX)) * double(task_.blocks.link_count) < 0x1p48;
    return counts_strays && fits ? price : 0;
  }

  /// Runs a round of refinement, keeps its result if that is better, and says whether it did.
  bool try_round(const Stage& stage, const NodeLimits& limits, Standing& standing, bool is_repair) {
    const Round round{stage.level,        node_of_,        standing,  limits,
                      options_for(stage), task_.core_size, is_repair, split_price(stage, standing),
                      most_moved_,        move_price_};
    const auto regions = choose_regions(round);
    note("band", std::ranges::count_if(regions, [](int r) { return r >= 0; }));
    std::vector<NodeId> node_of = refine_regions(round, regions);
    stage.level.ghosts.spread(node_of);
    Standing after(stage.level, node_of, limits);
    note("refined", after.splits, after.strays, after.imbalance);
    const auto rank = [&](const Standing& of) {
      return std::tuple(of.imbalance, of.host_splits,
                        double(of.splits) + move_price_ * double(of.moved), of.strays);
    };
    if (rank(after) >= rank(standing)) {
      return false;
    }
    node_of_ = std::move(node_of);
    standing = std::move(after);
    return true;
  }

  [[nodiscard]] std::uint64_t next_seed() const {
    return scramble(task_.options.seed) + seeds_used_++;
  }

  const PlanningTask& task_;
  const Communicator& comm_;
  NodeId nodes_;
  KindExamples examples_;
  /// The sum of each column of the vertices.
  std::vector<Weight> totals_;
  Weight most_moved_ = 0;
  Index core_size_ = 0;
  std::deque<Stage> stages_;
  /// The nodes of the coarsest stage's vertices.
  std::vector<NodeId> node_of_;
  Columns accepted_loads_;
  double move_price_ = 0;
  bool is_balanced_ = true;
  /// Whether the core was too coarse for the true limits.
  bool is_tight_ = false;
  mutable std::uint64_t seeds_used_ = 0;
};

}  // namespace

std::vector<NodeId> plan_across_ranks(const PlanningTask& task) {
  return DistributedPlanner(task).run();
}

}  // namespace kinplace::detail

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "mpi/all_to_all.hpp"
#include "planning/bands.hpp"
#include "planning/core.hpp"
#include "planning/level_stack.hpp"

namespace kinplace::detail {
namespace {

/// Plans the core, and carries the plan down to the entities.
class Uncoarsener {
 public:
  explicit Uncoarsener(const PlanningTask& task)
      : task_(task),
        comm_(task.blocks.comm),
        nodes_(task.machine.node_count()),
        stack_(task),
        most_moved_(most_moved_of(stack_.totals[Vertices::move_weight], task.max_moved)) {}

  std::vector<NodeId> run() && {
    start();
    for (; !stack_.stages.empty(); stack_.stages.pop_back()) {
      refine();
      if (const std::optional<Clustering>& clustering = stage().clustering) {
        node_of_ = clustering->expand(comm_, [&](int cluster) { return node_of_[cluster]; });
      }
    }
    node_of_.resize(task_.blocks.block.entity_count());
    return std::move(node_of_);
  }

 private:
  [[nodiscard]] Stage& stage() { return stack_.stages.back(); }

  /// Returns the options with a new seed, and limits that this level is fine enough to meet.
  [[nodiscard]] PlanOptions next_options() {
    PlanOptions options = task_.options;
    const double grain = double{stage().grain} * nodes_;
    options.imbalance = std::max(options.imbalance, grain);
    options.min_load = std::clamp(1 - grain, 0.0, options.min_load);
    options.seed = scramble(options.seed) + seeds_used_++;
    return options;
  }

  [[nodiscard]] NodeLimits limits_for(const PlanOptions& options) const {
    return comm_.together([&] {
      NodeLimits limits = limits_of(std::span(stack_.totals).subspan(Vertices::first_weight),
                                    task_.machine, options);
      for (std::size_t which = 0; which < hopeless_loads_.size(); ++which) {
        std::ranges::transform(limits.most[which], hopeless_loads_[which],
                               limits.most[which].begin(), std::ranges::max);
      }
      return limits;
    });
  }

  [[nodiscard]] std::vector<NodeId> given_start() {
    Vertices nodes = comm_.together([&] {
      return Vertices{{std::vector<std::int64_t>(task_.start->begin(), task_.start->end())}};
    });
    if (const std::optional<Clustering>& clustering = stage().clustering) {
      nodes = clustering->condense(comm_, nodes);
    }
    return comm_.together([&] { return std::vector<NodeId>(nodes[0].begin(), nodes[0].end()); });
  }

  /// Tells whether the levels below this one have nothing to refine in a balanced plan.
  [[nodiscard]] bool is_last_to_refine() const {
    return std::all_of(stack_.stages.begin(), stack_.stages.end() - 1,
                       std::mem_fn(&Stage::is_settled));
  }

  /// A core is planned for limits that its clusters can surely meet, and finer levels tighten them.
  /// That costs many splits in a tree, whose core is therefore first planned for the true limits.
  void start() {
    const PlanOptions loose = next_options();
    PlanOptions strict = task_.options;
    strict.seed = loose.seed;
    const bool is_loosened =
        loose.imbalance != strict.imbalance || loose.min_load != strict.min_load;
    if (!is_loosened || (task_.start == nullptr && is_last_to_refine())) {
      is_final_balance_ = start_within(strict);
    }
    if (is_loosened && !is_final_balance_) {
      start_within(loose);
    }
  }

  /// Plans the core, and says whether that plan is within the limits of the options.
  bool start_within(const PlanOptions& options) {
    const Index most_pins = 32 * stack_.core_size;
    const Level& core = stage().level;
    if (task_.start == nullptr) {
      node_of_ = plan_core(task_, options, core, stack_.examples, most_pins);
      stage().is_settled = comm_.combine(std::ssize(core.members.items), MPI_SUM) < most_pins;
    } else {
      node_of_ = given_start();
    }
    core.ghosts.spread(node_of_);
    hopeless_loads_.clear();
    const NodeLimits limits = limits_for(options);
    Standing standing(core, node_of_, limits);
    if (task_.old != nullptr) {
      // The cost that the plan has anyway is taken to be at least a cut for each node.
      move_price_ = reluctance_to_move * static_cast<double>(standing.splits + nodes_) /
                    static_cast<double>(stack_.totals[Vertices::move_weight] + 1);
    }
    note_hopeless_loads(std::move(standing.loads), limits);
    return standing.imbalance == 0;
  }

  /// A node that the core's plan overloads by more than a few clusters has entities or constraints
  /// that allow no better. Its load becomes its limit, so that no level cuts nets in vain.
  void note_hopeless_loads(Columns loads, const NodeLimits& limits) {
    loads.erase(loads.begin(), loads.begin() + Vertices::first_weight);
    for (std::size_t which = 0; which < loads.size(); ++which) {
      const auto total = static_cast<double>(stack_.totals[Vertices::first_weight + which]);
      const auto margin = static_cast<Weight>(std::min(4.0 * stage().grain, 1.0) * total);
      std::ranges::transform(
          loads[which], limits.most[which], loads[which].begin(),
          [&](Weight load, Weight limit) { return load - margin > limit ? load : 0; });
    }
    hopeless_loads_ = std::move(loads);
  }

  void refine() {
    constexpr int most_rounds = 4;
    constexpr int most_repairs = 8;
    if (stage().is_settled && is_final_balance_) {
      return;
    }
    const NodeLimits limits = limits_for(next_options());
    stage().level.ghosts.spread(node_of_);
    Standing standing(stage().level, node_of_, limits);
    const bool is_settled = stage().is_settled || (task_.old != nullptr && standing.moved == 0);
    for (int round = 0; round < most_rounds && (!is_settled || standing.imbalance > 0); ++round) {
      const auto before = static_cast<double>(standing.splits);
      const bool gains = try_round(limits, standing, false) &&
                         static_cast<double>(standing.splits) < before * (1 - gain_to_go_on());
      if (!gains || task_.options.effort == Effort::fast) {
        break;
      }
    }
    int repairs = stack_.stages.size() == 1 ? most_repairs : 0;
    while (standing.imbalance > 0 && repairs-- > 0 && try_round(limits, standing, true)) {
    }
  }

  /// Returns the fraction of the cost that a round must gain to be repeated. In a graph the next
  /// round gains about a twentieth as much, and takes time in proportion to the band.
  [[nodiscard]] double gain_to_go_on() const {
    const bool spares_time =
        task_.is_like_a_graph() && task_.old == nullptr && task_.options.effort != Effort::best;
    return std::max(0.01, spares_time ? band_fraction_ / 2 : 0);
  }

  /// Strays count on the last level to be refined, and where splits are as few as in a tree.
  [[nodiscard]] Weight split_price(const Standing& standing) {
    constexpr Weight price = 1024;
    const Level& level = stage().level;
    const bool counts_strays = level.has_parents && task_.old == nullptr &&
                               (is_last_to_refine() || standing.splits <= nodes_);
    const Weight heaviest =
        comm_.combine(level.weights.empty() ? 0 : std::ranges::max(level.weights), MPI_MAX);
    return counts_strays && heaviest < (Weight{1} << 48) / (task_.blocks.link_count + 1) ? price
                                                                                         : 0;
  }

  /// Runs a round of refinement, keeps its result if that is better, and says whether it did.
  bool try_round(const NodeLimits& limits, Standing& standing, bool is_repair) {
    const Round round{.level = stage().level,
                      .node_of = node_of_,
                      .standing = standing,
                      .limits = limits,
                      .options = next_options(),
                      .small_band = task_.core_size,
                      .is_repair = is_repair,
                      .split_price = split_price(standing),
                      .most_moved = most_moved_,
                      .move_price = move_price_};
    const std::vector<int> regions = choose_regions(round);
    std::array<Index, 2> counts{std::ranges::count(regions, -1), std::ssize(regions)};
    combine_all(comm_, counts);
    const Index band = counts[1] - counts[0];
    band_fraction_ =
        band > task_.core_size ? static_cast<double>(band) / static_cast<double>(counts[1]) : 0;
    std::vector<NodeId> node_of = refine_regions(round, regions);
    round.level.ghosts.spread(node_of);
    Standing after(round.level, node_of, limits);
    const auto rank = [&](const Standing& of) {
      const double cost =
          static_cast<double>(of.splits) + move_price_ * static_cast<double>(of.moved);
      return std::tuple(of.imbalance, of.empty_nodes, of.host_splits, cost, of.strays);
    };
    if (rank(after) >= rank(standing)) {
      return false;
    }
    node_of_ = std::move(node_of);
    standing = std::move(after);
    return true;
  }

  const PlanningTask& task_;
  const Communicator& comm_;
  NodeId nodes_;
  LevelStack stack_;
  Weight most_moved_;
  /// The nodes of the vertices of the coarsest stage that is left.
  std::vector<NodeId> node_of_;
  Columns hopeless_loads_;
  double move_price_ = 0;
  /// The fraction of its level that the last round refined, or 0 if so few take little time.
  double band_fraction_ = 0;
  /// Whether the core's plan meets the true limits, as all finer levels then do.
  bool is_final_balance_ = false;
  std::uint64_t seeds_used_ = 0;
};

}  // namespace

std::vector<NodeId> plan_across_ranks(const PlanningTask& task) {
  return Uncoarsener(task).run();
}

}  // namespace kinplace::detail

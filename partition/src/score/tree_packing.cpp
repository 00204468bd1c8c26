#include "score/tree_packing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include "partition/interruption.hpp"
#include "partition/scramble.hpp"
#include "score/tree_growth.hpp"

namespace kinplace::detail {
namespace {

/// Returns e^x, roughly where x is small, as it is for most nets of a tree.
double growth_factor(double x) {
  return x < 0.1 ? 1 + x * (1 + x / 2) : std::exp(x);
}

/// A sum of trees' inequalities, and the prices that it puts on the nets. A net's price is its
/// forced cuts, which a load displaces from the bound, plus its congestion, which is
/// e^(steepness * (load / weight - 1)).
class TreePacking {
 public:
  explicit TreePacking(const NetGraph& graph)
      : graph_(graph), uses_(graph.nets.size()), prices_(graph.nets.size()) {}

  [[nodiscard]] const std::vector<double>& prices() const { return prices_; }

  /// Shrinks all amounts, so that a full net's congestion falls by a factor of e, and reprices.
  void start_round(double steepness) {
    const double kept = 1 - 1 / steepness;
    ++updates_;
    amount_ *= kept;
    for (std::size_t net = 0; net < uses_.size(); ++net) {
      Use& use = uses_[net];
      use.load *= kept;
      use.least_price = graph_.nets[net].least_cuts;
      use.rate = steepness / graph_.nets[net].weight;
      use.congestion = std::exp(std::min(use.rate * use.load - steepness, 100.0));
      prices_[net] = use.least_price + use.congestion;
    }
  }

  /// Adds as much of the tree as pays. Returns its price before that, or 1 if that is more.
  double add(const TreeInequality& tree) {
    double price = 0;
    double slope = 0;    // the price's derivative by the amount
    double fastest = 0;  // the greatest such derivative of the logarithm of a congestion
    for (const auto [net, share] : tree.terms) {
      const Use& use = uses_[net];
      const double rate = use.rate * share;
      price += share * (use.least_price + use.congestion);
      slope += share * use.congestion * rate;
      fastest = std::max(fastest, rate);
    }
    if (tree.terms.empty() || price >= 1) {
      return 1;
    }
    // This is Newton's step towards log(price) = 0, but no congestion grows more than e^3 times.
    const double amount = std::min(-std::log(price) * price / slope, 3 / fastest);
    ++updates_;
    amount_ += amount;
    for (const auto [net, share] : tree.terms) {
      Use& use = uses_[net];
      use.load += share * amount;
      use.congestion *= growth_factor(use.rate * share * amount);
      prices_[net] = use.least_price + use.congestion;
    }
    return price;
  }

  /// Returns the bound that the inequalities prove. Adding them to the cost leaves each net the
  /// coefficient weight - load, and the net is taken to have the cuts that make its term least.
  [[nodiscard]] Weight bound() const {
    // A sum of n positive terms is off by less than n * epsilon / 2, and a round or a tree rounds
    // each load once. The 32 cover the few roundings in each term.
    const double error = static_cast<double>(updates_ + std::ssize(uses_) + 32) *
                         std::numeric_limits<double>::epsilon();
    const double scale = best_scale();
    double gain = scale * amount_;
    double loss = 0;
    for (std::size_t net = 0; net < uses_.size(); ++net) {
      const auto [weight, least_cuts, most_cuts] = graph_.nets[net];
      const double slack = weight * (1 - error) - scale * uses_[net].load * (1 + error);
      gain += std::max(slack, 0.0) * least_cuts;
      loss += std::max(-slack, 0.0) * most_cuts;
    }
    const double proved = gain * (1 - error) - loss * (1 + error);
    return proved > 0 ? static_cast<Weight>(std::ceil(proved)) : 0;  // every cost is whole
  }

 private:
  struct Use {
    double load = 0;
    double least_price = 0;
    double congestion = 0;
    double rate = 0;  ///< The steepness over the net's weight.
  };

  /// Returns the factor on all amounts that gives the greatest bound. The bound is concave in it,
  /// and bends wherever a net's load reaches its weight.
  [[nodiscard]] double best_scale() const {
    double slope = amount_;
    std::vector<std::pair<double, double>> bends;  // a net's fullness, and the fall in the slope
    for (std::size_t net = 0; net < uses_.size(); ++net) {
      const auto [weight, least_cuts, most_cuts] = graph_.nets[net];
      if (const double load = uses_[net].load; load > 0) {
        slope -= load * least_cuts;
        bends.emplace_back(load / weight, load * (most_cuts - least_cuts));
      }
    }
    std::ranges::make_heap(bends);
    double scale = 0;
    for (; slope > 0 && !bends.empty(); bends.pop_back()) {
      std::ranges::pop_heap(bends);
      scale = 1 / bends.back().first;
      slope -= bends.back().second;
    }
    return scale;
  }

  const NetGraph& graph_;
  std::vector<Use> uses_;
  std::vector<double> prices_;
  double amount_ = 0;
  std::int64_t updates_ = 0;
};

/// Grows batches of trees from random roots, and adds them to a packing.
class TreeBatches {
 public:
  /// A tree weighs a few limits, so a batch of this size overlaps little unless the nodes are few.
  explicit TreeBatches(const NetGraph& graph)
      : graph_(graph), trees_(std::clamp<Weight>(graph.full_nodes / 8, 8, 256)) {}

  [[nodiscard]] std::int64_t steps() const { return steps_; }

  /// Adds a batch, and returns the mean price of its trees.
  double add_to(TreePacking& packing) {
    stop_if_interrupted();
    tbb::parallel_for(std::size_t{0}, trees_.size(), [&](std::size_t at) {
      // A random pin favours the vertices with many nets, whose trees can take greater amounts.
      const std::int32_t root = graph_.pin_list[scramble(grown_ + at) % graph_.pin_list.size()];
      TreeInequality tree = std::move(trees_[at]);  // so that threads share no cache line
      growers_.local().grow(graph_, packing.prices(), root, tree);
      trees_[at] = std::move(tree);
    });
    grown_ += trees_.size();
    double prices = 0;
    for (const TreeInequality& tree : trees_) {
      steps_ += tree.steps;
      prices += packing.add(tree);
    }
    return prices / static_cast<double>(trees_.size());
  }

 private:
  const NetGraph& graph_;
  std::vector<TreeInequality> trees_;
  tbb::enumerable_thread_specific<TreeGrower> growers_;
  std::uint64_t grown_ = 0;
  std::int64_t steps_ = 0;
};

/// Most of the bound comes from the first rounds, and almost nothing from those after the last.
constexpr int filling_rounds = 6;
constexpr int most_rounds = 60;

/// Adds trees until new ones are nearly too dear to pay, or the steps reach `budget`. Later rounds
/// come closer to that, and judge it from more trees.
void run_round(int round, std::int64_t budget, TreeBatches& batches, TreePacking& packing) {
  const double steepness = 3 + 1.5 * round;
  const double full_price = 1 - 0.5 / std::sqrt(steepness);
  const int window = 2 + round / 8;
  packing.start_round(steepness);
  for (double price = 0; price < full_price && batches.steps() < budget;) {
    price = 0;
    for (int batch = 0; batch < window && batches.steps() < budget; ++batch) {
      price += batches.add_to(packing) / window;
    }
  }
}

}  // namespace

PackedBound pack_trees(const NetGraph& graph, PackingSteps steps) {
  TreePacking packing(graph);
  TreeBatches batches(graph);
  PackedBound best;
  for (int round = 0; round < most_rounds; ++round) {
    const bool is_filling = round < filling_rounds;
    const std::int64_t budget = is_filling ? steps.most : steps.usual;
    if (batches.steps() >= budget) {
      best.is_cut_short = round <= filling_rounds && batches.steps() >= steps.most;
      break;
    }
    run_round(round, budget, batches, packing);
    best.cost = std::max(best.cost, packing.bound());
  }
  return best;
}

}  // namespace kinplace::detail

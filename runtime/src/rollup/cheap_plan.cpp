// A roll-up has the same result under any plan, and runs once. So a plan is worth only the time
// that it saves, which for narrow rows is less than any search takes.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <system_error>

#include <kinplace/runtime/roll_up.hpp>

#include "mpi/all_to_all.hpp"
#include "runtime/block_data.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Returns the size of a regular file, and otherwise 0.
double bytes_in(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  return error ? 0 : static_cast<double>(size);
}

/// The links of all ranks, counted by what makes them costly.
struct LinkCensus {
  explicit LinkCensus(const BlockData& data) {
    const EntityId first = data.first();
    const EntityId end = first + data.parents.count();
    crossing = std::ranges::count_if(
        data.parents.items, [&](EntityId parent) { return parent < first || parent >= end; });
    for (Index entity = 0; entity < data.parents.count(); ++entity) {
      further += std::max<Index>(std::ssize(data.parents[entity]) - 1, 0);
    }
    crossing = data.comm.combine(crossing, MPI_SUM);
    further = data.comm.combine(further, MPI_SUM);
  }

  Index crossing = 0;  ///< The links from one block to another.
  Index further = 0;   ///< The links beyond each entity's first.
};

/// Collective. Returns how many runs of entities each node should get. Where a file lists its
/// parents first, one run each would send most partial results to the first rank.
int runs_per_node(const DistributedHierarchy& hierarchy) {
  constexpr std::size_t sample_step = 17;
  const Communicator& comm = hierarchy.comm();
  if (comm.size() <= 2 || hierarchy.entity_count() < 1 << 20) {
    return 1;
  }
  const BlockData& data = hierarchy.data();
  auto arriving = comm.together([&] { return std::vector<std::int64_t>(comm.size()); });
  for (std::size_t link = 0; link < data.parents.items.size(); link += sample_step) {
    arriving[data.owner(data.parents.items[link])] += sample_step;
  }
  arriving[comm.rank()] = 0;
  combine_all(comm, arriving);
  const bool is_swamped = 2 * std::ranges::max(arriving) * comm.size() > 3 * data.link_count;
  return is_swamped ? 16 * comm.size() : 1;
}

}  // namespace
}  // namespace detail

Plan cut_in_order(const DistributedHierarchy& hierarchy, const Machine& machine) {
  const detail::Communicator& comm = hierarchy.comm();
  const std::vector<detail::Weight>& weights = hierarchy.block().data().weights;
  const Index own = std::reduce(weights.begin(), weights.end(), Index{0});
  const Index all = comm.combine(own, MPI_SUM);
  Index before = all == 0 ? hierarchy.first() : detail::sum_before(comm, own);
  const int runs = detail::runs_per_node(hierarchy);
  return comm.together([&] {
    std::vector<long double> ends(machine.node_count());
    for (NodeId node = 0; node < machine.node_count(); ++node) {
      ends[node] = machine.node(node).speed + (node == 0 ? 0 : ends[node - 1]);
    }
    const long double lap =
        static_cast<long double>(all == 0 ? hierarchy.entity_count() : all) / runs;
    const long double scale = lap / ends.back();
    Plan plan{std::vector<NodeId>(weights.size()), machine};
    NodeId node = 0;
    int laps = 0;
    for (std::size_t entity = 0; entity < weights.size(); ++entity) {
      const Index weight = all == 0 ? 1 : weights[entity];
      // An entity goes to the node whose run holds its middle.
      const long double middle = before + weight / 2.0L;
      for (; laps + 1 < runs && middle >= (laps + 1) * lap; ++laps) {
        node = 0;
      }
      while (node + 1 < std::ssize(ends) && middle >= laps * lap + ends[node] * scale) {
        ++node;
      }
      plan.node_of[entity] = node;
      before += weight;
    }
    return plan;
  });
}

bool planning_pays(const DistributedHierarchy& hierarchy, const Score& in_order, Over over,
                   const std::filesystem::path& values, const std::filesystem::path& times) {
  // These are nanoseconds of one core, measured on two ranks of one host. Over subtrees each link
  // between ranks makes a partial result, which is handled in several rounds, and in more of them
  // where there are more ranks for a path to change between.
  const detail::Communicator& comm = hierarchy.comm();
  constexpr double to_plan_tree_link = 600;
  constexpr double to_plan_other_link = 4000;
  const double per_partial = 300 * (over == Over::subtree ? std::log2(comm.size()) : 1);
  constexpr double per_byte_moved = 0.7;
  // A split family's own matrix is sent to a second rank, and takes fresh memory there.
  constexpr double per_byte_duplicated = 2.5;
  const double per_partial_number = over == Over::subtree ? 200 : 80;

  if (comm.size() == 1 || hierarchy.link_count() == 0) {
    return false;
  }
  const detail::LinkCensus links(hierarchy.data());
  if (over == Over::subtree && links.further > 0) {
    return false;  // such subtrees take their values in an order of their own
  }
  const double value_bytes = comm.broadcast(comm.is_root() ? detail::bytes_in(values) : 0);
  const double matrix_bytes = comm.broadcast(comm.is_root() ? detail::bytes_in(times) : 0) /
                              static_cast<double>(hierarchy.family_count());
  const double numbers =
      value_bytes / sizeof(double) / static_cast<double>(hierarchy.entity_count());
  const double partials = over == Over::subtree ? static_cast<double>(links.crossing)
                                                : std::min(in_order.traffic.to_double(),
                                                           static_cast<double>(links.crossing));
  const double saved =
      partials * (per_partial + numbers * per_partial_number + matrix_bytes * per_byte_duplicated);
  const double search = static_cast<double>(hierarchy.link_count()) *
                        (links.further == 0 ? to_plan_tree_link : to_plan_other_link);
  return saved > search + value_bytes * per_byte_moved * (1 - 1.0 / comm.size());
}

}  // namespace kinplace

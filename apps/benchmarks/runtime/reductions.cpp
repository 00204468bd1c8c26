// Times reduce_to_parents beside a plain loop, and a short dot product beside MPI_Allreduce.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include <kinplace/runtime.hpp>

#include "kernels/plain_simd.hpp"
#include "parts.hpp"
#include "timing.hpp"
#include "workload.hpp"

namespace benchmark {
namespace {

void print_reduction(const std::string& work, const char* peer, double ours, double theirs) {
  if (my_rank() == 0) {
    std::printf("| %s | %s | %.4g | %.4g | %.2f |\n", work.c_str(), peer, ours * 1e6, theirs * 1e6,
                ours / theirs);
  }
}

std::vector<double> unit_values(kinplace::Index count) {
  std::mt19937_64 random(my_rank());
  std::vector<double> values(count);
  std::ranges::generate(values, [&] { return std::generate_canonical<double, 53>(random); });
  return values;
}

kinplace::Hierarchy full_tree(int entities, int children) {
  kinplace::HierarchyBuilder builder;
  builder.add_entity("0");
  for (int entity = 1; entity < entities; ++entity) {
    builder.add_link(builder.add_entity(std::to_string(entity)), (entity - 1) / children);
  }
  return builder.build();
}

/// The plain loop sums this rank's part of each family, and sends nothing.
void time_parents(const std::string& name, const kinplace::Hierarchy& hierarchy) {
  const kinplace::Plan plan =
      kinplace::make_plan(hierarchy, kinplace::Machine::uniform(rank_count()));
  kinplace::Distribution cells(MPI_COMM_WORLD, &hierarchy, &plan);
  cells.set_device(kinplace::Device::cpu(1));
  const std::span<const kinplace::EntityId> families = cells.families();
  std::vector<std::int32_t> row_of(hierarchy.entity_count());
  for (std::int32_t row = 0; const kinplace::EntityId entity : cells.entities()) {
    row_of[entity] = row++;
  }
  std::vector<kinplace::Link> links = cells.parent_links();
  std::ranges::stable_sort(links, {}, &kinplace::Link::to);
  std::vector<std::int32_t> children;
  std::vector<std::size_t> ends(families.size());
  for (const auto [child, parent] : links) {
    children.push_back(row_of[child]);
    ends[std::ranges::lower_bound(families, parent) - families.begin()] = children.size();
  }
  const std::vector<double> values = unit_values(cells.row_count());
  std::vector<double> out(cells.parents().size());
  std::vector<double> sums(families.size());
  const auto plain_loop = [&] {
    for (std::size_t family = 0, at = 0; family < sums.size(); ++family) {
      double sum = 0;
      for (; at < ends[family]; ++at) {
        sum += values[children[at]];
      }
      sums[family] = sum;
    }
  };
  const std::vector<double> seconds = median_seconds(
      {[&] { cells.reduce_to_parents(values, out, kinplace::Op::sum); }, plain_loop}, 41);
  print_reduction("reduce_to_parents, " + name, "a plain loop", seconds[0], seconds[1]);
}

void time_short_dot() {
  constexpr int count = 100;
  constexpr int calls = 1000;
  std::vector<kinplace::EntityId> ids(count);
  std::iota(ids.begin(), ids.end(), my_rank() * count);
  kinplace::Distribution cells(MPI_COMM_WORLD, ids);
  const std::vector<double> x = unit_values(count);
  const auto repeated = [](const auto& dot) {
    return [dot] {
      for (int call = 0; call < calls; ++call) {
        kinplace::detail::keep(dot());
      }
    };
  };
  const auto add_up = [](double own) {
    double sum = 0;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
  };
  const std::vector<double> seconds = median_seconds(
      {repeated([&] { return cells.dot(x, x); }), repeated([&] { return add_up(x[0]); })}, 41);
  print_reduction("dot, 100 entities on each rank", "MPI_Allreduce alone", seconds[0] / calls,
                  seconds[1] / calls);
}

}  // namespace

void run_reductions() {
  if (my_rank() == 0) {
    std::puts("| Work | Peer | Ours, µs | Peer's, µs | Ratio |");
    std::puts("|---|---|--:|--:|--:|");
  }
  for (const int children : {2, 4, 8, 100}) {
    time_parents("1M in families of " + std::to_string(children), full_tree(1'000'000, children));
  }
  time_parents("1M in a taxonomy", generate_taxonomy(1'000'000));
  time_short_dot();
}

}  // namespace benchmark

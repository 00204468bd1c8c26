// Times reduce_to_parents on fields that stay on the GPU, on one rank, against a copy within the
// card's memory. The rate counts each value once and each result once, and not the pattern.
#include <cstdio>
#include <numeric>

#include <kinplace/runtime.hpp>

#include "measuring.hpp"
#include "peers.hpp"

namespace kinplace::benchmark {
namespace {

/// Returns a tree in breadth-first order, whose families have 4 to 12 children.
Distribution random_tree(Index count, std::mt19937_64& random) {
  std::vector<EntityId> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<Link> links;
  for (EntityId parent = 0, child = 1; child < count; ++parent) {
    for (auto left = 4 + random() % 9; left > 0 && child < count; --left) {
      links.push_back({child++, parent});
    }
  }
  return {MPI_COMM_SELF, ids, links};
}

bool time_reduction(const Device& cpu, const Device& gpu, const Sizes& sizes, Index width,
                    std::mt19937_64& random) {
  const Index count = sizes.values / width;
  Distribution cells = random_tree(count, random);
  const Index parents = std::ssize(cells.parents());
  const auto reduce_on = [&](const Device& on, std::span<const double> x, std::span<double> out) {
    cells.reduce_to_parents(row_major(x, count, width), row_major(out, parents, width), Op::sum,
                            {.device = on});
  };
  const std::vector<double> values = random_values(count * width, 1, random);
  std::vector<double> expected(parents * width);
  reduce_on(cpu, values, expected);

  const Buffer x(gpu, values);
  Buffer<double> copy(gpu, x.size());
  Buffer<double> out(gpu, parents * width);
  reduce_on(gpu, x.view(), out.view());  // The first call uploads the pattern.
  const double ours = best_milliseconds(sizes.runs, [&] { reduce_on(gpu, x.view(), out.view()); });
  const double peer = best_milliseconds(sizes.runs, peer_copy(x.view(), copy.view()));
  const double our_rate = 8e-6 * static_cast<double>(x.size() + out.size()) / ours;
  const double peer_rate = 16e-6 * static_cast<double>(x.size()) / peer;
  const bool right = same_bits(out.to_vector(), expected);
  std::printf(
      "reduce_to_parents, %2d columns / a copy    %8.0f %8.0f  ratio %5.2f  of its rate, at least "
      "0.5  %-6s  %s\n",
      static_cast<int>(width), our_rate, peer_rate, our_rate / peer_rate,
      our_rate >= 0.5 * peer_rate ? "met" : "MISSED", right ? "same bits as the CPU" : "DIFFERENT");
  std::fflush(stdout);
  return right;
}

}  // namespace

bool compare_with_bandwidth(const Device& cpu, const Device& gpu, const Sizes& sizes) {
  std::mt19937_64 random(2);
  std::printf("\nDevice fields, best of %-19d %8s %8s\n", sizes.runs, "our GB/s", "peer");
  const bool right = time_reduction(cpu, gpu, sizes, 1, random);
  return time_reduction(cpu, gpu, sizes, 32, random) && right;
}

}  // namespace kinplace::benchmark

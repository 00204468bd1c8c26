// Times small changes to a large distribution, beside building it anew.
#include <cstdio>
#include <numeric>
#include <tuple>
#include <vector>

#include <kinplace/runtime.hpp>

#include "parts.hpp"
#include "timing.hpp"

namespace benchmark {
namespace {

using kinplace::EntityId;
using kinplace::Link;

/// A block of a grid that is 1,000 wide. An entity has four neighbours, and a parent in a tree.
struct GridBlock {
  explicit GridBlock(EntityId count) : ids(count) {
    const EntityId all = count * rank_count();
    std::iota(ids.begin(), ids.end(), count * my_rank());
    for (const EntityId id : ids) {
      parents.push_back({id, id == ids[0] ? 0 : ids[0] + (id - ids[0] - 1) / 4});
      for (const EntityId step : {all - 1000, all - 1, EntityId{1}, EntityId{1000}}) {
        neighbours.push_back({id, (id + step + 1000 * all) % all});
      }
    }
  }

  [[nodiscard]] kinplace::Distribution distribute() const {
    return {MPI_COMM_WORLD, ids, parents, neighbours};
  }

  std::vector<EntityId> ids;
  std::vector<Link> parents;
  std::vector<Link> neighbours;
};

}  // namespace

void run_changes(int entities_per_rank) {
  const GridBlock block(entities_per_rank);
  kinplace::Distribution cells = block.distribute();
  if (my_rank() == 0) {
    std::puts("| Change on each rank | ms |\n|---|--:|");
  }
  const auto time = [&](const char* name, const std::function<void()>& work) {
    if (const double seconds = median_seconds({work}, 7)[0]; my_rank() == 0) {
      std::printf("| %s | %.3g |\n", name, 1e3 * seconds);
    }
  };
  const auto change = [&](const kinplace::Changes& changes) {
    std::ignore = cells.change(changes);
  };
  EntityId next = block.ids[entities_per_rank / 2];
  const auto links = [&](std::size_t count) {
    ++next;
    return std::vector<Link>(count, {next, block.ids[0]});
  };
  time("Building it all", [&] { std::ignore = block.distribute(); });
  time("An entity's neighbours, for as many", [&] { change({.neighbour_links = links(4)}); });
  time("An entity's neighbours, for fewer", [&] { change({.neighbour_links = links(1)}); });
  time("An entity's parent", [&] { change({.parent_links = links(1)}); });
  time("Adding an entity", [&] { change({.added = std::vector{-++next}}); });
  time("Removing an entity", [&] { change({.removed = std::vector{++next}}); });
}

}  // namespace benchmark

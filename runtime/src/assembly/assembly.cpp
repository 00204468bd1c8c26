// Finds the rank and row of each contribution's target.
#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/assembly.hpp>

#include "assembly/assembly_pattern.hpp"
#include "distribution/linking.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {
namespace {

constexpr const char* gets_contribution = "gets a contribution";

Place place_of_row(const DistributionData& data, std::int32_t row) {
  const Share& share = data.share;
  if (row < -1 || row >= share.row_count()) {
    throw ShapeError(
        fmt::format("a contribution goes to row {}, but there are {} rows with the "
                    "ghosts'; -1 stands for none",
                    row, share.row_count()));
  }
  if (row >= share.entity_count()) {
    return share.ghost_places[row - share.entity_count()];
  }
  return row < 0 ? Place{} : Place{data.comm.rank(), row};
}

/// Finds the position of a link among those of this rank, by binary search in its entity's links.
class LinkFinder {
 public:
  explicit LinkFinder(const Share& share) : share_(share), sorted_(share.neighbours) {
    require_rank_count(std::ssize(sorted_.items), "links");
    std::iota(sorted_.items.begin(), sorted_.items.end(), 0);
    for (Index row = 0; row < sorted_.count(); ++row) {
      std::ranges::sort(sorted_[row], {}, [&](std::int32_t position) {
        return std::pair(share.neighbours.items[position], position);
      });
    }
  }

  /// The link must start from one of this rank's entities. Throws InputError if there is none such.
  [[nodiscard]] std::int32_t position(const Link& link) const {
    const std::span<const std::int32_t> positions = sorted_[share_.row_of(link.from)];
    const std::int32_t row = share_.row_of(link.to);
    const auto row_at = [&](std::int32_t position) { return share_.neighbours.items[position]; };
    const auto found = std::ranges::lower_bound(positions, row, {}, row_at);
    if (found == positions.end() || row_at(*found) != row) {
      throw InputError(fmt::format("the link from entity {} to {} {}, but is not a neighbour link",
                                   link.from, link.to, gets_contribution));
    }
    return *found;
  }

 private:
  const Share& share_;
  Lists<std::int32_t> sorted_;
};

}  // namespace
}  // namespace detail

Assembly::Assembly(std::shared_ptr<const detail::AssemblyPattern> pattern)
    : pattern_(std::move(pattern)) {}

Assembly Assembly::to_rows(const Distribution& distribution, std::span<const std::int32_t> rows) {
  const detail::DistributionData& data = distribution.data();
  std::vector<detail::Place> targets;
  detail::require_agreement(data.comm.get(), "Assembly::to_rows", {}, [&] {
    targets.reserve(rows.size());
    for (const std::int32_t row : rows) {
      targets.push_back(detail::place_of_row(data, row));
    }
  });
  return Assembly(std::make_shared<detail::AssemblyPattern>(data, targets, data.share));
}

Assembly Assembly::to_entities(const Distribution& distribution, std::span<const EntityId> ids) {
  const detail::DistributionData& data = distribution.data();
  detail::require_agreement(data.comm.get(), "Assembly::to_entities", {}, [] {});
  return Assembly(std::make_shared<detail::AssemblyPattern>(
      data, detail::owned_places(data, ids, detail::gets_contribution), data.share));
}

Assembly Assembly::to_links(const Distribution& distribution, std::span<const Link> links) {
  const detail::DistributionData& data = distribution.data();
  const detail::Communicator& comm = data.comm;
  std::optional<detail::LinkFinder> finder;
  std::vector<EntityId> starts;
  detail::require_agreement(comm.get(), "Assembly::to_links", {}, [&] {
    finder.emplace(data.share);
    starts.resize(links.size());
    std::ranges::transform(links, starts.begin(), &Link::from);
  });
  std::vector<detail::Place> targets = owned_places(data, starts, detail::gets_contribution);
  const auto is_own = [&](Index i) { return targets[i].rank == comm.rank(); };
  const detail::Router router(comm, std::ssize(links),
                              [&](Index i) { return is_own(i) ? -1 : targets[i].rank; });
  const std::vector<std::int32_t> positions = router.ask(
      std::ssize(links), -1, [&](Index i) { return links[i]; },
      [&](const Link& link) { return finder->position(link); });
  comm.together([&] {
    for (Index i = 0; i < std::ssize(links); ++i) {
      targets[i].row = is_own(i) ? finder->position(links[i]) : positions[i];
    }
  });
  const Index count = std::ssize(data.share.neighbours.items);
  return Assembly(
      std::make_shared<detail::AssemblyPattern>(data, targets, detail::RowCounts(count, count)));
}

void Assembly::add(ConstNumberField contributions, NumberField field, Op op) const {
  pattern_->run(contributions, field, op, true);
}

void Assembly::reduce(ConstNumberField contributions, NumberField out, Op op) const {
  pattern_->run(contributions, out, op, false);
}

}  // namespace kinplace

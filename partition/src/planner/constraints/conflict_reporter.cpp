#include "planner/constraints/conflict_reporter.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <kinplace/partition/errors.hpp>

#include "partition/constraint_data.hpp"
#include "partition/text/messages.hpp"

namespace kinplace::detail {
namespace {

/// Returns the entity's name with its constraints, as in "'db' (pin n1, together store)".
std::string describe(const Hierarchy& hierarchy, EntityIndex entity) {
  constexpr std::size_t most_shown = 6;
  const ConstraintData& all = hierarchy.constraint_data();
  std::vector<std::string> parts;
  if (!all.memory.empty() && all.memory[entity] > 0) {
    parts.push_back("memory " + in_bytes(all.memory[entity]));
  }
  for (const auto& [kind, marks] :
       {std::pair("pin", &all.pins), std::pair("needs", &all.needs),
        std::pair("together", &all.together), std::pair("apart", &all.apart)}) {
    for (const Marks::Mark& mark : marks->all()) {
      if (mark.entity == entity && parts.size() < most_shown) {
        parts.push_back(fmt::format("{} {}", kind, abridged(marks->label(mark.label))));
      }
    }
  }
  const std::string name = in_quotes(hierarchy.name(entity));
  return parts.empty() ? name : fmt::format("{} ({})", name, fmt::join(parts, ", "));
}

}  // namespace

void ConflictReporter::entities(std::string_view cause, std::span<const EntityIndex> entities,
                                Verdict verdict) const {
  constexpr std::size_t most_named = 12;
  std::vector<std::string> names;
  for (const EntityIndex entity : entities.first(std::min(entities.size(), most_named))) {
    names.push_back(describe(hierarchy_, entity));
  }
  const bool proved = verdict == Verdict::impossible;
  throw ConflictError(
      fmt::format("{}: {}: {}{}; {}",
                  proved ? "the hard constraints conflict (proved)"
                         : "the search gave up on the hard constraints, though a plan may exist",
                  cause, fmt::join(names, ", "),
                  and_more(std::ssize(entities) - std::ssize(names) + 1),
                  proved ? "loosen them or change the machine"
                         : "loosen them, or try a higher effort or another seed"),
      proved);
}

void ConflictReporter::vertices(std::string_view cause, std::span<const Vertex> vertices,
                                Verdict verdict) const {
  std::vector<std::int32_t> turn(vertices_.count, unlabelled);
  for (std::int32_t at = 0; at < std::ssize(vertices); ++at) {
    turn[vertices[at]] = at;
  }
  std::vector<EntityIndex> members;
  for (EntityIndex entity = 0; entity < hierarchy_.entity_count(); ++entity) {
    if (turn[vertex_of(entity)] != unlabelled) {
      members.push_back(entity);
    }
  }
  std::ranges::stable_sort(members, {},
                           [&](EntityIndex entity) { return turn[vertex_of(entity)]; });
  entities(cause, members, verdict);
}

}  // namespace kinplace::detail

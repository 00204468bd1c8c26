// One rank's part of a hierarchy on one level of coarsening. Every vertex and every family is on
// exactly one rank. A family lists all its members, and those of other ranks are ghosts.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "partition/planner_steps.hpp"
#include "planning/ghosts.hpp"
#include "runtime/lists.hpp"

namespace kinplace::detail {

/// The entities, or clusters of entities, that a rank owns. All ranks use the same columns.
struct Vertices {
  /// A cluster's members agree in the first two columns, and the others add up. A kind is 0, or
  /// else the hash of a vertex's hard constraints.
  enum Column : std::uint8_t { kind, previous_node, memory, move_weight, first_weight };

  [[nodiscard]] std::int32_t count() const {
    return static_cast<std::int32_t>(columns[first_weight]->size());
  }
  [[nodiscard]] int column_count() const { return static_cast<int>(columns.size()); }
  [[nodiscard]] bool has(int column) const { return columns[column].has_value(); }
  /// Returns the values of a column, or none if it is not in use.
  [[nodiscard]] std::span<const std::int64_t> operator[](int column) const {
    return has(column) ? std::span(*columns[column]) : std::span<const std::int64_t>();
  }
  /// Returns the vertex's value, which is 0 if the column is not in use.
  [[nodiscard]] std::int64_t at(int column, Index vertex) const {
    return has(column) ? (*columns[column])[vertex] : 0;
  }

  /// Returns vertices whose columns are make(column), for each column in use.
  template <class Make>
  [[nodiscard]] Vertices transform(const Make& make) const {
    Vertices result{decltype(columns)(columns.size())};
    for (int column = 0; column < column_count(); ++column) {
      if (has(column)) {
        result.columns[column] = make(column);
      }
    }
    return result;
  }

  std::vector<std::optional<std::vector<std::int64_t>>> columns;
};

/// Returns the size of each own vertex, which is the mean of its fractions of the `totals`.
[[nodiscard]] std::vector<float> sizes_of(const Vertices& vertices, std::span<const Weight> totals);

/// Collective. Returns the sum over all ranks of each column that adds up, and 0 for the others.
[[nodiscard]] std::vector<Weight> totals_of(const Communicator& comm, const Vertices& vertices);

struct Level {
  static constexpr std::int32_t none = -1;

  /// If the level `keeps_parents`, it tells parents from children. Otherwise a parent is one more
  /// member of its family, which is all that Objective::traffic needs.
  Level(const Communicator& ranks, Vertices own, bool keeps_parents)
      : comm(&ranks),
        vertices(std::move(own)),
        ghosts(ranks, vertices.count()),
        has_parents(keeps_parents) {}

  /// Adds a family whose members are distinct, unless it can never cost anything.
  void add_family(std::span<const VertexKey> keys, VertexKey parent_key, Weight weight) {
    if (weight == 0 || std::ssize(keys) + int{parent_key != none} < 2) {
      return;
    }
    for (const VertexKey key : keys) {
      members.items.push_back(ghosts.number(key));
    }
    if (has_parents) {
      parents.push_back(parent_key == none ? none : ghosts.number(parent_key));
    } else if (parent_key != none) {
      members.items.push_back(ghosts.number(parent_key));
    }
    members.close();
    weights.push_back(weight);
  }

  [[nodiscard]] Index family_count() const { return members.count(); }
  [[nodiscard]] std::int32_t parent(Index family) const {
    return has_parents ? parents[family] : none;
  }

  const Communicator* comm;
  Vertices vertices;
  Ghosts ghosts;
  bool has_parents;
  Lists<std::int32_t> members;
  std::vector<std::int32_t> parents;
  std::vector<Weight> weights;
};

}  // namespace kinplace::detail

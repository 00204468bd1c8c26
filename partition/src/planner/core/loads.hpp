#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "planner/core/goal.hpp"

namespace kinplace::detail {

/// What is left on each node of something that vertices use up.
class Budget {
 public:
  explicit Budget(std::vector<Weight> limits) : rooms_(std::move(limits)) {}

  /// Returns the limit minus the use, which is negative on a node that is beyond its limit.
  [[nodiscard]] Weight room(NodeId node) const { return rooms_[node]; }
  [[nodiscard]] std::span<const Weight> rooms() const { return rooms_; }
  /// Returns the sum over nodes of the use beyond the limit.
  [[nodiscard]] Weight excess() const { return excess_; }
  /// Returns by how much the excess falls if the node gives back `amount`.
  [[nodiscard]] Weight relief(NodeId node, Weight amount) const {
    return std::min(std::max<Weight>(-rooms_[node], 0), amount);
  }
  /// Returns by how much the excess rises if the node uses `amount` more.
  [[nodiscard]] Weight burden(NodeId node, Weight amount) const {
    return std::max<Weight>(amount - std::max<Weight>(rooms_[node], 0), 0);
  }

  /// Adds to the node's use. A negative amount gives some back.
  void use(NodeId node, Weight amount) {
    excess_ += std::min<Weight>(rooms_[node], 0);
    rooms_[node] -= amount;
    excess_ -= std::min<Weight>(rooms_[node], 0);
  }

 private:
  std::vector<Weight> rooms_;
  Weight excess_ = 0;
};

/// Tracks the load of each node against a goal's limits and least loads, in every weight.
class Loads {
 public:
  Loads(const VertexData& vertices, const Goal& goal, const Assignment& node_of);

  /// Returns the room of each node in the vertices' main weight.
  [[nodiscard]] std::span<const Weight> rooms() const { return main_.rooms(); }
  [[nodiscard]] Weight room(NodeId node) const { return main_.room(node); }
  [[nodiscard]] Weight load(NodeId node) const { return goal_->limits[node] - room(node); }
  [[nodiscard]] std::int64_t size(NodeId node) const { return sizes_[node]; }
  /// Returns the budget of each weight column.
  [[nodiscard]] std::span<const Budget> columns() const { return columns_; }

  /// Returns the load beyond the limits, summed over the nodes and the weights.
  [[nodiscard]] Weight overload() const {
    return sum([](const Budget& budget, const auto&) { return budget.excess(); });
  }
  [[nodiscard]] Weight overload(NodeId node) const {
    return sum(
        [&](const Budget& budget, const auto&) { return std::max<Weight>(-budget.room(node), 0); });
  }
  /// Returns the overload that goes if the vertex leaves the node.
  [[nodiscard]] Weight relief(Vertex vertex, NodeId from) const {
    return sum(
        [&](const Budget& budget, const auto& of) { return budget.relief(from, of[vertex]); });
  }
  /// Returns the overload that comes if the vertex joins the node.
  [[nodiscard]] Weight burden(Vertex vertex, NodeId to) const {
    return sum([&](const Budget& budget, const auto& of) { return budget.burden(to, of[vertex]); });
  }
  [[nodiscard]] bool fits(Vertex vertex, NodeId to) const { return burden(vertex, to) == 0; }

  /// Returns how much load the node lacks for its least loads.
  [[nodiscard]] Weight shortfall(NodeId node) const;
  /// Returns how much of the node's shortfall the vertex would make up.
  [[nodiscard]] Weight supply(Vertex vertex, NodeId to) const;
  [[nodiscard]] NodeId missing_nodes() const { return std::max(goal_->occupied - occupied_, 0); }
  /// Tells whether enough nodes stay occupied without the vertex, and its node keeps its least
  /// loads.
  [[nodiscard]] bool may_leave(Vertex vertex, NodeId from) const {
    return (sizes_[from] > 1 || occupied_ > goal_->occupied) &&
           (goal_->least.empty() || can_spare(vertex, from));
  }

  /// Returns a quality without the cost and the rules.
  [[nodiscard]] Quality quality() const;

  void move(Vertex vertex, NodeId from, NodeId to) {
    main_.use(from, -vertices_->weights[vertex]);
    main_.use(to, vertices_->weights[vertex]);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      columns_[column].use(from, -vertices_->columns[column][vertex]);
      columns_[column].use(to, vertices_->columns[column][vertex]);
    }
    occupied_ -= --sizes_[from] == 0 ? 1 : 0;
    occupied_ += ++sizes_[to] == 1 ? 1 : 0;
  }

 private:
  /// Sums term(budget, weights) over the weights. Where there are columns, their limits imply that
  /// of the main weight, which is then left out.
  template <class Term>
  [[nodiscard]] Weight sum(const Term& term) const {
    return columns_.empty() ? term(main_, vertices_->weights) : sum_columns(term);
  }
  template <class Term>
  [[nodiscard, gnu::noinline]] Weight sum_columns(const Term& term) const {
    Wide all = 0;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      all += term(columns_[column], vertices_->columns[column]);
    }
    return static_cast<Weight>(std::min<Wide>(all, weight_ceiling));
  }
  /// Sums term(lack, weights) over the weights, where lack is the node's least load minus its load.
  template <class Term>
  [[nodiscard]] Weight sum_lacks(NodeId node, const Term& term) const;
  [[nodiscard]] bool can_spare(Vertex vertex, NodeId from) const;

  const VertexData* vertices_;
  const Goal* goal_;
  Budget main_;
  std::vector<Budget> columns_;
  std::vector<std::int64_t> sizes_;
  NodeId occupied_;
};

}  // namespace kinplace::detail

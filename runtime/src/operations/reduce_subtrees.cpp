#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "operations/cover_pattern.hpp"
#include "operations/exact_rows.hpp"
#include "operations/exchange.hpp"
#include "operations/reduction.hpp"
#include "operations/subtree_pattern.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Calls done(visit, stack, top) for each entity, with its subtree's result in row `top`.
template <class Done>
void walk_subtrees(std::span<const Visit> walk, const ConstNumberField& values,
                   const ExactRows& inflow, bool with_inflow, const Done& done) {
  constexpr Index deepest_stack = 33;
  constexpr std::size_t lookahead = 16;
  ExactRows stack(inflow.op(), deepest_stack, values.cols, values.type);
  Index top = -1;
  for (std::size_t i = 0; i < walk.size(); ++i) {
    const Visit& visit = walk[i];
    __builtin_prefetch(values.data +
                       walk[std::min(i + lookahead, walk.size() - 1)].row * values.row_stride);
    if (visit.is_leaf) {
      stack.clear(++top);
    }
    stack.add_row(top, values, visit.row);
    if (with_inflow && visit.inflow >= 0) {
      stack.add_row(top, inflow, visit.inflow);
    }
    done(visit, stack, top);
    if (visit.then == Visit::Then::merge) {
      stack.add_row(top - 1, stack, top);
    }
    top -= visit.then == Visit::Then::keep ? 0 : 1;
  }
}

/// Runs one reduction over subtrees in host memory. After an error it sends empty messages.
class SubtreeReducer {
 public:
  SubtreeReducer(const DistributionData& data, DeferredError& error, ReduceReport& report)
      : comm_(data.comm), pattern_(*data.subtrees), error_(error), report_(report) {}

  /// Collective. `op` is sum, min or max.
  void run(const ConstNumberField& values, const NumberField& out, Op op) {
    std::optional<ExactRows> totals;
    std::optional<ExactRows> inflow;
    error_.attempt([&] {
      totals.emplace(op, pattern_.fragment_count, values.cols, values.type);
      inflow.emplace(op, pattern_.inflow_count, values.cols, values.type);
      auto fragment = pattern_.hanging_fragments.begin();
      walk_subtrees(std::span(pattern_.walk).first(pattern_.hanging_visits), values, *inflow, false,
                    [&](const Visit& visit, const ExactRows& stack, Index top) {
                      if (visit.then == Visit::Then::hand_up) {
                        totals->add_row(*fragment++, stack, top);
                      }
                    });
    });
    const double start = MPI_Wtime();
    for (const ExchangePattern& round : pattern_.rounds) {
      push(round, totals, totals);
    }
    push(pattern_.to_parents, totals, inflow);
    report_.exchange_seconds += MPI_Wtime() - start;
    error_.attempt([&] {
      walk_subtrees(pattern_.walk, values, *inflow, true,
                    [&](const Visit& visit, const ExactRows& stack, Index top) {
                      if (visit.result >= 0) {
                        stack.round_into(out, visit.result, top);
                      }
                    });
    });
  }

 private:
  /// Sends each fragment's row of `from` along `pattern`, and adds what arrives to `into`.
  void push(const ExchangePattern& pattern, const std::optional<ExactRows>& from,
            std::optional<ExactRows>& into) {
    Partials partials;
    error_.attempt([&] {
      ExactRows combined(from->op(), pattern.slot_count(), from->width(), from->type());
      for (Index fragment = 0; fragment < pattern_.fragment_count; ++fragment) {
        if (const std::int32_t slot = pattern.slots[fragment]; slot >= 0) {
          combined.add_row(slot, *from, fragment);
        }
      }
      partials = combined.partials();
    });
    PartialsInTransit transit;
    transit.start(comm_, pattern.router, partials, error_);
    report_.partials_sent += transit.sent();
    const std::vector<double> terms = transit.finish(error_);
    error_.attempt([&] { into->add_arrivals(terms, pattern.rows); });
  }

  const Communicator& comm_;
  const SubtreePattern& pattern_;
  DeferredError& error_;
  ReduceReport& report_;
};

/// Collective. Returns the number of entities in each parent's subtree, computed on first use.
const std::vector<Index>& subtree_sizes(const DistributionData& data) {
  SubtreePattern& pattern = *data.subtrees;
  if (!pattern.has_sizes) {
    data.comm.together([&] { pattern.sizes.resize(data.pattern.parents.size()); });
    const std::array one{Index{1}};
    DeferredError error;
    ReduceReport unused;
    SubtreeReducer(data, error, unused)
        .run(strided(one, data.share.entity_count(), 1, 0, 0), pattern.sizes, Op::sum);
    error.raise_everywhere(data.comm.get());
    pattern.has_sizes = true;
  }
  return pattern.sizes;
}

/// The rows to combine, multiplied if there is a matrix, in host memory.
struct SubtreeInput {
  explicit SubtreeInput(Reduction& call) : values(call.values) {
    if (call.has_matrix_per_family()) {
      throw ShapeError("a reduction over subtrees takes one matrix, not one for each family");
    }
    const MatrixView<const double> x = call.rows.x;
    if (call.rows.times) {
      products.resize(x.rows() * call.rows.width());
      const MatrixView<double> y = row_major(products, x.rows(), call.rows.width());
      gemm(call.device, x, (*call.rows.times)[0], y, {.mode = call.rows.mode});
      values = y;
    } else {
      values = {read_only(host.emplace(call.device, values).field()), values.type};
    }
    if (call.total) {
      call.total->add(
          reduce_all(call.data->context->cpu, {.x = values.as<double>()}, combining_op(call.op))
              .terms(0));
    }
  }

  std::vector<double> products;
  std::optional<HostCopy> host;
  ConstNumberField values;
};

/// Collective. Returns the number of entities in each parent's subtree, which only a mean needs.
std::span<const Index> prepare_subtrees(DistributionData& data, Op op) {
  if (!data.is_forest) {
    data.covers = data.covers ? data.covers : std::make_shared<const CoverPattern>(data);
    return data.covers->sizes();
  }
  data.subtrees = data.subtrees ? data.subtrees : std::make_shared<SubtreePattern>(data);
  return op == Op::mean ? std::span(subtree_sizes(data)) : std::span<const Index>();
}

}  // namespace
}  // namespace detail

ReduceReport Distribution::reduce_subtrees(ConstNumberField values, NumberField out, Op op,
                                           const ReduceOptions& options) {
  detail::Reduction call("reduce_subtrees", data_, values, out, op, options);
  const std::span<const Index> sizes = detail::prepare_subtrees(*data_, op);

  const double start = MPI_Wtime();
  const auto input = data_->comm.together([&] { return detail::SubtreeInput(call); });
  detail::DeferredError error;
  if (data_->is_forest) {
    detail::SubtreeReducer(*data_, error, call.report)
        .run(input.values, call.result, detail::combining_op(op));
  } else {
    call.result.visit([&]<class T>(MatrixView<T> result) {
      data_->covers->reduce(input.values.as<T>(), result, detail::combining_op(op), call.report);
    });
  }
  call.divide_means(sizes);
  call.report.compute_seconds = MPI_Wtime() - start - call.report.exchange_seconds;
  call.finish(error);
  call.report.exchange_seconds = MPI_Wtime() - start - call.report.compute_seconds;
  return std::move(call.report);
}

}  // namespace kinplace

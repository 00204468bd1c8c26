#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "operations/card_subtrees.hpp"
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

/// Runs one reduction over the subtrees of a forest. After an error it sends empty messages.
class SubtreeReducer {
 public:
  SubtreeReducer(const DistributionData& data, DeferredError& error, ReduceReport& report)
      : comm_(data.comm), pattern_(*data.subtrees), error_(error), report_(report) {}

  /// Collective.
  void run(const SubtreeJob& job) {
    const ConstNumberField& values = job.values;
    std::optional<ExactRows> totals;
    std::optional<ExactRows> inflow;
    error_.attempt([&] {
      totals.emplace(job.op, pattern_.fragment_count, values.cols, values.type);
      inflow.emplace(job.op, pattern_.inflow_count, values.cols, values.type);
      total_fragments(job, *inflow, *totals);
    });
    const double start = MPI_Wtime();
    for (const ExchangePattern& round : pattern_.rounds) {
      push(round, totals, totals);
    }
    push(pattern_.to_parents, totals, inflow);
    report_.exchange_seconds += MPI_Wtime() - start;
    error_.attempt([&] { finish(job, *inflow); });
  }

 private:
  [[nodiscard]] const CardSubtrees& on_card(const SubtreeJob& job) const {
    return *pattern_.on_card.get(*job.card, [&] {
      return std::make_shared<const CardSubtrees>(*job.card, pattern_, job.out.rows);
    });
  }

  void total_fragments(const SubtreeJob& job, const ExactRows& inflow, ExactRows& totals) const {
    if (job.card != nullptr) {
      on_card(job).total_fragments(job, totals);
      return;
    }
    auto fragment = pattern_.hanging_fragments.begin();
    walk_subtrees(std::span(pattern_.walk).first(pattern_.hanging_visits), job.values, inflow,
                  false, [&](const Visit& visit, const ExactRows& stack, Index top) {
                    if (visit.then == Visit::Then::hand_up) {
                      totals.add_row(*fragment++, stack, top);
                    }
                  });
  }

  void finish(const SubtreeJob& job, const ExactRows& inflow) const {
    if (job.card != nullptr) {
      on_card(job).finish(job, inflow);
      return;
    }
    walk_subtrees(pattern_.walk, job.values, inflow, true,
                  [&](const Visit& visit, const ExactRows& stack, Index top) {
                    if (visit.result >= 0) {
                      stack.round_into(job.out, visit.result, top);
                    }
                  });
  }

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
        .run({strided(one, data.share.entity_count(), 1, 0, 0), pattern.sizes});
    error.raise_everywhere(data.comm.get());
    pattern.has_sizes = true;
  }
  return pattern.sizes;
}

/// Returns the rows to combine, in host memory, and adds them to the total.
ConstNumberField terms_on_host(Reduction& call, std::vector<double>& products) {
  ConstNumberField terms = call.values;
  if (const MatrixView<const double> x = call.rows.x; call.rows.times) {
    products.resize(x.rows() * call.rows.width());
    const MatrixView<double> y = row_major(products, x.rows(), call.rows.width());
    gemm(call.device, x, (*call.rows.times)[0], y, {.mode = call.rows.mode});
    terms = y;
  }
  if (call.total) {
    call.total->add(
        reduce_all(call.data->context->cpu, {.x = terms.as<double>()}, combining_op(call.op))
            .terms(0));
  }
  return terms;
}

SubtreeJob job_for(Reduction& call, std::span<const Index> sizes, std::vector<double>& products) {
  if (call.has_matrix_per_family()) {
    throw ShapeError("a reduction over subtrees takes one matrix, not one for each family");
  }
  SubtreeJob job{call.card != nullptr ? call.terms_on_card() : terms_on_host(call, products),
                 call.result, combining_op(call.op), call.card};
  if (call.card != nullptr && call.op == Op::mean) {
    const auto upload = [&] { return CardArray<Index>(*call.card, sizes); };
    job.divisors = call.data->kept.subtree_sizes.get(*call.card, upload).data();
  }
  return job;
}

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
  std::vector<double> products;
  const auto job = data_->comm.together([&] { return detail::job_for(call, sizes, products); });
  detail::DeferredError error;
  if (data_->is_forest) {
    detail::SubtreeReducer(*data_, error, call.report).run(job);
  } else {
    data_->covers->reduce(job, call.report);
  }
  if (call.card == nullptr) {
    call.divide_means(sizes);
  }
  call.report.compute_seconds = MPI_Wtime() - start - call.report.exchange_seconds;
  call.finish(error);
  call.report.exchange_seconds = MPI_Wtime() - start - call.report.compute_seconds;
  return std::move(call.report);
}

}  // namespace kinplace

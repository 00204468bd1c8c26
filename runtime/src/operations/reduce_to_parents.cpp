// Reduces each family to its parent. A family that is whole on its parent's rank is rounded there.
// For any other, each rank with children sends one unrounded partial result, and the parent's rank
// merges them. Rows of doubles go through the kernel that multiplies and combines a family at a
// time, whose vectors run across a row. One column, or another type, goes through the general fold,
// whose vectors can hold several short families. Values that lie on a GPU go to card_parents.hpp.
#include <algorithm>
#include <memory>
#include <utility>

#include "operations/card_parents.hpp"
#include "operations/exact_rows.hpp"
#include "operations/exchange.hpp"
#include "operations/reduction.hpp"

namespace kinplace {
namespace detail {
namespace {

bool uses_row_kernel(const Reduction& call) {
  return call.values.type == NumberType::float64 &&
         (call.values.cols != 1 || call.rows.times || call.total ||
          call.device.kind() != DeviceKind::cpu);
}

const Lists<std::int32_t>& whole_families(DistributionData& data) {
  if (!data.whole_families) {
    data.whole_families.emplace(std::ssize(data.pattern.parents), [&](const auto& add) {
      for (Index family = 0; family < data.share.children.count(); ++family) {
        if (const std::int32_t target = data.pattern.targets[family]; target >= 0) {
          for (const std::int32_t child : data.share.children[family]) {
            add(target, child);
          }
        }
      }
    });
  }
  return *data.whole_families;
}

/// Rounds the families that are whole here by a fold, and returns the partials of the others.
Partials fold_locally(const Reduction& call) {
  const Op op = combining_op(call.op);
  const Lists<std::int32_t>& whole = whole_families(*call.data);
  call.result.visit([&]<class T>(MatrixView<T> out) {
    const FoldOp extreme = op == Op::min ? FoldOp::min : FoldOp::max;
    call.device.backend().fold(Fold<T>{.op = op == Op::sum ? FoldOp::sum : extreme,
                                       .x = call.values.as<T>(),
                                       .segments = {whole.offsets, whole.items},
                                       .out = out});
  });
  const std::vector<std::int32_t>& split = call.data->pattern.router.order();
  const ConstNumberField& values = call.values;
  ExactRows partials(op, std::ssize(split), values.cols, values.type);
  for (Index partial = 0; partial < std::ssize(split); ++partial) {
    for (const std::int32_t child : call.data->share.children[split[partial]]) {
      partials.add_row(partial, values, child);
    }
  }
  return partials.partials();
}

/// Rounds the families that are whole here by the row kernel, and returns the others' partials.
Partials combine_locally(Reduction& call) {
  const DistributionData& data = *call.data;
  const Op op = combining_op(call.op);
  // If each row is in exactly one family or is a root, the pass over the families also yields the
  // total. An entity with several parents must count once, which takes a separate pass.
  const bool families_make_total = call.has_matrix_per_family() || !data.has_shared_children;
  Unrounded result =
      call.device.backend().reduce(call.rows, op,
                                   {.out = call.result.as<double>(),
                                    .of_segment = data.pattern.targets,
                                    .partial_count = data.pattern.outgoing_count(),
                                    .with_total = call.total && families_make_total});
  if (!call.total) {
    return std::move(result.partials);
  }

  SegmentRows others = call.rows;
  if (!families_make_total) {
    others.segments = {};
    call.total->add(reduce_all(call.device, others, op).terms(0));
  } else {
    call.total->add(result.total.terms(0));
    if (!call.has_matrix_per_family() && !data.root_rows.empty()) {
      others.segments = {.rows = data.root_rows};
      call.total->add(reduce_all(call.device, others, op).terms(0));
    }
  }
  return std::move(result.partials);
}

/// Merges the partial results that arrived, and rounds them into their rows of `out`.
void merge_arrivals(const Device& device, const Pattern& pattern,
                    const std::vector<double>& arrivals, Op op, MatrixView<double> out) {
  const Index width = out.cols();
  const auto terms = row_major(arrivals, std::ssize(arrivals) / (width + 1), width + 1);
  const Lists<std::int32_t> rows = arrivals_by_merge(pattern, arrivals, width);
  device.backend().reduce(
      {.x = terms.block(0, 0, terms.rows(), width), .segments = {rows.offsets, rows.items}}, op,
      {.out = out, .of_segment = pattern.merged_rows});
}

void merge_and_finish(const Reduction& call, const std::vector<double>& arrivals) {
  const Pattern& pattern = call.data->pattern;
  const Op op = combining_op(call.op);
  if (uses_row_kernel(call)) {
    // Partials are few and arrive in host memory, so a GPU would only wait for their copy.
    const Device& device =
        call.device.kind() == DeviceKind::cpu ? call.device : call.data->context->cpu;
    merge_arrivals(device, pattern, arrivals, op, call.result.as<double>());
  } else {
    ExactRows merged(op, std::ssize(pattern.merged_rows), call.result.cols, call.result.type);
    merged.add_arrivals(arrivals, pattern.merge_of_arrival);
    for (Index merge = 0; merge < std::ssize(pattern.merged_rows); ++merge) {
      merged.round_into(call.result, pattern.merged_rows[merge], merge);
    }
  }
  call.divide_means(pattern.child_counts);
}

struct ParentReduction {
  template <class... Arguments>
  explicit ParentReduction(const Arguments&... arguments)
      : call("reduce_to_parents", arguments...) {
    const double start = MPI_Wtime();
    Partials partials;
    error.attempt([&] { partials = reduce_locally(); });
    call.report.compute_seconds = MPI_Wtime() - start;
    transit.start(call.data->comm, call.data->pattern.router, partials, error,
                  call.card == nullptr);
    call.report.partials_sent = transit.sent();
    call.report.exchange_seconds = MPI_Wtime() - start - call.report.compute_seconds;
  }

  ReduceReport finish() {
    const double start = MPI_Wtime();
    const std::vector<double> arrivals = transit.finish(error);
    error.attempt([&] {
      if (call.card != nullptr) {
        on_card().finish(call, terms, arrivals);
      } else {
        merge_and_finish(call, arrivals);
      }
    });
    call.finish(error);
    call.report.exchange_seconds += MPI_Wtime() - start;
    return std::move(call.report);
  }

  Partials reduce_locally() {
    if (call.card == nullptr) {
      return uses_row_kernel(call) ? combine_locally(call) : fold_locally(call);
    }
    terms = call.terms_on_card();
    return on_card().start(call, terms);
  }

  [[nodiscard]] const CardParents& on_card() const {
    const bool by_link = call.has_matrix_per_family();
    const CardPatterns& kept = call.data->kept;
    return *(by_link ? kept.parents_by_link : kept.parents_by_row).get(*call.card, [&] {
      return std::make_shared<const CardParents>(*call.card, *call.data, by_link);
    });
  }

  Reduction call;
  ConstNumberField terms = call.values;  ///< On a GPU, the rows after any multiplication.
  DeferredError error;
  PartialsInTransit transit;
};

}  // namespace
}  // namespace detail

Pending<ReduceReport> Distribution::begin_reduce_to_parents(ConstNumberField values,
                                                            NumberField out, Op op,
                                                            const ReduceOptions& options) {
  const auto state = std::make_shared<detail::ParentReduction>(data_, values, out, op, options);
  return Pending<ReduceReport>([state] { return state->finish(); });
}

ReduceReport Distribution::reduce_to_parents(ConstNumberField values, NumberField out, Op op,
                                             const ReduceOptions& options) {
  return begin_reduce_to_parents(values, out, op, options).wait();
}

}  // namespace kinplace

#include "cuda/host/reduction.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "cuda/host/chunk_reduction.hpp"

namespace kinplace::detail::cuda {
namespace {

/// This limits the panel width where the host may hold two long accumulators for each column.
constexpr Index widest_carried_panel = Index{1} << 14;

using DoubleSum = BoundedSum<double, false>;

void keep(Partials& partials, Index partial, Index col, const DoubleSum& sum) {
  partials.short_form(partial)[col] = sum.high();
  partials.short_form(partial)[partials.width() + col] = sum.low();
}

void keep(Partials& partials, Index partial, Index col, DoubleSum::Exact sum) {
  partials.set(partial, col, sum.digits());
}

void keep(Partials& partials, Index partial, Index col, const Extreme<double>& extreme) {
  partials.short_form(partial)[col] = extreme.value();
}

void keep(Partials& partials, Index partial, Index col, const Best<double>& best) {
  keep(partials, partial, col, best.exact());
}

template <class Exact>
LongDot widened(Exact sum) {
  if constexpr (requires { sum.widened(); }) {
    return sum.widened();
  } else if constexpr (std::is_same_v<typename Exact::Digits, LongDot>) {
    return sum.digits();
  } else {
    Partials terms(Op::sum, 1, 1);
    terms.set(0, 0, sum.digits());
    LongDot wide;
    for (const double term : terms.terms(0)) {
      wide.add(term);
    }
    return wide;
  }
}

/// Writes results that the host has computed to the start of `row`, which may be on the GPU.
template <class T>
void write_row(Stream& stream, const Located<T>& row, std::span<const T> results) {
  const bool in_one = row.is_on_card() && row.view.col_stride() == 1;
  for (Index col = 0; col < (in_one ? 1 : std::ssize(results)); ++col) {
    if (row.is_on_card()) {
      stream.send(&row.view(0, col), Block(in_one ? results : results.subspan(col, 1)));
    } else {
      row.view(0, col) = results[col];
    }
  }
  stream.wait();
}

/// The arguments that Backend::reduce has in addition to those of a Fold.
struct Extras {
  const SegmentRows* products = nullptr;
  Targets targets{};
  Unrounded* unrounded = nullptr;
};

/// Runs the chunks of one reduction. The host accumulates the results that span several chunks: the
/// total, and any segment that is too large for one.
template <class State>
class Reduction {
 public:
  using T = typename State::Value;
  using Exact = typename State::Exact;

  Reduction(Workspace& workspace, const State& start, const Fold<T>& fold,
            const Extras& extras = {})
      : workspace_(&workspace),
        start_(start),
        fold_(fold),
        extras_(extras),
        x_(workspace.locate(fold.x)),
        y_(workspace.locate(fold.y)),
        out_(workspace.locate(fold.out)),
        indices_(workspace.locate(fold.indices)) {
    fold_.whole = fold.whole || fold.estimate != nullptr || fold.unrounded != nullptr;
    if (!extras.targets.of_segment.empty()) {
      out_ = {fold.out, Where::pageable};
    }
    if constexpr (serves_families<State>) {
      if (extras.products != nullptr) {
        multiplier_ = multiplier_for(workspace, *extras.products);
      }
    }
  }

  void run() {
    const Index width = multiplier_ ? extras_.products->width() : fold_.x.cols();
    const Chunker chunker(fold_.segments, width, demand(),
                          [&] { return workspace_->gpu().free_bytes(); });
    Pipeline pipeline(*workspace_);
    chunker.for_each([&](const Chunk& chunk) {
      if constexpr (serves_families<State>) {
        if (multiplier_) {
          multiplier_->prepare(pipeline, chunk.panel);
        }
      }
      Stream& stream = pipeline.next();
      ChunkTerms<T> terms = bring_terms(stream, chunk);
      const auto work = std::make_shared<ChunkReduction<State>>(
          stream, chunk, start_, std::move(terms), wishes(stream, chunk), chunker.spare_bytes());
      pipeline.then([this, work, chunk, &stream] { finish(*work, stream, chunk); });
    });
    pipeline.drain();
    if (fold_.whole) {
      total_.resize(1, start_.exact());
      write_total();
    }
  }

 private:
  void write_total() {
    if constexpr (State::is_bounded) {
      if (fold_.estimate != nullptr) {
        *fold_.estimate = {estimate_.high(), estimate_.low(), estimate_.lost()};
        return;
      }
    }
    if constexpr (!State::has_index) {
      if (fold_.unrounded != nullptr) {
        *fold_.unrounded = widened(total_[0]);
        return;
      }
    }
    write_results(workspace_->stream(0), total_, 0, 0);
  }

  [[nodiscard]] bool gives_indices() const { return fold_.indices.rows() > 0; }

  [[nodiscard]] Total total() const {
    if (fold_.whole) {
      return Total::of_all;
    }
    return extras_.targets.with_total ? Total::of_each_column : Total::none;
  }

  [[nodiscard]] Demand input_demand() const {
    if constexpr (serves_families<State>) {
      if (multiplier_) {
        Demand demand = multiplier_->demand();
        demand.position.per_column = sizeof(T);  // in case the products are stored
        demand.narrowest = widest_carried_panel;
        return demand;
      }
    }
    const bool by_columns = fold_.segments.rows.empty() && in_place(x_.view).is_by_columns();
    return {.position = {.per_column = x_.staged_bytes() + y_.staged_bytes()},
            .is_streamed = !x_.is_on_card() || !y_.is_on_card(),
            .narrowest = by_columns ? 1 : 1024};
  }

  [[nodiscard]] Demand demand() const {
    Demand demand = input_demand();
    if (!fold_.segments.rows.empty()) {
      demand.position.fixed += 2 * sizeof(std::int32_t);
    }
    demand.segment.fixed += sizeof(Index) + 3 * sizeof(Piece);
    demand.segment.per_column += 2 * sizeof(State) + sizeof(Word) + sizeof(Index);
    demand.widest =
        extras_.targets.with_total ? widest_carried_panel : std::numeric_limits<Index>::max();
    return demand;
  }

  ChunkTerms<T> bring_terms(Stream& stream, const Chunk& chunk) const {
    if constexpr (serves_families<State>) {
      if (multiplier_) {
        return {multiplier_->bring(stream, chunk), engine_for(*workspace_, extras_.products->mode)};
      }
    }
    const Index row_step = fold_.whole ? fold_.x.cols() : 1;
    const Index col_step = fold_.whole ? 1 : 0;
    return {chunk_rows(stream, x_, chunk, chunk.panel),
            State::has_products ? chunk_rows(stream, y_, chunk, chunk.panel) : Input<T>(),
            stream.upload(chunk.rows.first(gives_indices() ? chunk.rows.size() : 0)),
            {.labels = fold_.labels == nullptr ? nullptr : fold_.labels + chunk.first_position,
             .first_index = chunk.first_position * row_step + chunk.panel.left * col_step,
             .row_step = row_step,
             .col_step = col_step}};
  }

  Wishes<T> wishes(Stream& stream, const Chunk& chunk) const {
    Wishes<T> wishes{.total = total()};
    if (fold_.whole) {
      return wishes;
    }
    const Index count = chunk.segment_count();
    const auto [left, width] = chunk.panel;
    if (!chunk.is_whole) {
      wishes.kept = {0};
    } else if (gives_indices()) {
      wishes.indices.emplace(stream, indices_.block(chunk.first_segment, left, count, width));
    } else if (extras_.targets.of_segment.empty()) {
      wishes.values.emplace(stream, out_.block(chunk.first_segment, left, count, width));
    } else {
      const auto targets = extras_.targets.of_segment.subspan(chunk.first_segment, count);
      for (Index segment = 0; segment < count; ++segment) {
        if (targets[segment] < 0) {
          wishes.kept.push_back(segment);
        }
      }
      if (std::ssize(wishes.kept) < count) {
        wishes.values.emplace(stream, out_.block(0, left, out_.view.rows(), width), targets);
      }
    }
    return wishes;
  }

  void finish(ChunkReduction<State>& work, Stream& stream, const Chunk& chunk) {
    work.settle_uncertain();
    if (!chunk.is_whole && !fold_.whole) {
      open_segment_.resize(chunk.panel.width, start_.exact());
      work.take_kept(adding_to(open_segment_));
      if (chunk.ends_segment) {
        close_segment(stream, chunk);
      }
    } else if constexpr (serves_families<State>) {
      work.take_kept([&](Index segment, Index col, const auto& result) {
        keep(extras_.unrounded->partials, ~extras_.targets[chunk.first_segment + segment],
             chunk.panel.left + col, result);
      });
    }
    if (fold_.estimate != nullptr) {
      estimate_.merge(work.bounded_total());
    } else if (total() != Total::none) {
      total_.resize(fold_.whole ? 1 : chunk.panel.width, start_.exact());
      work.take_total(adding_to(total_));
    }
    if (total() == Total::of_each_column && chunk.ends_panel) {
      keep_row(extras_.unrounded->total, 0, chunk.panel.left, std::exchange(total_, {}));
    }
  }

  static auto adding_to(std::vector<Exact>& columns) {
    return [&columns](Index /*segment*/, Index col, const auto& result) {
      if constexpr (std::is_same_v<decltype(result), const Exact&>) {
        columns[col].merge(result);
      } else {
        columns[col].merge(result.exact());
      }
    };
  }

  void close_segment(Stream& stream, const Chunk& last) {
    const std::vector<Exact> columns = std::exchange(open_segment_, {});
    if (const Index target = extras_.targets[last.first_segment]; target >= 0) {
      write_results(stream, columns, target, last.panel.left);
    } else {
      keep_row(extras_.unrounded->partials, ~target, last.panel.left, columns);
    }
  }

  static void keep_row([[maybe_unused]] Partials& partials, [[maybe_unused]] Index partial,
                       [[maybe_unused]] Index left,
                       [[maybe_unused]] std::span<const Exact> columns) {
    if constexpr (serves_families<State>) {
      for (const Exact& column : columns) {
        keep(partials, partial, left++, column);
      }
    }
  }

  void write_results(Stream& stream, std::span<const Exact> columns, Index row, Index left) const {
    std::vector<T> values;
    std::vector<Index> indices;
    for (const Exact& column : columns) {
      if constexpr (State::has_index) {
        indices.push_back(column.index());
      } else if (!column.fits()) {
        throw_overflow(row, left + std::ssize(values));
      }
      values.push_back(column.value());
    }
    if (gives_indices()) {
      write_row<Index>(stream, indices_.block(row, left, 1, std::ssize(columns)), indices);
    } else {
      write_row<T>(stream, out_.block(row, left, 1, std::ssize(columns)), values);
    }
  }

  Workspace* workspace_;
  State start_;
  Fold<T> fold_;
  Extras extras_;
  Located<const T> x_;
  Located<const T> y_;
  Located<T> out_;
  Located<Index> indices_;
  std::optional<Multiplier<double>> multiplier_;
  std::vector<Exact> open_segment_;
  std::vector<Exact> total_;
  State estimate_ = start_;
};

template <class T, bool Products>
using SumOf =
    std::conditional_t<std::is_integral_v<T>, IntegerSum<Products>, BoundedSum<T, Products>>;

}  // namespace

Unrounded reduce_on(Workspace& workspace, const SegmentRows& rows, Op op, const Targets& targets) {
  if (!targets.of_segment.empty() && targets.out.rows() * targets.out.cols() > 0 &&
      !is_on_host(workspace.gpu().residence(targets.out.data()))) {
    throw ShapeError("results that ranks exchange must lie in host memory, not a GPU's");
  }
  Unrounded result{.partials = {op, targets.partial_count, rows.width()},
                   .total = {op, targets.with_total ? 1 : 0, rows.width()}};
  const Fold<double> fold{.x = rows.x, .segments = rows.segments, .out = targets.out};
  const Extras extras{rows.times ? &rows : nullptr, targets, &result};
  if (op == Op::sum) {
    Reduction(workspace, DoubleSum(), fold, extras).run();
  } else {
    Reduction(workspace, Best<double>(op == Op::min), fold, extras).run();
  }
  return result;
}

template <class T>
void fold_on(Workspace& workspace, const Fold<T>& fold) {
  if (fold.op == FoldOp::sum) {
    Reduction(workspace, SumOf<T, false>(), fold).run();
  } else if (fold.op == FoldOp::dot) {
    Reduction(workspace, SumOf<T, true>(), fold).run();
  } else {
    Reduction(workspace, Best<T>(fold.op == FoldOp::min || fold.op == FoldOp::argmin), fold).run();
  }
}

template <class T>
void finish_on(Workspace& workspace, const Sums<T>& sums) {
  const auto offsets = sums.segments.offsets;
  if (sums.op == Op::sum && sums.values_per_position > 0 &&
      std::ranges::adjacent_find(offsets) == offsets.end()) {
    return;
  }
  constexpr Index any = std::numeric_limits<Index>::max();
  const Demand demand{.segment = {.fixed = 2 * sizeof(Index)}, .narrowest = any, .widest = any};
  const Chunker chunker(sums.segments, sums.out.cols(), demand,
                        [&] { return workspace.gpu().free_bytes(); });
  Pipeline pipeline(workspace);
  chunker.for_each([&](const Chunk& chunk) {
    Stream& stream = pipeline.next();
    const ShortSegments all(stream, chunk, any);
    stream.launch(
        FinishSums<T>{.pieces = all.pieces,
                      .sums = in_place(sums.out).from(chunk.first_segment, chunk.panel.left),
                      .width = chunk.panel.width,
                      .values_per_position = sums.values_per_position,
                      .means = sums.op == Op::mean},
        all.pieces.count * chunk.panel.width);
    pipeline.then(nullptr);
  });
  pipeline.drain();
}

template void fold_on(Workspace&, const Fold<float>&);
template void fold_on(Workspace&, const Fold<double>&);
template void fold_on(Workspace&, const Fold<std::int64_t>&);
template void finish_on(Workspace&, const Sums<float>&);
template void finish_on(Workspace&, const Sums<double>&);

}  // namespace kinplace::detail::cuda

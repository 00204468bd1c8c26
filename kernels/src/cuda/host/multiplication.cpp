#include "cuda/host/multiplication.hpp"

#include <array>
#include <limits>
#include <vector>

namespace kinplace::detail::cuda {
namespace {

template <class T>
struct Result {
  Located<T> c;
  T alpha = 1;
  T beta = 0;
};

template <class T>
void multiply(Workspace& workspace, Multiplier<T> multiplier, const Segments& segments,
              const Result<T>& result, GemmMode mode) {
  Demand demand = multiplier.demand();
  demand.position.fixed += segments.rows.empty() ? 0 : sizeof(std::int32_t);
  demand.position.per_column += result.c.staged_bytes();
  demand.is_streamed = demand.is_streamed || !result.c.is_on_card();
  const Chunker chunker(segments, result.c.view.cols(), demand,
                        [&] { return workspace.gpu().free_bytes(); });
  Pipeline pipeline(workspace);
  chunker.for_each([&](const Chunk& chunk) {
    if (chunk.positions == 0) {
      return;
    }
    multiplier.prepare(pipeline, chunk.panel);
    Stream& stream = pipeline.next();
    ChunkFamilies<T> brought = multiplier.bring(stream, chunk);
    const Output<T> c(stream, result.c.block(chunk.first_position, chunk.panel.left,
                                             chunk.positions, chunk.panel.width));
    if (result.beta != 0) {
      c.load();
    }
    CardProduct<T>& all = brought.families.all;
    all.c = c.on_card();
    all.alpha = result.alpha;
    all.beta = result.beta;
    start_families(stream, brought.families, chunk, engine_for(workspace, mode));
    c.fetch();
    pipeline.then(nullptr);
  });
  pipeline.drain();
}

}  // namespace

Engine engine_for(const Workspace& workspace, GemmMode mode) {
  if (mode == GemmMode::vendor) {
    return Engine::cublas;
  }
  return workspace.uses_tensor_cores() ? Engine::tensor_cores : Engine::plain;
}

template <class T>
Multiplier<T>::Multiplier(const Workspace& workspace, MatrixView<const T> x,
                          MatrixView<const T> first_factor, Index step, Index count)
    : x_(workspace.locate(x)), step_(step) {
  if (step == 0) {
    first_factor_ = workspace.locate(first_factor);
    return;
  }
  const auto all = workspace.locate<const T>({{}, first_factor.data(), count, step, step, 1});
  first_factor_ = {{{},
                    all.view.data(),
                    first_factor.rows(),
                    first_factor.cols(),
                    first_factor.row_stride(),
                    first_factor.col_stride()},
                   all.where};
}

template <class T>
Demand Multiplier<T>::demand() const {
  const Index inner = x_.view.cols();
  const Index per_column = inner * first_factor_.staged_bytes();
  constexpr Index any = std::numeric_limits<Index>::max();
  return {.position = {.fixed = inner * x_.staged_bytes()},
          .segment = {.fixed = step_ == 0 ? 0 : listed_product_bytes,
                      .per_column = step_ == 0 ? 0 : per_column},
          .shared = {.per_column = step_ == 0 ? per_column : 0},
          .is_streamed = !x_.is_on_card() || (step_ != 0 && !first_factor_.is_on_card()),
          .narrowest = any,
          .widest = any};
}

template <class T>
void Multiplier<T>::prepare(Pipeline& pipeline, const Panel& panel) {
  if (step_ != 0 || first_factor_.is_on_card() || shared_left_ == panel.left) {
    return;
  }
  // Every stream reads a shared factor, so none may work while it changes.
  pipeline.drain();
  Stream& stream = pipeline.next();
  shared_factor_ = {};
  shared_factor_ = {stream, factor(0, panel)};
  stream.wait();
  shared_left_ = panel.left;
}

template <class T>
ChunkFamilies<T> Multiplier<T>::bring(Stream& stream, const Chunk& chunk) const {
  const Index inner = x_.view.cols();
  ChunkFamilies<T> brought{.rows = chunk_rows(stream, x_, chunk, {.width = inner})};
  brought.families.factor_step = step_;
  brought.families.all = {.a = brought.rows.rows(),
                          .b = bring_factors(stream, chunk, brought),
                          .height = chunk.positions,
                          .inner = inner,
                          .width = chunk.panel.width};
  return brought;
}

template <class T>
Located<const T> Multiplier<T>::factor(Index segment, const Panel& panel) const {
  const MatrixView<const T> first = first_factor_.view;
  const MatrixView<const T> own({}, first.data() + segment * step_, first.rows(), first.cols(),
                                first.row_stride(), first.col_stride());
  return {own.block(0, panel.left, own.rows(), panel.width), first_factor_.where};
}

template <class T>
Strided<const T> Multiplier<T>::bring_factors(Stream& stream, const Chunk& chunk,
                                              ChunkFamilies<T>& brought) const {
  const Located<const T> first = factor(chunk.first_segment, chunk.panel);
  if (first.is_on_card()) {
    return in_place(first.view);
  }
  if (step_ == 0) {
    return shared_factor_.rows().matrix;
  }
  const Mirror mirror(first.view);
  const Index count = chunk.segment_count();
  brought.packed_factors = stream.scratch<T>(count * mirror.size());
  brought.families.factor_step = mirror.size();
  if (mirror.size() == step_ && mirror.block().is_dense()) {
    cuda::bring(stream, brought.packed_factors.get(),
                Block(std::span(first.view.data(), count * step_)), first.where);
  } else {
    std::vector<Block> blocks;
    blocks.reserve(count);
    for (Index segment = 0; segment < count; ++segment) {
      blocks.push_back(Mirror(factor(chunk.first_segment + segment, chunk.panel).view).block());
    }
    stream.send(brought.packed_factors.get(), blocks);
  }
  return mirror.at(brought.packed_factors.get());
}

Multiplier<double> multiplier_for(const Workspace& workspace, const SegmentRows& rows) {
  const Factors& times = *rows.times;
  return {workspace, rows.x, times[0], times.is_shared() ? 0 : times.rows() * times.cols(),
          times.count()};
}

void multiply_segments(Workspace& workspace, const SegmentRows& rows, MatrixView<double> out) {
  const std::array<Index, 2> stacked{0, rows.segments.positions()};
  Segments segments = rows.segments;
  if (rows.times->is_shared()) {
    segments.offsets = stacked;
  }
  multiply<double>(workspace, multiplier_for(workspace, rows), segments, {workspace.locate(out)},
                   rows.mode);
}

template <class T>
void multiply_in_chunks(Workspace& workspace, const Product<T>& product, GemmMode mode) {
  const std::array<Index, 2> all_rows{0, product.a.rows()};
  multiply<T>(workspace, {workspace, product.a, product.b, 0, 1}, {.offsets = all_rows},
              {workspace.locate(product.c), product.alpha, product.beta}, mode);
}

template class Multiplier<double>;
template void multiply_in_chunks(Workspace&, const Product<float>&, GemmMode);
template void multiply_in_chunks(Workspace&, const Product<double>&, GemmMode);

}  // namespace kinplace::detail::cuda

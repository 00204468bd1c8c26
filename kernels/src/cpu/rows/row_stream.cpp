#include "cpu/rows/row_stream.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "cpu/gemm/vendor_gemm.hpp"

namespace kinplace::detail {
namespace {

constexpr Index line_elements = 8;
constexpr Index prefetch_distance = 24;  // rows; enough to cover a miss to memory
constexpr Index most_row_lines = 8;
constexpr Index most_factor_lines = 256;

/// Writes an address in each cache line of `count` elements to `lines`, and returns the end.
const void** list_lines(const double* first, Index count, const void** lines) {
  const auto offset = std::bit_cast<std::uintptr_t>(first) / sizeof(double) % line_elements;
  *lines++ = first;
  for (auto i = line_elements - static_cast<Index>(offset); i < count; i += line_elements) {
    *lines++ = first + i;
  }
  return lines;
}

/// Returns the rows in a tile: few, to stay in L1, unless a large factor needs more to amortise it.
Index tile_capacity(const SegmentRows& rows) {
  Index capacity = 24;
  if (rows.times && rows.times->rows() * rows.times->cols() > 4096) {
    capacity = rows.mode == GemmMode::vendor ? 384 : 96;
  }
  return std::min(capacity, rows.segments.positions());
}

}  // namespace

RowStream::RowStream(const SimdGemm<double>& simd, const SegmentRows& rows,
                     const TileFactor<double>* shared)
    : simd_(simd),
      rows_(rows),
      shared_(shared),
      tile_capacity_(tile_capacity(rows)),
      product_stride_(whole_vectors(simd, rows.width())),
      inputs_(tile_capacity_),
      lines_((tile_capacity_ + prefetch_distance) * (most_row_lines + 1) + most_factor_lines + 1) {
  if (!rows.times) {
    return;
  }
  product_elements_.reserve(tile_capacity_ * product_stride_);
  for (Index i = 0; i < tile_capacity_; ++i) {
    products_.push_back(product_elements_.data() + i * product_stride_);
  }
}

void RowStream::seek(Index begin, Index end) {
  position_ = tile_begin_ = tile_end_ = prefetched_ = begin;
  end_ = end;
}

RowList RowStream::next(Index segment) {
  const Index stop = std::min(end_, rows_.segments.offsets[segment + 1]);
  if (position_ >= stop) {
    return {};
  }
  if (position_ == tile_end_) {
    make_tile(segment);
  }
  const Index count = std::min(stop, tile_end_) - position_;
  const double* const* tile = rows_.times ? products_.data() : inputs_.data();
  position_ += count;
  return {tile + position_ - count - tile_begin_, static_cast<std::size_t>(count)};
}

void RowStream::make_tile(Index segment) {
  tile_begin_ = position_;
  tile_end_ = std::min(end_, position_ + tile_capacity_);
  if (rows_.times && !rows_.times->is_shared()) {
    tile_end_ = std::min(tile_end_, rows_.segments.offsets[segment + 1]);
  }
  look_ahead(segment);
  const bool stacked_for_blas = rows_.times && rows_.mode == GemmMode::vendor;
  gather(stacked_for_blas || (rows_.x.col_stride() != 1 && rows_.x.cols() > 1));
  if (rows_.times) {
    multiply(segment);
  }
}

/// Lists the next segment's matrix and the next rows for prefetching. The hardware itself
/// prefetches consecutive rows, and the later cache lines of anything long.
void RowStream::look_ahead(Index segment) {
  ahead_.finish();
  const void** line = lines_.data();
  const Segments& segments = rows_.segments;
  const bool own_factors =
      rows_.times && rows_.mode == GemmMode::reproducible && shared_ == nullptr;
  if (own_factors && tile_end_ == segments.offsets[segment + 1] && segment + 1 < segments.count()) {
    const MatrixView<const double> factor = (*rows_.times)[segment + 1];
    line = list_lines(factor.data(),
                      std::min(factor.rows() * factor.cols(), most_factor_lines * line_elements),
                      line);
  }
  const MatrixView<const double> x = rows_.x;
  if (!segments.rows.empty() && x.col_stride() == 1 && x.cols() > 0) {
    for (; prefetched_ < std::min(end_, tile_end_ + prefetch_distance); ++prefetched_) {
      line = list_lines(&x(segments.rows[prefetched_], 0),
                        std::min(x.cols(), most_row_lines * line_elements), line);
    }
  }
  ahead_ = {lines_.data(), line};
}

void RowStream::gather(bool must_copy) {
  const MatrixView<const double> x = rows_.x;
  if (must_copy) {
    copies_.resize(tile_capacity_ * x.cols());
  }
  for (Index i = 0; i < tile_end_ - tile_begin_; ++i) {
    const Index row = rows_.segments.row(tile_begin_ + i);
    if (must_copy || x.cols() == 0) {
      double* copy = copies_.data() + i * x.cols();
      for (Index col = 0; col < x.cols(); ++col) {
        copy[col] = x(row, col);
      }
      inputs_[i] = copy;
    } else {
      inputs_[i] = &x(row, 0);
    }
  }
}

void RowStream::multiply(Index segment) {
  const Factors& times = *rows_.times;
  const Index count = tile_end_ - tile_begin_;
  if (rows_.mode == GemmMode::vendor) {
    const Product<double> product{
        .a = {{}, copies_.data(), count, times.rows(), times.rows(), 1},
        .b = times[segment],
        .c = {{}, product_elements_.data(), count, times.cols(), product_stride_, 1}};
    if (vendor_gemm(product)) {
      return;
    }
  }
  if (shared_ == nullptr && own_segment_ != segment) {
    own_.prepare(simd_, times[segment], rows_.segments.size(segment), ahead_);
    own_segment_ = segment;
  }
  (shared_ == nullptr ? own_ : *shared_)
      .multiply(simd_, RowList(inputs_).first(count), products_.data(), false, ahead_);
}

}  // namespace kinplace::detail

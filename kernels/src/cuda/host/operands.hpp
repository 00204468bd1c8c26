// Makes operands available to GPU kernels. Device memory is used in place, dense pinned memory is
// copied directly, and other host memory is packed into a stream's pinned staging buffer.
#pragma once

#include <cstdint>
#include <span>

#include "cuda/host/workspace.hpp"

namespace kinplace::detail::cuda {

template <class T>
[[nodiscard]] Strided<T> in_place(MatrixView<T> view) {
  return {view.data(), view.row_stride(), view.col_stride()};
}

/// The layout of a host matrix's dense device copy, which is row- or column-major like the matrix.
template <class T>
class Mirror {
 public:
  /// If `listed` is not empty, the copy holds only those rows.
  explicit Mirror(MatrixView<T> view, std::span<const std::int32_t> listed = {})
      : by_columns_(listed.empty() && view.rows() > 1 && view.row_stride() < view.col_stride()),
        block_(by_columns_ ? transposed(view) : view, listed) {}

  [[nodiscard]] const Block& block() const { return block_; }
  [[nodiscard]] Index size() const { return block_.rows * block_.cols; }

  [[nodiscard]] Strided<T> at(T* copy) const {
    return by_columns_ ? Strided<T>{copy, 1, block_.cols} : Strided<T>{copy, block_.cols, 1};
  }

 private:
  bool by_columns_;
  Block block_;
};

inline void bring(Stream& stream, void* to, const Block& from, Where where) {
  if (where != Where::pageable && from.is_dense()) {
    stream.copy(to, from.data, from.bytes());
  } else {
    stream.send(to, from);
  }
}

inline void bring_back(Stream& stream, const Block& to, const void* from, Where where) {
  if (where != Where::pageable && to.is_dense()) {
    stream.copy(to.data, from, to.bytes());
  } else {
    stream.fetch(to, from);
  }
}

template <class T>
class Input {
 public:
  Input() = default;

  /// Uploads the `listed` rows of `x`, or all if none are listed, unless `x` is on the GPU already.
  Input(Stream& stream, const Located<const T>& x, std::span<const std::int32_t> listed = {}) {
    if (x.is_on_card()) {
      list_ = stream.upload(listed);
      rows_ = {in_place(x.view), list_.get()};
      return;
    }
    const Mirror mirror(x.view, listed);
    copy_ = stream.scratch<T>(mirror.size());
    bring(stream, copy_.get(), mirror.block(), x.where);
    rows_.matrix = mirror.size() == 0 ? Strided<const T>{} : mirror.at(copy_.get());
  }

  [[nodiscard]] const Rows<T>& rows() const { return rows_; }

 private:
  Rows<T> rows_;
  Scratch<T> copy_;
  Scratch<std::int32_t> list_;
};

template <class T>
class Output {
 public:
  /// Row i of the result goes to row targets[i] of `out`, or nowhere if that is negative. If there
  /// are targets, `out` must be in host memory.
  Output(Stream& stream, const Located<T>& out, std::span<const std::int32_t> targets = {})
      : stream_(&stream),
        where_(out.where),
        mirror_(out.view, targets),
        copy_(stream.scratch<T>(out.is_on_card() ? 0 : mirror_.size())),
        on_card_(out.is_on_card() ? in_place(out.view) : mirror_.at(copy_.get())) {}

  [[nodiscard]] Strided<T> on_card() const { return on_card_; }

  /// Uploads the output's current values, for a kernel that reads them.
  void load() const {
    if (copy_) {
      bring(*stream_, copy_.get(), mirror_.block(), where_);
    }
  }

  void fetch() const {
    if (copy_) {
      bring_back(*stream_, mirror_.block(), copy_.get(), where_);
    }
  }

 private:
  Stream* stream_;
  Where where_;
  Mirror<T> mirror_;
  Scratch<T> copy_;
  Strided<T> on_card_;
};

}  // namespace kinplace::detail::cuda

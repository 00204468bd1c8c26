#include "sweeps/operands.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "kernels/checks.hpp"
#include "kernels/gpu_buffers.hpp"

namespace kinplace::detail {
namespace {

void require_one_each(Index count, const char* things, Index wanted, const char* owners) {
  if (count != wanted) {
    throw ShapeError(fmt::format("there are {} {}, but there must be {}: one for each of {}", count,
                                 things, wanted, owners));
  }
}

void require_choices(std::span<const std::int32_t> choices, Index matrix_count) {
  require_on_host("the choices of matrices", {choices.data()});
  const auto is_outside = [&](std::int32_t choice) { return choice < 0 || choice >= matrix_count; };
  // A first pass with no early exit runs on vectors, which matters beside a sweep of small rows.
  std::int32_t signs = 0;
  const auto last = static_cast<std::uint32_t>(std::min<Index>(matrix_count - 1, INT32_MAX));
  for (const std::int32_t choice : choices) {
    signs |= choice | static_cast<std::int32_t>(last - static_cast<std::uint32_t>(choice));
  }
  if (signs < 0) {
    const auto wrong = std::ranges::find_if(choices, is_outside);
    throw ShapeError(fmt::format("link {} chooses matrix {}, but the table has {}, counted from 0",
                                 wrong - choices.begin(), *wrong, matrix_count));
  }
}

void copy_rows(MatrixView<const double> from, double* to) {
  for (Index row = 0; row < from.rows(); ++row) {
    for (Index col = 0; col < from.cols(); ++col) {
      *to++ = from(row, col);
    }
  }
}

}  // namespace

SweepOperands::SweepOperands(const Device& device, const Device& cpu, const SweepLinks& links,
                             MatrixView<double> field, const SweepOptions& options,
                             std::vector<double>& scratch)
    : device_(device) {
  if (options.op != Op::sum && options.op != Op::min && options.op != Op::max) {
    throw ShapeError("the operation of a sweep must be sum, min or max");
  }
  require_field("the field", field, links.rows, device_);
  field_ = field.block(0, 0, links.rows.entities, field.cols());
  card_ = options.on_ready ? nullptr : card_of(device_, field_);
  job_.op = options.op;
  const std::span<const double> scalars = options.scalars.value_or(std::span<const double>());
  require_apart(scalars, field_);
  if (options.scalars) {
    require_one_each(std::ssize(scalars), "scalars", std::ssize(links.child_of), "parent_links()");
    require_field("the scalars", scalars, {std::ssize(scalars), std::ssize(scalars)}, device_);
    job_.scalars =
        card_ != nullptr ? scalars.data() : scalars_.emplace(device_, scalars).doubles().data();
  }
  if (options.times) {
    choose_matrices(links, *options.times);
    take_matrices(options.times->matrices, cpu);
  }
  take_rows(static_cast<bool>(options.on_ready), scratch);
}

void SweepOperands::take_rows(bool must_copy, std::vector<double>& scratch) {
  job_.rows = field_;
  if (card_ != nullptr || (!must_copy && (field_.col_stride() == 1 || field_.cols() <= 1))) {
    return;
  }
  const HostCopy host(device_, field_);
  const MatrixView<const double> rows = host.doubles();
  scratch.resize(rows.rows() * rows.cols());
  job_.rows = row_major(scratch, rows.rows(), rows.cols());
  copy_rows(rows, scratch.data());
}

void SweepOperands::choose_matrices(const SweepLinks& links, const LinkMatrices& times) {
  const Index count = times.matrices.count();
  switch (times.choice) {
    case LinkMatrices::Choice::shared:
      break;
    case LinkMatrices::Choice::by_parent:
      require_one_each(count, "matrices", std::ssize(links.parent_places), "families()");
      job_.matrix_of = links.family_of.data();
      break;
    case LinkMatrices::Choice::by_child:
      require_one_each(count, "matrices", links.rows.entities, "entities()");
      job_.matrix_of = links.child_of.data();
      break;
    case LinkMatrices::Choice::from_table:
      require_one_each(std::ssize(times.choices), "choices of matrices", std::ssize(links.child_of),
                       "parent_links()");
      require_choices(times.choices, count);
      job_.matrix_of = times.choices.data();
  }
}

void SweepOperands::take_matrices(const Factors& matrices, const Device& cpu) {
  const Index width = field_.cols();
  const Index count = matrices.count();
  require_shape("a link's matrix", {matrices.rows(), matrices.cols()}, width, width);
  const MatrixView<const double> first = matrices[0];
  const MatrixView<const double> all =
      matrices.is_shared()
          ? first
          : MatrixView<const double>({}, first.data(), count, width * width, width * width, 1);
  require_field("the matrices", all, {all.rows(), all.rows()}, device_);
  require_apart(all, field_);
  job_.times = matrices;
  if (card_ != nullptr && is_on_device(device_, all)) {
    return;
  }
  // A small table is always copied, because its rows are read faster from the start of a cache
  // line.
  constexpr Index small_table = 4096;
  const Index size = width * width;
  if (count * size > small_table && is_dense(AnyConstField(first)) && !is_on_device(device_, all)) {
    return;
  }
  const HostCopy host(device_, all);
  const std::span<double> packed = packed_matrices_.emplace(cpu, count * size).view();
  for (Index matrix = 0; matrix < count && size > 0; ++matrix) {
    const MatrixView<const double> from({}, host.doubles().data() + matrix * size, width, width,
                                        first.row_stride(), first.col_stride());
    copy_rows(from, &packed[matrix * size]);
  }
  job_.times = Factors::each(packed, count, width, width);
}

void SweepOperands::write_back() const {
  if (card_ != nullptr) {
    card_->wait();
  } else if (job_.rows.data() != field_.data()) {
    unpack_rows(device_, reinterpret_cast<const std::byte*>(job_.rows.data()), field_);
  }
}

}  // namespace kinplace::detail

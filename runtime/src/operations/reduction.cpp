#include "operations/reduction.hpp"

#include <utility>

#include <fmt/format.h>

#include "kernels/checks.hpp"
#include "kernels/gpu_buffers.hpp"
#include "runtime/agreement.hpp"

namespace kinplace::detail {

Reduction::Reduction(std::string_view call, std::shared_ptr<DistributionData> distribution,
                     const ConstNumberField& field, const NumberField& callers_result, Op operation,
                     const ReduceOptions& options)
    : data(std::move(distribution)),
      device(options.device.value_or(data->context->device)),
      values(rows_of(field, 0, data->share.entity_count()), field.type),
      rows{values.as<double>(), data->share.families(), options.times, options.gemm},
      op(operation),
      result(callers_result),
      out_(callers_result) {
  require_agreement(data->comm.get(), call,
                    {{"the width of the result", rows.width()},
                     {"the operation", op},
                     {number_type_subject, field.type},
                     {"whether to make a total", options.with_total},
                     {"whether each family has a matrix", has_matrix_per_family()}},
                    [&] { check_and_prepare(field, options.with_total); });
}

void Reduction::check_and_prepare(const ConstNumberField& field, bool with_total) {
  require_known(op, field.type);
  require_field("the field of values", field, data->share, device);
  if (out_.type != field.type) {
    throw ShapeError("the result must hold the same type of number as the field of values");
  }
  if (field.type != NumberType::float64 && (rows.times || with_total)) {
    throw ShapeError("the options times and with_total need fields of doubles");
  }
  require_fitting_factors(rows);
  require_shape("the result", {out_.rows, out_.cols}, std::ssize(data->pattern.parents),
                rows.width());
  require_field("the result", read_only(out_), {out_.rows, out_.rows}, device);
  if (field.type == NumberType::float64) {
    require_separate(rows, out_.as<double>());
    require_reachable(device, rows, out_.as<double>());
  } else {
    require_apart(values, read_only(out_));
  }
  card = card_of(device, values);
  card = card != nullptr && rows.times && !keeps_products() ? nullptr : card;
  if (field.type == NumberType::int64 || card_of(device, read_only(out_)) != card) {
    result = {copy_.emplace(card, out_.rows, read_only(out_)).field(), out_.type};
  }
  if (with_total) {
    total.emplace(combining_op(op), rows.width());
    report.total.resize(data->comm.is_root() ? rows.width() : 0);
  }
}

Index Reduction::product_count() const {
  return has_matrix_per_family() ? rows.segments.positions() : values.rows;
}

// Products that would crowd the GPU, or whose many matrices lie on the host, are made in chunks.
bool Reduction::keeps_products() const {
  return (!has_matrix_per_family() || rows.times->count() == 0 ||
          is_on_device(device, (*rows.times)[0])) &&
         product_count() * rows.width() * Index{sizeof(double)} <=
             device.backend().free_bytes() / 2;
}

ConstNumberField Reduction::terms_on_card() {
  ConstNumberField terms = values;
  if (rows.times) {
    products_ = {*card, product_count() * rows.width()};
    const MatrixView<double> products = row_major(products_.view(), product_count(), rows.width());
    if (has_matrix_per_family()) {
      data->kept.products.get(*card, [&] { return card->keep_families(rows.segments); })
          ->multiply(rows.x, *rows.times, products);
    } else {
      gemm(device, rows.x, (*rows.times)[0], products, {.mode = rows.mode});
    }
    terms = products;
  }
  if (total) {
    total->add(reduce_all(device, {.x = terms.as<double>()}, combining_op(op)).terms(0));
  }
  return terms;
}

void Reduction::divide_means(std::span<const Index> counts) const {
  result.visit([&]<class T>(MatrixView<T> sums) {
    for (Index row = 0; op == Op::mean && row < sums.rows(); ++row) {
      for (Index col = 0; col < sums.cols(); ++col) {
        sums(row, col) = finished(op, sums(row, col), counts[row]);
      }
    }
  });
}

void Reduction::finish(DeferredError& error) {
  if (result.type == NumberType::int64) {
    error.raise_everywhere(data->comm.get());  // an overflow leaves every rank's array as it was
  }
  error.attempt([&] {
    if (copy_) {
      copy_field(device, read_only(result), out_);
    }
    wait_for(card);
  });
  error.raise_everywhere(data->comm.get());
  if (total) {
    total->reduce(data->comm.get(), 0, report.total);
  }
  const Index count = has_matrix_per_family() ? data->link_count : data->entity_count;
  for (Index col = 0; col < std::ssize(report.total); ++col) {
    report.total[col] = detail::finish(op, report.total[col], count);
  }
}

void require_known(Op op, NumberType type) {
  if (op != Op::sum && op != Op::min && op != Op::max && op != Op::mean) {
    throw ShapeError(fmt::format("there is no operation {}", static_cast<int>(op)));
  }
  if (op == Op::mean && type == NumberType::int64) {
    throw ShapeError("integers have no mean; take their sum and divide it");
  }
}

}  // namespace kinplace::detail

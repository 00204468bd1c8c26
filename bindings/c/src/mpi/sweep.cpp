#include <stdexcept>

#include <fmt/core.h>

#include <kinplace/runtime/sweep.hpp>

#include "mpi/call.hpp"
#include "mpi/fields.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

struct kinplace_sweep {
  std::shared_ptr<Shared> shared;
  Sweep sweep;
};

namespace {

LinkMatrices link_matrices(const kinplace_sweep_options& given, Index width) {
  require_range(given.matrix_choice, KINPLACE_SHARED, KINPLACE_FROM_TABLE, "matrix_choice");
  require_range(given.matrix_size, 0, INT32_MAX, "matrix_size");
  require_count(given.matrix_size, given.matrix_count == 0 ? given.matrix_size : width,
                "a matrix's row");
  require_range(given.matrix_count, 0, INT64_MAX / std::max<Index>(width * width, 1),
                "matrix_count");
  Factors each =
      Factors::each(checked(given.matrices, given.matrix_count * width * width, "matrices"),
                    given.matrix_count, width, width);
  each = given.transposed != 0 ? transposed(each) : each;
  if (given.matrix_choice == KINPLACE_SHARED) {
    require_count(given.matrix_count, 1, "matrices");
    return LinkMatrices::shared(each[0]);
  }
  if (given.matrix_choice == KINPLACE_FROM_TABLE) {
    return LinkMatrices::from_table(each, checked(given.choices, given.choice_count, "choices"));
  }
  return given.matrix_choice == KINPLACE_BY_PARENT ? LinkMatrices::by_parent(each)
                                                   : LinkMatrices::by_child(each);
}

SweepOptions sweep_options(const kinplace_sweep_options* options, Index width) {
  const auto given = completed(options, KINPLACE_SWEEP_OPTIONS_INIT, "options");
  require_range(given.op, KINPLACE_SUM, KINPLACE_MAX, "op");
  SweepOptions converted{.op = static_cast<Op>(given.op)};
  if (given.matrix_choice != KINPLACE_NO_MATRICES) {
    converted.times = link_matrices(given, width);
  } else if (given.matrices != nullptr || given.choices != nullptr) {
    throw ShapeError(
        "matrices or choices are given, but matrix_choice says that links have none; give "
        "matrices, and set it");
  }
  if (given.scalar_count != -1 || given.scalars != nullptr) {
    converted.scalars = checked(given.scalars, given.scalar_count, "scalars");
  }
  if (given.on_ready != nullptr) {
    converted.on_ready = [given](const ReadyBatch& batch) {
      const int code = given.on_ready(given.context, batch.values.rows(), batch.rows.data(),
                                      batch.values.cols(), batch.values.data());
      if (code != 0) {
        throw std::runtime_error(fmt::format("the function on_ready failed with code {}", code));
      }
    };
  }
  return converted;
}

kinplace_status run_sweep(kinplace_sweep* sweep, decltype(&Sweep::up) direction,
                          const kinplace_field& out, const kinplace_sweep_options* options) {
  return guarded([&] {
    Call call(checked(sweep, "sweep").shared);
    MatrixView<double> field;
    SweepOptions converted;
    call.check([&] {
      field = double_output(out);
      converted = sweep_options(options, field.cols());
    });
    call.run(
        [&](Distribution& /*self*/) { (sweep->sweep.*direction)(call.first(field), converted); });
  });
}

}  // namespace

kinplace_status kinplace_sweep_create(const kinplace_distribution* distribution,
                                      kinplace_sweep** sweep) {
  return guarded(sweep, [&] {
    const auto& shared = checked(distribution, "distribution").shared;
    collectively(shared->comm(), [&] { require_pointer(sweep, "sweep"); });
    return std::make_unique<kinplace_sweep>(shared, Sweep(shared->distribution));
  });
}

kinplace_status kinplace_sweep_up(kinplace_sweep* sweep, kinplace_field out,
                                  const kinplace_sweep_options* options) {
  return run_sweep(sweep, &Sweep::up, out, options);
}

kinplace_status kinplace_sweep_down(kinplace_sweep* sweep, kinplace_field out,
                                    const kinplace_sweep_options* options) {
  return run_sweep(sweep, &Sweep::down, out, options);
}

void kinplace_sweep_free(kinplace_sweep* sweep) {
  delete sweep;
}

#include "mpi/fields.hpp"

#include <array>

#include <fmt/core.h>

#include <kinplace/kernels/errors.hpp>

#include "planning/arguments.hpp"

namespace kinplace::c_api {
namespace {

static_assert(Op{KINPLACE_SUM} == Op::sum && Op{KINPLACE_MIN} == Op::min &&
              Op{KINPLACE_MAX} == Op::max && Op{KINPLACE_MEAN} == Op::mean);

/// Returns a * b, or -1 on overflow, which every later check rejects.
Index product(Index a, Index b) {
  Index result = 0;
  return __builtin_mul_overflow(a, b, &result) ? -1 : result;
}

[[noreturn]] void refuse(const kinplace_field& field, const char* name, const char* cause) {
  throw ShapeError(fmt::format("{} ({} x {} elements of {} bytes, with strides {} and {}) {}", name,
                               field.rows, field.cols, field.element_size, field.row_stride,
                               field.col_stride, cause));
}

void require_view(const kinplace_field& field, const char* name) {
  if (field.element_size == 0) {
    refuse(field, name, "views nothing; in Fortran, view whole elements and no component u%x");
  }
  if (field.rows < 0 || field.cols < 0 || field.element_size < 0 || field.row_stride < 0 ||
      field.col_stride < 0) {
    refuse(field, name, "has a size or stride out of range");
  }
  if (product(field.rows, field.row_stride) < 0 || product(field.cols, field.col_stride) < 0 ||
      product(field.rows, product(field.cols, field.element_size)) < 0 ||
      product(field.cols, field.element_size) < 0) {
    refuse(field, name, "is larger than any memory");
  }
  if (field.rows > 0 && field.cols > 0) {
    require_pointer(field.data, name);
  }
}

void require_distinct_elements(const kinplace_field& field) {
  if ((field.rows > 1 && field.cols > 0 && field.row_stride < field.element_size) ||
      (field.cols > 1 && field.col_stride < field.element_size)) {
    refuse(field, "out", "has elements that overlap");
  }
}

std::byte* bytes_of(const kinplace_field& field) {
  return static_cast<std::byte*>(const_cast<void*>(field.data));
}

template <class Byte>
BasicAnyField<Byte> any_view(const kinplace_field& field, const char* name) {
  require_view(field, name);
  BasicAnyField<Byte> view(bytes_of(field), field.rows, field.element_size);
  view.cols = field.cols;
  view.row_stride = field.row_stride;
  view.col_stride = field.col_stride;
  return view;
}

template <class Byte>
BasicNumberField<Byte> number_view(const kinplace_field& field, const char* name) {
  const BasicAnyField<Byte> bytes = any_view<Byte>(field, name);
  const std::int64_t code = field.holds_doubles;
  const Index size = code == KINPLACE_FLOATS ? sizeof(float) : sizeof(double);
  if (code < KINPLACE_DOUBLES || code > KINPLACE_INTEGERS || field.element_size != size) {
    refuse(field, name, "must be a field of doubles, floats or 64-bit integers");
  }
  if (field.row_stride % size != 0 || field.col_stride % size != 0) {
    refuse(field, name, "needs strides that are whole numbers of its elements");
  }
  constexpr std::array types{NumberType::float64, NumberType::float32, NumberType::int64};
  return {bytes, types[code - KINPLACE_DOUBLES]};
}

MatrixView<double> double_view(const kinplace_field& field, const char* name) {
  require_view(field, name);
  if (field.holds_doubles != KINPLACE_DOUBLES) {
    refuse(field, name, "must be a field of doubles");
  }
  return number_view<std::byte>(field, name).as<double>();
}

kinplace_field holding(std::int64_t type, kinplace_field field) {
  field.holds_doubles = type;
  return field;
}

}  // namespace

AnyConstField any_input(const kinplace_field& field, const char* name) {
  return any_view<const std::byte>(field, name);
}

AnyField any_output(const kinplace_field& field) {
  const AnyField view = any_view<std::byte>(field, "out");
  require_distinct_elements(field);
  return view;
}

ConstNumberField number_input(const kinplace_field& field, const char* name) {
  return number_view<const std::byte>(field, name);
}

NumberField number_output(const kinplace_field& field) {
  const NumberField view = number_view<std::byte>(field, "out");
  require_distinct_elements(field);
  return view;
}

MatrixView<const double> double_input(const kinplace_field& field, const char* name) {
  return double_view(field, name);
}

MatrixView<double> double_output(const kinplace_field& field) {
  const auto view = double_view(field, "out");
  require_distinct_elements(field);
  return view;
}

Values::Values(const kinplace_field& field, const char* name) : count(field.rows) {
  require_view(field, name);
  element_size = field.cols * field.element_size;
  if ((field.rows > 1 && field.row_stride != element_size) ||
      (field.rows > 0 && field.cols > 1 && field.col_stride != field.element_size)) {
    refuse(field, name, "must lie row after row, with no gaps");
  }
  bytes = {bytes_of(field), static_cast<std::size_t>(count * element_size)};
}

Migration::Room Values::as_room() {
  return {this, [](void* context, Index needed) -> void* {
            const auto& self = *static_cast<const Values*>(context);
            require_count(self.count, needed, "out");
            return self.bytes.data();
          }};
}

std::vector<Index> offsets_of(std::int64_t entity_count, const std::int64_t* counts) {
  std::vector<Index> offsets{0};
  for (const std::int64_t count : checked(counts, entity_count, "counts")) {
    require_range(count, 0, INT64_MAX - offsets.back(), "a count");
    offsets.push_back(offsets.back() + count);
  }
  return offsets;
}

RaggedCopy::RaggedCopy(std::int64_t entity_count, const std::int64_t* counts,
                       const kinplace_field& values, const kinplace_field& out)
    : from(values, "values"), to(out, "out"), offsets(offsets_of(entity_count, counts)) {
  require_count(to.element_size, from.element_size, "in bytes, a row of out");
}

void RaggedCopy::through(const Migration& migration) {
  offsets = migration.migrate_ragged(offsets, from.bytes, from.element_size, to.as_room());
}

Op operation(int op) {
  require_range(op, KINPLACE_SUM, KINPLACE_MEAN, "op");
  return static_cast<Op>(op);
}

std::optional<int> chosen_root(int root) {
  return root == KINPLACE_ALL_RANKS ? std::nullopt : std::optional(root);
}

}  // namespace kinplace::c_api

kinplace_field kinplace_elements(const void* data, int64_t rows, int64_t cols,
                                 int64_t element_size) {
  return {.data = data,
          .rows = rows,
          .cols = cols,
          .element_size = element_size,
          .row_stride = kinplace::c_api::product(cols, element_size),
          .col_stride = element_size,
          .holds_doubles = 0};
}

kinplace_field kinplace_doubles(const double* data, int64_t rows, int64_t cols) {
  return kinplace::c_api::holding(KINPLACE_DOUBLES,
                                  kinplace_elements(data, rows, cols, sizeof *data));
}

kinplace_field kinplace_floats(const float* data, int64_t rows, int64_t cols) {
  return kinplace::c_api::holding(KINPLACE_FLOATS,
                                  kinplace_elements(data, rows, cols, sizeof *data));
}

kinplace_field kinplace_integers(const int64_t* data, int64_t rows, int64_t cols) {
  return kinplace::c_api::holding(KINPLACE_INTEGERS,
                                  kinplace_elements(data, rows, cols, sizeof *data));
}

#include "operations/exact_total.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include <fmt/format.h>

#include "partition/scramble.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::detail {
namespace {

/// Implements the MPI operation. It works on copies, because MPI's buffers may be unaligned.
void merge_summaries(void* in, void* into, int* count, MPI_Datatype* /*type*/) {
  for (int i = 0; i < *count; ++i) {
    std::array<Summary, 2> both;
    std::byte* const target = static_cast<std::byte*>(into) + i * sizeof(Summary);
    std::memcpy(static_cast<void*>(&both[0]), target, sizeof(Summary));
    std::memcpy(static_cast<void*>(&both[1]), static_cast<std::byte*>(in) + i * sizeof(Summary),
                sizeof(Summary));
    both[0].merge(both[1]);
    std::memcpy(target, &both[0], sizeof(Summary));
  }
}

/// MPI's datatype for a Summary, and the operation that merges two of them. Making them takes
/// longer than a reduction, so they are made once, and freed when MPI_Finalize ends MPI_COMM_SELF.
struct SummaryType {
  static const SummaryType& get() {
    static SummaryType only;
    return only;
  }

  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op merge = MPI_OP_NULL;

 private:
  SummaryType() {
    check(MPI_Type_contiguous(sizeof(Summary), MPI_BYTE, &type));
    check(MPI_Type_commit(&type));
    check(MPI_Op_create(merge_summaries, 1, &merge));
    int key = MPI_KEYVAL_INVALID;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &key, nullptr));
    check(MPI_Comm_set_attr(MPI_COMM_SELF, key, this));
    check(MPI_Comm_free_keyval(&key));
  }

  static int release(MPI_Comm /*comm*/, int /*key*/, void* self, void* /*state*/) {
    MPI_Op_free(&static_cast<SummaryType*>(self)->merge);
    return MPI_Type_free(&static_cast<SummaryType*>(self)->type);
  }
};

/// Returns the sum rounded to T, if both ends of its error interval round alike.
template <class T>
std::optional<T> certain_sum(const Estimate& sum) {
  if (sum.error_bound == 0) {
    return rounded_to<T>(PairSum{sum.high, sum.low});
  }
  if (std::is_integral_v<T> || !std::isfinite(sum.error_bound + sum.high + sum.low)) {
    return std::nullopt;
  }
  // The margin still covers the bound after it has been added to `low` and rounded.
  const double reach = 4 * sum.error_bound + std::abs(sum.low) * 0x1p-50;
  const T least = rounded_to<T>(PairSum{sum.high, sum.low - reach});
  const T most = rounded_to<T>(PairSum{sum.high, sum.low + reach});
  return least == most && least != 0 ? std::optional(least) : std::nullopt;
}

void add_integer(LongDot& sum, Int128 term) {
  const Uint128 magnitude = term < 0 ? -static_cast<Uint128>(term) : term;
  sum.add_scaled(static_cast<std::uint64_t>(magnitude), 0, term < 0);
  sum.add_scaled(static_cast<std::uint64_t>(magnitude >> 64), 64, term < 0);
}

}  // namespace

void Summary::add(const Estimate& other) {
  const double carried = add_and_get_error(sum.high, other.high);
  const double lost = std::abs(add_and_get_error(sum.low, other.low));
  const double more = std::abs(add_and_get_error(sum.low, carried));
  sum.error_bound = (sum.error_bound + other.error_bound) + (lost + more);
}

void Summary::merge(const Summary& other) {
  add(other.sum);
  count += other.count;
  best = std::min(best, other.best);
  signature = signature == other.signature ? signature : 0;
}

template <class T>
void SumTerms<T>::add_to(Summary& own) const {
  own.count += x.rows() * x.cols();
  if constexpr (std::is_floating_point_v<T>) {
    own.add(estimate_sum(device, x, y));
  } else {
    try {
      const auto [high, low] = halves_of(y ? dot(device, x, *y) : reduce(device, x, Op::sum));
      own.add({high, low, 0});
    } catch (const OverflowError&) {
      own.add({});  // other ranks may cancel this one's sum, so the second reduction decides
    }
  }
}

template <class T>
LongDot SumTerms<T>::exactly() const {
  if (device.kind() != DeviceKind::cpu) {
    return unrounded_sum(device, x, y);
  }
  LongDot sum;
  if constexpr (std::is_same_v<T, double>) {
    if (!y) {
      for (const double term : reduce_all(device, {.x = x}, Op::sum).terms(0)) {
        sum.add(term);
      }
      return sum;
    }
  }
  for (Index row = 0; row < x.rows(); ++row) {
    for (Index col = 0; col < x.cols(); ++col) {
      const T factor = y ? (*y)(row, col) : 1;
      if constexpr (std::is_integral_v<T>) {
        add_integer(sum, Int128{x(row, col)} * factor);
      } else {
        sum.add_product(x(row, col), factor);
      }
    }
  }
  return sum;
}

ExactTotal::ExactTotal(MPI_Comm comm, std::string_view call, NumberType type, Op op, Index cols,
                       std::optional<int> root)
    : comm_(comm),
      call_(call),
      arguments_{{{number_type_subject, type},
                  {"the operation", op},
                  {"the count of columns", cols},
                  {"the root, which is -1 for none", root.value_or(-1)}}} {
  std::uint64_t hash = std::hash<std::string_view>{}(call);
  for (const Argument& argument : arguments_) {
    hash = scramble(hash + static_cast<Index>(argument.value));
  }
  all_.signature = hash | 1;
}

void ExactTotal::reduce() {
  const SummaryType& mpi = SummaryType::get();
  const Summary own = all_;
  check(MPI_Allreduce(&own, &all_, 1, mpi.type, mpi.merge, comm_));
}

void ExactTotal::start() {
  const SummaryType& mpi = SummaryType::get();
  check(
      MPI_Iallreduce(MPI_IN_PLACE, &all_, 1, mpi.type, mpi.merge, comm_, started_.emplace().add()));
}

const Summary& ExactTotal::finish() {
  if (started_) {
    started_->wait();
  }
  if (all_.signature == 0) {
    Agreement agreement(call_, arguments_, error_);
    agreement.merge_all(comm_);
    agreement.enforce(comm_, arguments_, error_);
  }
  return all_;
}

template <class T>
T ExactTotal::finish_sum(Op op, const std::function<LongDot()>& exactly) {
  if (const std::optional<T> sum = certain_sum<T>(finish().sum)) {
    return finished(op, *sum, all_.count);
  }
  LongDot sum;
  error_.attempt([&] { sum = exactly(); });
  error_.raise_everywhere(comm_);
  sum.carry();
  check(MPI_Allreduce(MPI_IN_PLACE, sum.words(), LongDot::word_count, MPI_INT64_T, MPI_SUM, comm_));
  return finished(op, rounded_to<T>(sum), all_.count);
}

template struct SumTerms<float>;
template struct SumTerms<double>;
template struct SumTerms<std::int64_t>;
template float ExactTotal::finish_sum(Op, const std::function<LongDot()>&);
template double ExactTotal::finish_sum(Op, const std::function<LongDot()>&);
template std::int64_t ExactTotal::finish_sum(Op, const std::function<LongDot()>&);

ColumnTotals::ColumnTotals(Op op, Index width)
    : op_(op),
      width_(width),
      column_words_(op == Op::sum ? LongSum::word_count : 1),
      words_(std::min(width, batch) * column_words_) {}

void ColumnTotals::write_words(Index col, std::int64_t* words) const {
  LongSum sum;
  std::int64_t key = worst_key;
  for (Index at = col; at < std::ssize(terms_); at += width_) {
    sum.add(terms_[at]);
    key = std::min(key, extreme_key(op_, terms_[at]));
  }
  sum.carry();
  std::copy_n(op_ == Op::sum ? sum.words() : &key, column_words_, words);
}

void ColumnTotals::reduce(MPI_Comm comm, std::optional<int> root, std::span<double> totals) {
  const Waiting waiting;
  const bool is_receiver = !root || *root == rank_in(comm);
  MPI_Op merge = op_ == Op::sum ? MPI_SUM : MPI_MIN;
  for (Index first = 0; first < width_; first += batch) {
    const Index count = std::min(batch, width_ - first);
    for (Index col = 0; col < count; ++col) {
      write_words(first + col, &words_[col * column_words_]);
    }
    void* const parts = is_receiver ? MPI_IN_PLACE : words_.data();
    void* const whole = is_receiver ? words_.data() : nullptr;
    const auto words = static_cast<int>(count * column_words_);
    check(root ? MPI_Reduce(parts, whole, words, MPI_INT64_T, merge, *root, comm)
               : MPI_Allreduce(parts, whole, words, MPI_INT64_T, merge, comm));
    for (Index col = 0; col < count && is_receiver; ++col) {
      LongSum sum;
      std::copy_n(&words_[col * column_words_], column_words_, sum.words());
      totals[first + col] =
          op_ == Op::sum ? sum.rounded() : extreme_value<double>(op_, words_[col]);
    }
  }
}

void require_root(std::optional<int> root, int ranks) {
  if (root && (*root < 0 || *root >= ranks)) {
    throw ShapeError(fmt::format("the root is {}, but the ranks are 0 to {}", *root, ranks - 1));
  }
}

}  // namespace kinplace::detail

#include <algorithm>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <kinplace/runtime/assembly.hpp>

#include "assembly/card_ghost_return.hpp"
#include "assembly/combining.hpp"
#include "distribution/row_set.hpp"
#include "distribution/snapshot.hpp"
#include "runtime/agreement.hpp"

namespace kinplace {
namespace detail {

/// Sends the ghosts' rows to their owners. Most rows are a ghost on one rank only, and the exact
/// sum of two numbers is their plain sum, so only the others need an accumulator.
class GhostReturn {
 public:
  GhostReturn(const DistributionData& data, const NumberField& field, Op op)
      : made_for_(data, "ReverseHalo"), field_(field), ghosts_(read_only(field)), op_(op) {
    require_agreement(data.comm.get(), "ReverseHalo",
                      {{"the count of columns", field.cols},
                       {number_type_subject, field.type},
                       {"the operation", op}},
                      [&] {
                        const Index rows = data.share.row_count();
                        require_combining(op);
                        require_field("the field, with its ghosts,", ghosts_, {rows, rows},
                                      made_for_.device());
                        require_apart(rows_of(ghosts_, 0, 0), ghosts_);
                        prepare(data);
                      });
    made_for_.expect_copies(on_card_.has_value());
  }

  GhostReturn(const GhostReturn&) = delete;
  GhostReturn& operator=(const GhostReturn&) = delete;

  /// Lets an exchange in progress end, without touching the field.
  ~GhostReturn() {
    DeferredError dropped;
    if (is_under_way_) {
      dropped.attempt([&] { requests().block(); });
    }
  }

  void begin() {
    made_for_.require_current();
    if (is_under_way_) {
      throw std::logic_error("this ReverseHalo's last exchange has not been waited for");
    }
    if (on_card_) {
      made_for_.copy([&] { on_card_->pack(ghosts_); });
      on_card_->messages().start();
    } else {
      made_for_.copy([&] { gather_rows(made_for_.device(), ghosts_, packed_rows_, sent_.data()); });
      start_transfer(made_for_.comm(), routes_.to_owners,
                     sent_.empty() ? ghosts_.data : sent_.data(), routes_.to_ghosts,
                     received_.data(), row_bytes(field_), requests_);
    }
    is_under_way_ = true;
  }

  void wait() {
    if (!std::exchange(is_under_way_, false)) {
      throw std::logic_error("this ReverseHalo has no exchange to wait for");
    }
    requests().block();
    if (field_.type == NumberType::int64 && op_ == Op::sum) {
      made_for_.comm().together(
          [&] { on_card_ ? on_card_->require_no_overflow() : require_no_overflow(); });
    }
    made_for_.copy([&] {
      on_card_ ? on_card_->combine(op_) : field_.visit([&](auto field) { combine_all(field); });
    });
  }

 private:
  /// A row that is a ghost on one other rank, and the position of that ghost among the arrivals.
  struct Single {
    std::int32_t row = 0;
    std::int32_t arrival = 0;
  };

  /// Consecutive singles whose rows and arrivals both follow each other, so a vector loop applies.
  struct Run {
    Single first;
    Index count = 0;
  };

  [[nodiscard]] Requests& requests() {
    return on_card_ ? on_card_->messages().requests() : requests_;
  }

  void prepare(const DistributionData& data) {
    routes_ = HaloRoutes(data.halo);
    const std::vector<std::int32_t>& rows = routes_.rows;
    ghosts_ = rows_of(ghosts_, data.share.entity_count(), std::ssize(data.share.ghosts));
    const RowSet targets(field_.rows, [&](const auto& add) { std::ranges::for_each(rows, add); });
    const Lists<std::int32_t> arrivals(std::ssize(targets.members()), [&](const auto& add) {
      for (std::int32_t arrival = 0; arrival < std::ssize(rows); ++arrival) {
        add(targets.position(rows[arrival]), arrival);
      }
    });
    if (ResidentKernels* const card = card_of(made_for_.device(), read_only(field_))) {
      on_card_.emplace(*card, made_for_.comm(), routes_, arrivals, field_);
    } else {
      prepare_host(arrivals);
    }
  }

  void prepare_host(const Lists<std::int32_t>& arrivals) {
    received_.resize(routes_.rows.size() * row_bytes(field_));
    if (!is_dense(ghosts_)) {
      packed_rows_.resize(ghosts_.rows);
      std::iota(packed_rows_.begin(), packed_rows_.end(), 0);
      sent_.resize(ghosts_.rows * row_bytes(field_));
    }
    for (Index target = 0; target < arrivals.count(); ++target) {
      if (arrivals[target].size() == 1) {
        singles_.push_back({routes_.rows[arrivals[target][0]], arrivals[target][0]});
      } else {
        std::ranges::copy(arrivals[target], std::back_inserter(others_.items));
        others_.close();
      }
    }
    if (is_dense(field_)) {
      extract_runs();
    }
  }

  void extract_runs() {
    constexpr Index shortest_run = 32;
    std::vector<Single> rest;
    for (auto first = singles_.begin(); first != singles_.end();) {
      const auto last = std::adjacent_find(first, singles_.end(), [](Single a, Single b) {
        return b.row != a.row + 1 || b.arrival != a.arrival + 1;
      });
      const auto end = last == singles_.end() ? last : last + 1;
      if (end - first >= shortest_run) {
        runs_.push_back({*first, end - first});
      } else {
        rest.insert(rest.end(), first, end);
      }
      first = end;
    }
    singles_ = std::move(rest);
  }

  void require_no_overflow() const {
    const MatrixView<Index> field = field_.as<Index>();
    bool overflows = false;
    const auto check = [&](Index own, Index other) {
      overflows |= __builtin_add_overflow(own, other, &own);
    };
    for_each_pair(field, check, check);
    require_fit(!overflows);
    combine_others(field, [](Index /*element*/, Index /*result*/) {});
  }

  template <class T>
  void combine_all(MatrixView<T> field) const {
    if (op_ == Op::sum) {
      combine_pairs<Op::sum>(field);
    } else if (op_ == Op::min) {
      combine_pairs<Op::min>(field);
    } else {
      combine_pairs<Op::max>(field);
    }
    combine_others(field, [](T& element, T result) { element = result; });
  }

  template <Op Operation, class T>
  void combine_pairs(MatrixView<T> field) const {
    for_each_pair(
        field, [](T& own, T other) { own = combine_pair<Operation>(own, other); },
        [](T& own, T other) { own = combine_lone_pair<Operation>(own, other); });
  }

  /// Calls visit(element, arrived) for the adjacent elements of the rows that have one arrival, and
  /// `visit_lone` for their other elements.
  template <class T, class Visit, class VisitLone>
  void for_each_pair(MatrixView<T> field, const Visit& visit, const VisitLone& visit_lone) const {
    const auto* const received = reinterpret_cast<const T*>(received_.data());
    const Index width = field.cols();
    const auto visit_dense = [&](Single first, Index count) {
      T* const own = field.data() + first.row * field.row_stride();
      const T* const other = received + first.arrival * width;
      for (Index i = 0; i < count; ++i) {
        visit(own[i], other[i]);
      }
    };
    for (const Run& run : runs_) {
      visit_dense(run.first, run.count * width);
    }
    if (width > 1 && field.col_stride() == 1) {
      std::ranges::for_each(singles_, [&](Single single) { visit_dense(single, width); });
      return;
    }
    const auto visit_column = [&](T* own, auto own_stride, const T* other, auto other_stride) {
#pragma GCC unroll 4
      for (const auto [row, arrival] : singles_) {
        visit_lone(own[row * own_stride], other[arrival * other_stride]);
      }
    };
    if (constexpr std::integral_constant<Index, 1> one; width == 1 && field.row_stride() == 1) {
      visit_column(field.data(), one, received, one);
      return;
    }
    for (Index col = 0; col < width && !singles_.empty(); ++col) {
      visit_column(&field(0, col), field.row_stride(), received + col, width);
    }
  }

  /// Calls store(element, result) for the elements of the rows in `others_`.
  template <class T, class Store>
  void combine_others(MatrixView<T> field, const Store& store) const {
    const auto* const received = reinterpret_cast<const T*>(received_.data());
    for (Index target = 0; target < others_.count(); ++target) {
      const std::span<const std::int32_t> arrivals = others_[target];
      for (Index col = 0; col < field.cols(); ++col) {
        T& element = field(routes_.rows[arrivals[0]], col);
        store(element, combine_values(op_, element, arrivals, [&](std::int32_t arrival) {
                return received[arrival * field.cols() + col];
              }));
      }
    }
  }

  Snapshot made_for_;
  HaloRoutes routes_;
  NumberField field_;
  AnyConstField ghosts_;
  Op op_;
  std::optional<CardGhostReturn> on_card_;
  std::vector<Run> runs_;
  std::vector<Single> singles_;  ///< Those that are in no run.
  Lists<std::int32_t> others_;   ///< The arrivals for each row that has several.
  // These two are empty if MPI sends straight from the ghosts' rows.
  std::vector<std::int32_t> packed_rows_;
  std::vector<std::byte> sent_;
  std::vector<std::byte> received_;
  bool is_under_way_ = false;
  Requests requests_;
};

}  // namespace detail

ReverseHalo::ReverseHalo(const Distribution& distribution, NumberField field, Op op)
    : exchange_(std::make_unique<detail::GhostReturn>(distribution.data(), field, op)) {}

ReverseHalo::ReverseHalo(ReverseHalo&& other) noexcept = default;
ReverseHalo& ReverseHalo::operator=(ReverseHalo&& other) noexcept = default;
ReverseHalo::~ReverseHalo() = default;

void ReverseHalo::begin() {
  exchange_->begin();
}

void ReverseHalo::wait() {
  exchange_->wait();
}

}  // namespace kinplace

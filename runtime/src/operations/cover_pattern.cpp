#include "operations/cover_pattern.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>

#include "distribution/id_table.hpp"
#include "mpi/all_to_all.hpp"
#include "runtime/memory_limits.hpp"

namespace kinplace::detail {
namespace {

class RanksOfCommunicator : public CoverRanks {
 public:
  explicit RanksOfCommunicator(const Communicator& comm)
      : comm_(comm), memory_(memory_share(Communicator::on_host(comm.get()), memory_limits())) {}

  [[nodiscard]] int rank() const override { return comm_.rank(); }
  [[nodiscard]] int size() const override { return comm_.size(); }
  void together(const std::function<void()>& work) const override { comm_.together(work); }
  [[nodiscard]] Index sum_before(Index count) const override {
    return detail::sum_before(comm_, count);
  }

  void require_room(Index ranges) const override {
    // A range is also copied into messages and into the pattern, where it may split in three.
    constexpr Index bytes_per_range = 48;
    if (ranges * bytes_per_range > memory_) {
      throw InputError(fmt::format(
          "so many entities have several parents that listing their descendants would outgrow a "
          "rank's {} MiB of memory; use more hosts, or reduce over a part of the hierarchy",
          memory_ >> 20));
    }
  }

  bool exchange(const std::vector<Words>& outboxes, Words& inbox) const override {
    if (comm_.combine(Index{!std::ranges::all_of(outboxes, &Words::empty)}, MPI_MAX) == 0) {
      return false;
    }
    inbox = exchange_all(comm_, outboxes);
    return true;
  }

 private:
  const Communicator& comm_;
  Index memory_;
};

Covers covers_of(const DistributionData& data) {
  if (data.entity_count > std::numeric_limits<std::int32_t>::max()) {
    throw InputError("subtrees with several parents can be reduced for fewer than 2^31 entities");
  }
  const std::vector<Address> parents = data.comm.together([&] {
    std::vector<Address> addresses(data.share.parent_places.size());
    std::ranges::transform(data.share.parent_places, addresses.begin(),
                           [](Place place) { return Address{place.rank, place.row}; });
    return addresses;
  });
  return find_covers(RanksOfCommunicator(data.comm), data.share.entity_count(),
                     data.share.families(), parents);
}

/// Returns a table of the rows in `words`.
RangeTable table_of(Op op, const std::vector<Index>& words, Index width) {
  return {op, std::ssize(words) / width, width,
          [&](Index row, Index* to) { std::copy_n(&words[row * width], width, to); }};
}

}  // namespace

CoverPattern::CoverPattern(const DistributionData& data)
    : comm_(data.comm),
      block_(static_cast<std::int32_t>((data.entity_count - 1) / comm_.size() + 1)) {
  Covers covers = covers_of(data);
  to_positions_ = Router(comm_, data.share.entity_count(),
                         [&](Index row) { return covers.positions[row] / block_; });
  const std::vector<std::int32_t> arrivals =
      to_positions_.deliver([&](Index row) { return covers.positions[row] % block_; });
  const std::vector<RowRange> pieces = comm_.together([&] {
    arrival_at_.resize(arrivals.size());
    for (std::int32_t arrival = 0; arrival < std::ssize(arrivals); ++arrival) {
      arrival_at_[arrivals[arrival]] = arrival;
    }
    return split_covers(data.pattern, covers);
  });
  to_pieces_ =
      Router(comm_, std::ssize(pieces), [&](Index at) { return pieces[at].begin / block_; });
  asked_ = to_pieces_.deliver([&](Index at) {
    const std::int32_t first = pieces[at].begin / block_ * block_;
    return RowRange{pieces[at].begin - first, pieces[at].end - first};
  });
  comm_.together([&] {
    std::vector<std::int32_t> answer_of(pieces.size());
    for (std::int32_t answer = 0; answer < std::ssize(pieces); ++answer) {
      answer_of[to_pieces_.order()[answer]] = answer;
    }
    for (RowRange& range : answer_ranges_.items) {
      range = {answer_of[range.begin], answer_of[range.begin] + 1};
    }
  });
}

std::vector<RowRange> CoverPattern::split_covers(const Pattern& pattern, Covers& covers) {
  IdTable numbers;
  std::vector<RowRange> pieces;
  const auto add_piece = [&](std::int32_t begin, std::int32_t end) {
    if (const std::int32_t first = begin / block_ * block_; begin / block_ == comm_.rank()) {
      own_ranges_.items.push_back({begin - first, end - first});
      return;
    }
    const auto [number, is_new] = numbers.insert(std::int64_t{begin} << 32 | end);
    answer_ranges_.items.push_back({number, number + 1});
    if (is_new) {
      pieces.push_back({begin, end});
    }
  };
  for (const std::int32_t row : pattern.parent_rows) {
    Index& size = sizes_.emplace_back();
    for (const auto& [begin, end] : std::exchange(covers.ranges[row], {})) {
      const std::int32_t first_rank = begin / block_;
      const std::int32_t last_rank = (end - 1) / block_;
      size += end - begin;
      add_piece(std::max(begin, last_rank * block_), end);
      if (first_rank < last_rank) {
        add_piece(begin, (first_rank + 1) * block_);
        rank_ranges_.items.push_back({first_rank + 1, last_rank});
      }
    }
    own_ranges_.close();
    answer_ranges_.close();
    rank_ranges_.close();
  }
  return pieces;
}

template <class T>
void CoverPattern::reduce(MatrixView<const T> values, MatrixView<T> out, Op op,
                          ReduceReport& report) const {
  IntegerCode<T> code(op, values);
  for (std::int64_t& bound : code.bounds()) {
    bound = comm_.combine(bound, MPI_MAX);
  }
  const Index rows = comm_.combine(values.rows() + std::ssize(asked_), MPI_MAX) + comm_.size();
  for (Index col = 0, cols = 0; col < values.cols(); col += cols) {
    cols = code.batch(rows, values.cols() - col);
    reduce_batch(code, values.block(0, col, values.rows(), cols),
                 out.block(0, col, out.rows(), cols), op, report);
  }
  report.partials_sent += std::ssize(asked_);
}

template <class T>
void CoverPattern::reduce_batch(const IntegerCode<T>& code, MatrixView<const T> values,
                                MatrixView<T> out, Op op, ReduceReport& report) const {
  const Index cols = values.cols();
  const Index width = cols * code.words_per_value();
  const double waited = seconds_waited();
  const std::vector<T> placed = deliver_rows<T>(comm_, to_positions_, cols, [&](Index row, T* to) {
    for (Index col = 0; col < cols; ++col) {
      to[col] = values(row, col);
    }
  });
  RangeTable own;
  std::vector<Index> totals;
  comm_.together([&] {
    const MatrixView<const T> rows = row_major(placed, std::ssize(arrival_at_), cols);
    own = RangeTable(op, rows.rows(), width, [&](Index position, Index* to) {
      code.encode(rows, arrival_at_[position], to);
    });
    totals.resize(comm_.size() * width);
    own.combine({{{0, static_cast<std::int32_t>(rows.rows())}}}, &totals[comm_.rank() * width]);
  });
  Requests requests;
  check(MPI_Iallgather(MPI_IN_PLACE, 0, MPI_INT64_T, totals.data(), static_cast<int>(width),
                       MPI_INT64_T, comm_.get(), requests.add()));
  requests.wait();
  const std::vector<Index> answers =
      transfer_rows<Index>(comm_, to_pieces_.incoming(), to_pieces_.outgoing(), width,
                           [&](Index piece, Index* to) { own.combine({&asked_[piece], 1}, to); });
  comm_.together([&] {
    const RangeTable of_answers = table_of(op, answers, width);
    const RangeTable of_ranks = table_of(op, totals, width);
    std::vector<Index> words(width);
    for (Index parent = 0; parent < out.rows(); ++parent) {
      own.combine(own_ranges_[parent], words.data());
      of_answers.add(answer_ranges_[parent], words.data());
      of_ranks.add(rank_ranges_[parent], words.data());
      code.decode(words.data(), out, parent);
    }
  });
  report.exchange_seconds += seconds_waited() - waited;
}

template void CoverPattern::reduce(MatrixView<const float>, MatrixView<float>, Op,
                                   ReduceReport&) const;
template void CoverPattern::reduce(MatrixView<const double>, MatrixView<double>, Op,
                                   ReduceReport&) const;
template void CoverPattern::reduce(MatrixView<const Index>, MatrixView<Index>, Op,
                                   ReduceReport&) const;

}  // namespace kinplace::detail

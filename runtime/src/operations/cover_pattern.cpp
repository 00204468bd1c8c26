#include "operations/cover_pattern.hpp"

#include <algorithm>
#include <limits>
#include <optional>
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
    std::vector<std::int32_t> arrival_at(arrivals.size());
    for (std::int32_t arrival = 0; arrival < std::ssize(arrivals); ++arrival) {
      arrival_at[arrivals[arrival]] = arrival;
    }
    arrival_at_ = std::move(arrival_at);
    placed_rows_ = to_positions_.order();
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

/// A rank's own steps for one batch of columns in host memory.
template <class T>
struct CoverPattern::HostTables {
  /// Returns the words of each piece that was asked for, and then those of all the rank's values.
  std::vector<Index> answer(const ConstNumberField& placed) {
    own = RangeTable(job.op, placed.rows, width, [&](Index position, Index* to) {
      code.encode(placed.as<T>(), pattern.arrival_at_.on_host()[position], to);
    });
    std::vector<Index> words((pattern.asked_.size() + 1) * width);
    for (std::size_t piece = 0; piece < pattern.asked_.size(); ++piece) {
      own.combine({&pattern.asked_[piece], 1}, &words[piece * width]);
    }
    own.combine({{{0, static_cast<std::int32_t>(placed.rows)}}}, &words[words.size() - width]);
    return words;
  }

  void finish(const std::vector<Index>& answers, const std::vector<Index>& totals) const {
    const RangeTable of_answers = table_of(job.op, answers, width);
    const RangeTable of_ranks = table_of(job.op, totals, width);
    std::vector<Index> words(width);
    for (Index parent = 0; parent < job.out.rows; ++parent) {
      own.combine(pattern.own_ranges_[parent], words.data());
      of_answers.add(pattern.answer_ranges_[parent], words.data());
      of_ranks.add(pattern.rank_ranges_[parent], words.data());
      code.decode(words.data(), job.out.as<T>(), parent);
    }
  }

  const CoverPattern& pattern;
  const IntegerCode<T>& code;
  const SubtreeJob& job;
  Index width;
  RangeTable own{};
};

/// The same steps on a GPU.
struct CoverPattern::CardTables {
  std::vector<Index> answer(const ConstNumberField& placed) {
    own.emplace(*job.card,
                EncodeRows{code, number_rows(placed), pattern.arrival_at_.on(*job.card)});
    const CardArray<Index> on_card = own->combine(ranges().asked);
    std::vector<Index> words(on_card.size());
    job.card->download(std::as_writable_bytes(std::span(words)), on_card.data());
    return words;
  }

  void finish(const std::vector<Index>& answers, const std::vector<Index>& totals) const {
    const CardArray<Index> words = own->combine(ranges().own);
    CardTable(*job.card, code.is_sum, answers, width).add(ranges().answers, words);
    CardTable(*job.card, code.is_sum, totals, width).add(ranges().ranks, words);
    job.card->decode({code, words.data(), job.divisors, number_rows(job.out)});
  }

  [[nodiscard]] const KeptRanges& ranges() const {
    const auto keep = [&](const Lists<RowRange>& lists) {
      return CardRanges(*job.card, lists.items, lists.offsets);
    };
    return pattern.kept_.get(*job.card, [&] {
      std::vector<RowRange> asked = pattern.asked_;
      asked.push_back({0, static_cast<std::int32_t>(pattern.arrival_at_.size())});
      return KeptRanges{CardRanges(*job.card, asked), keep(pattern.own_ranges_),
                        keep(pattern.answer_ranges_), keep(pattern.rank_ranges_)};
    });
  }

  const CoverPattern& pattern;
  WordCode code;
  const SubtreeJob& job;
  Index width;
  std::optional<CardTable> own{};
};

void CoverPattern::reduce(const SubtreeJob& job, ReduceReport& report) const {
  job.values.visit([&](auto values) { reduce_as(values, job, report); });
  report.partials_sent += std::ssize(asked_);
}

template <class T>
void CoverPattern::reduce_as(MatrixView<const T> values, const SubtreeJob& job,
                             ReduceReport& report) const {
  IntegerCode<T> code(job.op, job.card == nullptr ? values : MatrixView<const T>());
  comm_.together([&] {
    if (job.card != nullptr && job.op == Op::sum) {
      std::ranges::copy(job.card->find_bounds(number_rows(job.values), false),
                        code.bounds().begin());
    }
  });
  combine_all(comm_, code.bounds(), MPI_MAX);
  const Index rows = comm_.combine(values.rows() + std::ssize(asked_), MPI_MAX) + comm_.size();
  const double waited = seconds_waited();
  for (Index col = 0, cols = 0; col < values.cols(); col += cols) {
    cols = code.batch(rows, values.cols() - col);
    const Index width = cols * code.words_per_value();
    const SubtreeJob part{columns_of(job.values, col, cols), columns_of(job.out, col, cols), job.op,
                          job.card, job.divisors};
    if (job.card != nullptr) {
      reduce_batch(CardTables{*this, code.layout(), part, width}, part, width);
    } else {
      reduce_batch(HostTables<T>{*this, code, part, width}, part, width);
    }
  }
  report.exchange_seconds += seconds_waited() - waited;
}

template <class Tables>
void CoverPattern::reduce_batch(Tables tables, const SubtreeJob& job, Index width) const {
  RowMessages placing;
  comm_.together([&] {
    placing = {comm_, job.card, to_positions_.outgoing(), to_positions_.incoming(), job.values};
    placing.pack(job.values, placed_rows_);
  });
  placing.start();
  placing.requests().wait();
  std::vector<Index> given;
  std::vector<Index> answers;
  std::vector<Index> totals;
  comm_.together([&] {
    given = tables.answer({placing.arrived(), job.values.type});
    answers.resize(item_count(to_pieces_.outgoing()) * width);
    totals.resize(comm_.size() * width);
  });
  Requests requests;
  check(MPI_Iallgather(&given[given.size() - width], static_cast<int>(width), MPI_INT64_T,
                       totals.data(), static_cast<int>(width), MPI_INT64_T, comm_.get(),
                       requests.add()));
  start_transfer(comm_, to_pieces_.incoming(), given.data(), to_pieces_.outgoing(), answers.data(),
                 width * Index{sizeof(Index)}, requests);
  requests.wait();
  comm_.together([&] { tables.finish(answers, totals); });
}

}  // namespace kinplace::detail

// Segments are sorted once into short, medium and long ones, so that the threads of a launch have
// like work. A long segment is cut into parts, whose tallies are merged level by level.
#include "cuda/host/kept_segments.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>
#include <vector>

#include "cuda/host/operands.hpp"

namespace kinplace::detail::cuda {
namespace {

/// The pieces of one launch.
struct Pass {
  Index first = 0;
  Index count = 0;
  Index positions = 0;
};

/// Returns whether each segment's rows follow each other in `x`, so that no list need be read.
bool has_only_runs(const Segments& segments) {
  for (Index segment = 0; segment < segments.count(); ++segment) {
    const Index begin = segments.offsets[segment];
    for (Index at = begin; at < segments.offsets[segment + 1]; ++at) {
      if (segments.row(at) != segments.row(begin) + at - begin) {
        return false;
      }
    }
  }
  return true;
}

class PiecePlan {
 public:
  PiecePlan(const Segments& segments, std::span<const std::int32_t> targets, bool by_rows) {
    constexpr Index longest_short = 32;
    const auto add_wholes = [&](Index shortest, Index longest) {
      Pass pass{.first = std::ssize(pieces)};
      for (Index segment = 0; segment < segments.count(); ++segment) {
        if (const Index size = segments.size(segment); size >= shortest && size <= longest) {
          const Index first = segments.offsets[segment];
          add(pass, by_rows && size > 0 ? segments.row(first) : first, size, targets[segment],
              std::ssize(pieces));
          numbers.push_back(static_cast<std::int32_t>(segment));
        }
      }
      return pass;
    };
    wholes = {add_wholes(0, longest_short), add_wholes(longest_short + 1, RowPiece::longest)};
    longs = add_wholes(RowPiece::longest + 1, segments.positions());
    cut_long_segments();
  }

  std::vector<RowPiece> pieces;
  std::vector<std::int32_t> numbers;  ///< The segment of each whole piece.
  std::array<Pass, 2> wholes;
  Pass longs;  ///< The whole long segments, which no launch reduces in one.
  /// The parts of the long segments, and then each level of merges. The last has the results.
  std::vector<Pass> levels;

 private:
  void add(Pass& pass, Index begin, Index size, Index target, Index whole) {
    pieces.push_back({static_cast<std::int32_t>(begin), static_cast<std::int32_t>(begin + size),
                      static_cast<std::int32_t>(target), static_cast<std::int32_t>(whole)});
    ++pass.count;
    pass.positions += size;
  }

  void cut_long_segments() {
    std::vector<RowPiece> rests(pieces.begin() + longs.first, pieces.end());
    const auto is_long = [](const RowPiece& rest) {
      return rest.end - rest.begin > RowPiece::longest;
    };
    for (bool is_last = rests.empty(); !is_last;) {
      is_last = std::ranges::none_of(rests, is_long);
      Pass& pass = levels.emplace_back(Pass{.first = std::ssize(pieces)});
      for (RowPiece& rest : rests) {
        const auto first_tally = static_cast<std::int32_t>(pass.count);
        for (Index at = rest.begin; at < rest.end; at += RowPiece::longest) {
          add(pass, at, least(RowPiece::longest, rest.end - at), is_last ? rest.target : pass.count,
              rest.whole);
        }
        rest.begin = first_tally;
        rest.end = static_cast<std::int32_t>(pass.count);
      }
    }
  }
};

/// Gives each further term the next free row of its cell, in an order that no race has decided.
void add_further(std::vector<FurtherTerm> terms, Partials& partials) {
  const Index width = partials.width();
  std::ranges::sort(terms, {}, [](FurtherTerm one) { return std::pair(one.cell, one.term); });
  std::map<Index, std::vector<double>> further;
  for (Index at = 0, row = 0; at < std::ssize(terms); ++at) {
    row = at > 0 && terms[at - 1].cell == terms[at].cell ? row + 1 : 0;
    std::vector<double>& rows = further[terms[at].cell / width];
    rows.resize(std::max(std::ssize(rows), (row + 1) * width), -0.0);
    rows[row * width + terms[at].cell % width] = terms[at].term;
  }
  for (const auto& [partial, rows] : further) {
    partials.add_further_row(partial, rows);
  }
}

class KeptSegments final : public CardSegments {
 public:
  KeptSegments(ResidentKernels& card, ResidentQueue queue, const Segments& segments,
               std::span<const std::int32_t> targets, bool by_rows)
      : queue_(queue),
        plan_(segments, targets, by_rows),
        pieces_(card, std::exchange(plan_.pieces, {})),
        numbers_(card, std::exchange(plan_.numbers, {})),
        list_(card, segments.rows.first(by_rows ? 0 : segments.rows.size())),
        partial_count_(std::ranges::count_if(targets, [](Index target) { return target < 0; })) {}

  [[nodiscard]] Partials reduce(const SegmentReduction& call) const override {
    Partials partials(combining_op(call.op), partial_count_, call.width);
    if (pieces_.size() > 0 && call.width > 0) {
      queue_.run([&](Stream& stream) { reduce_into(partials, stream, call); });
    }
    return partials;
  }

 private:
  using Notes = std::array<Word, SegmentJob::first_uncertain>;

  void reduce_into(Partials& partials, Stream& stream, const SegmentReduction& call) const {
    const bool is_sum = combining_op(call.op) == Op::sum;
    const Index cells = (plan_.longs.first + plan_.longs.count) * call.width;
    const std::span forms(partials.short_form(0), partials.short_forms().size());
    const Scratch<double> short_forms = stream.scratch<double>(std::ssize(forms));
    const Scratch<Word> notes = stream.scratch<Word>(is_sum ? Index{Notes().size()} + cells : 0);
    const SegmentJob job{.type = call.type,
                         .is_min = call.op == Op::min,
                         .is_mean = call.op == Op::mean,
                         .width = call.width,
                         .x = call.x,
                         .out = call.out,
                         .arrivals = call.arrivals,
                         .segments = numbers_.data(),
                         .list = list_.data(),
                         .pieces = pieces_.data(),
                         .short_forms = short_forms.get(),
                         .notes = notes.get()};
    if (is_sum) {
      stream.clear(notes.get(), sizeof(Notes));
      run_passes<SumTally>(stream, job);
      if (const Word uncertain = read_notes(stream, job)[SegmentJob::uncertain_count]) {
        add_further(settle(stream, job, static_cast<Index>(uncertain)), partials);
      }
    } else {
      run_passes<KeyTally>(stream, job);
    }
    stream.fetch(Block(forms), short_forms.get());
    stream.wait();
  }

  template <class Tally>
  void run_passes(Stream& stream, const SegmentJob& job) const {
    for (const Pass& pass : plan_.wholes) {
      launch<Tally>(stream, job, pass, nullptr, nullptr);
    }
    Scratch<Tally> below;
    for (const Pass& pass : plan_.levels) {
      const bool is_last = &pass == &plan_.levels.back();
      Scratch<Tally> made = stream.scratch<Tally>(is_last ? 0 : pass.count * job.width);
      launch<Tally>(stream, job, pass, below.get(), made.get());
      below = std::move(made);
    }
  }

  /// Shapes the teams so that a thread takes at least four rows, which it loads at once.
  template <class Tally>
  static void launch(Stream& stream, const SegmentJob& job, const Pass& pass, const Tally* from,
                     Tally* to) {
    const auto cols = std::bit_ceil<std::uint32_t>(least(job.width, warp_size));
    const Index wanted = pass.positions / std::max<Index>(4 * pass.count, 1);
    const auto lanes =
        std::bit_floor<std::uint32_t>(std::clamp<Index>(wanted, 1, warp_size / cols));
    stream.launch(ReduceRows<Tally>{job, pass.first, pass.count, std::countr_zero(lanes),
                                    std::countr_zero(cols), from, to},
                  pass.count * divide_up(job.width, cols) * cols * lanes);
  }

  static Notes read_notes(Stream& stream, const SegmentJob& job) {
    Notes notes{};
    stream.fetch(Block(std::span<Word>(notes)), job.notes);
    stream.wait();
    return notes;
  }

  /// Redoes the uncertain sums, and returns the further terms of the partial results.
  std::vector<FurtherTerm> settle(Stream& stream, SegmentJob job, Index uncertain) const {
    const Index long_cells = plan_.longs.count * job.width;
    const Scratch<LongSum> sums = stream.scratch<LongSum>(long_cells);
    const LongRows long_rows{sums.get(), plan_.longs.first};
    if (long_cells > 0) {
      const Pass& parts = plan_.levels.front();
      stream.clear(sums.get(), long_cells * Index{sizeof(LongSum)});
      stream.launch(AddLongRows{job, long_rows, parts.first, parts.count}, parts.count * job.width);
    }
    // A second turn makes the partial results again, if their terms needed more room.
    for (Index room = least(uncertain, partial_count_ * job.width);; job.out = {}) {
      const Scratch<FurtherTerm> further = stream.scratch<FurtherTerm>(room);
      stream.clear(job.notes + SegmentJob::further_count, sizeof(Word));
      stream.launch(SettleRows{job, long_rows, uncertain, further.get(), room}, uncertain);
      const Notes notes = read_notes(stream, job);
      if (notes[SegmentJob::overflow_count] > 0) {
        throw OverflowError("an exact sum does not fit in a 64-bit integer");
      }
      const auto count = static_cast<Index>(notes[SegmentJob::further_count]);
      if (count <= std::exchange(room, count)) {
        std::vector<FurtherTerm> terms(count);
        stream.fetch(Block(std::span(terms)), further.get());
        stream.wait();
        return terms;
      }
    }
  }

  ResidentQueue queue_;
  PiecePlan plan_;
  CardArray<RowPiece> pieces_;
  CardArray<std::int32_t> numbers_;
  CardArray<std::int32_t> list_;
  Index partial_count_;
};

/// Cuts the segments into pieces of a few strips, each of which one warp multiplies.
std::vector<Piece> strips_of(const Segments& segments) {
  constexpr Index longest = Index{4} * Strips<double>::rows;
  std::vector<Piece> pieces;
  for (Index segment = 0; segment < segments.count(); ++segment) {
    const Index end = segments.offsets[segment + 1];
    for (Index at = segments.offsets[segment]; at < end; at += longest) {
      pieces.push_back({at, least(at + longest, end), segment, segment});
    }
  }
  return pieces;
}

class KeptFamilies final : public CardFamilies {
 public:
  KeptFamilies(ResidentKernels& card, ResidentQueue queue, const Segments& segments)
      : queue_(queue), pieces_(card, strips_of(segments)), list_(card, segments.rows) {}

  void multiply(MatrixView<const double> x, const Factors& times,
                MatrixView<double> out) const override {
    if (pieces_.size() == 0) {
      return;
    }
    const Families<double> families{
        .all = {{in_place(x), list_.data()},
                in_place(times[0]),
                in_place(out),
                out.rows(),
                x.cols(),
                out.cols()},
        .factor_step = times.is_shared() ? 0 : times.rows() * times.cols()};
    queue_.run([&](Stream& stream) {
      stream.launch(MultiplyFamilies{families, {.count = pieces_.size(), .listed = pieces_.data()}},
                    pieces_.size() * divide_up(out.cols(), warp_size) * warp_size);
    });
  }

 private:
  ResidentQueue queue_;
  CardArray<Piece> pieces_;
  CardArray<std::int32_t> list_;
};

}  // namespace

std::shared_ptr<const CardSegments> kept_segments(ResidentKernels& card, ResidentQueue queue,
                                                  const Segments& segments,
                                                  std::span<const std::int32_t> targets) {
  if (!std::in_range<std::int32_t>(segments.positions() + segments.count())) {
    throw ShapeError("a GPU can keep fewer than 2^31 links and families; use more ranks");
  }
  return std::make_shared<KeptSegments>(card, queue, segments, targets, has_only_runs(segments));
}

std::shared_ptr<const CardFamilies> kept_families(ResidentKernels& card, ResidentQueue queue,
                                                  const Segments& segments) {
  return std::make_shared<KeptFamilies>(card, queue, segments);
}

}  // namespace kinplace::detail::cuda

// A level's lists are sorted into steps by their length, which sets how many threads share each. A
// large step is a launch of its own. Consecutive small steps share a launch of one block, with a
// barrier after each, so a deep and narrow hierarchy does not pay a launch for every level.
#include "cuda/host/gpu_lists.hpp"

#include <vector>

namespace kinplace::detail::cuda {
namespace {

void launch_on(const ResidentQueue& queue, const Launch& kernel, Index threads) {
  queue.run([&](Stream& stream) { stream.launch(kernel, threads); });
}

Index lanes_for_list(Index length) {
  return length <= 16 ? 1 : length <= 1024 ? warp_size : block_size;
}

/// Appends the lists of a level that have `lanes` threads each to `sorted`.
void append_lists(const TermLists& lists, Index level, Index lanes, TermLists& sorted) {
  for (Index list = lists.levels[level]; list < lists.levels[level + 1]; ++list) {
    const Index first = lists.offsets[list];
    const Index end = lists.offsets[list + 1];
    if (lanes_for_list(end - first) == lanes) {
      sorted.sources.insert(sorted.sources.end(), lists.sources.begin() + first,
                            lists.sources.begin() + end);
      if (!lists.links.empty()) {
        sorted.links.insert(sorted.links.end(), lists.links.begin() + first,
                            lists.links.begin() + end);
      }
      sorted.close_list(lists.targets[list]);
    }
  }
}

class KeptLists final : public CardLists {
 public:
  KeptLists(ResidentKernels& card, ResidentQueue queue, const TermLists& lists)
      : card_(card), queue_(queue), levels_(lists.levels) {
    TermLists sorted;
    for (Index level = 0; level + 1 < std::ssize(levels_); ++level) {
      for (const Index lanes : {1, warp_size, block_size}) {
        const Index first = std::ssize(sorted.targets);
        append_lists(lists, level, lanes, sorted);
        if (first < std::ssize(sorted.targets)) {
          steps_.push_back({first, std::ssize(sorted.targets), lanes});
        }
      }
      first_steps_.push_back(std::ssize(steps_));
    }
    card_steps_ = {card, steps_};
    targets_ = {card, sorted.targets};
    offsets_ = {card, sorted.offsets};
    sources_ = {card, sorted.sources};
    links_ = {card, sorted.links};
  }

  void round(Index first, Index end, Op op, const ListOperands& operands) const override {
    start(job_for(op, Pass::round, operands), first, end);
  }

  [[nodiscard]] bool sums_fit(Index level, const ListOperands& operands) const override {
    const CardArray<int> misfits = zeros(1);
    CombineLists job = job_for(Op::sum, Pass::check, operands);
    job.count = misfits.data();
    start(job, level, level + 1);
    return fetch(job.count) == 0;
  }

  [[nodiscard]] Partials partials(Index level, Op op, const ListOperands& operands) const override {
    Partials all(op, levels_[level + 1] - levels_[level], operands.width);
    const Index size = std::ssize(all.short_forms());
    if (size == 0) {
      return all;
    }
    const CardArray<double> short_forms(card_, size);
    // Two counters come before the depths and the starts.
    const CardArray<int> integers = zeros(2 + 2 * all.count());
    CombineLists job = job_for(op, Pass::short_forms, operands);
    job.operands.keeps = false;
    job.count = integers.data();
    job.leaving = {.short_forms = short_forms.data(),
                   .depths = job.count + 2,
                   .starts = job.count + 2 + all.count()};
    start(job, level, level + 1);
    card_.download(std::as_writable_bytes(std::span(all.short_form(0), size)), short_forms.data());
    if (const int count = op == Op::sum ? fetch(job.count) : 0; count > 0) {
      launch_on(queue_, PlaceFurtherRows{job.leaving, all.count(), job.count + 1}, all.count());
      add_further_rows(job, level, count, all);
    }
    return all;
  }

 private:
  using Pass = CombineLists::Pass;
  using Rule = CombineLists::Rule;

  /// A step is small if one block does it in about the time of a launch.
  static constexpr Index small_step = Index{4} * block_size;

  [[nodiscard]] CombineLists job_for(Op op, Pass pass, const ListOperands& operands) const {
    const Rule extreme = op == Op::min ? Rule::min : Rule::max;
    return {.rule = op == Op::sum ? Rule::sum : extreme,
            .pass = pass,
            .targets = targets_.data(),
            .offsets = offsets_.data(),
            .sources = sources_.data(),
            .links = links_.data(),
            .operands = operands};
  }

  void start(CombineLists job, Index first_level, Index end_level) const {
    const auto threads = [&](Index step) {
      return (steps_[step].end - steps_[step].first) * steps_[step].lanes * job.operands.width;
    };
    const Index end = job.operands.width == 0 ? 0 : first_steps_[end_level];
    for (Index first = first_steps_[first_level], next = 0; first < end; first = next) {
      next = first + 1;
      while (next < end && threads(first) <= small_step && threads(next) <= small_step) {
        ++next;
      }
      job.steps = card_steps_.data() + first;
      job.step_count = next - first;
      launch_on(queue_, job, job.step_count == 1 ? threads(first) : block_size);
    }
  }

  void add_further_rows(CombineLists job, Index level, Index count, Partials& all) const {
    const Index width = all.width();
    std::vector<double> rows(count * (width + 1));
    const CardArray<double> further(card_, std::ssize(rows));
    job.pass = Pass::further_rows;
    job.leaving.further = further.data();
    start(job, level, level + 1);
    card_.download(std::as_writable_bytes(std::span(rows)), further.data());
    for (Index at = 0; at < std::ssize(rows); at += width + 1) {
      all.add_further_row(static_cast<Index>(rows[at + width]), std::span(rows).subspan(at, width));
    }
  }

  [[nodiscard]] CardArray<int> zeros(Index count) const {
    CardArray<int> integers(card_, count);
    card_.clear(integers.data(), count * Index{sizeof(int)});
    return integers;
  }

  [[nodiscard]] int fetch(const int* on_card) const {
    int value = 0;
    card_.download(std::as_writable_bytes(std::span(&value, 1)), on_card);
    return value;
  }

  ResidentKernels& card_;
  ResidentQueue queue_;
  std::vector<Index> levels_;
  std::vector<Index> first_steps_{0};  ///< The first step of each level, then the end.
  std::vector<ListStep> steps_;
  CardArray<ListStep> card_steps_;
  CardArray<std::int32_t> targets_;
  CardArray<Index> offsets_;
  CardArray<std::int32_t> sources_;
  CardArray<std::int32_t> links_;
};

class GpuLists final : public ListKernels {
 public:
  GpuLists(ResidentKernels& card, ResidentQueue queue) : card_(card), queue_(queue) {}

  std::shared_ptr<const CardLists> keep(const TermLists& lists) override {
    return std::make_shared<KeptLists>(card_, queue_, lists);
  }

  void multiply(const SparseOperands& operands) override {
    launch_on(queue_, MultiplySparse{operands}, operands.count * operands.width);
  }

  void update(const ElementOperands& operands) override {
    launch_on(queue_, UpdateElements{operands}, operands.count);
  }

 private:
  ResidentKernels& card_;
  ResidentQueue queue_;
};

}  // namespace

std::unique_ptr<ListKernels> gpu_lists(ResidentKernels& card, ResidentQueue queue) {
  return std::make_unique<GpuLists>(card, queue);
}

}  // namespace kinplace::detail::cuda

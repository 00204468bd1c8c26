#include "sweeps/card_sweep.hpp"

#include <algorithm>

namespace kinplace::detail {
namespace {

constexpr Index bytes_of_double = sizeof(double);

void append_list(const SweepSchedule& schedule, Index position, std::int32_t target,
                 TermLists& lists) {
  for (Index at = schedule.offsets[position]; at < schedule.offsets[position + 1]; ++at) {
    lists.sources.push_back(schedule.sources[at]);
    lists.links.push_back(schedule.links[at]);
  }
  lists.close_list(target);
}

/// Joins the batches of each level, without their slots and the rows that have no sources.
TermLists lists_of_batches(const SweepSchedule& schedule,
                           std::span<const SweepSchedule::Batch> batches) {
  TermLists lists;
  for (const SweepSchedule::Batch& batch : batches) {
    for (Index at = batch.first; at < batch.end; ++at) {
      if (schedule.targets[at] >= 0 && schedule.offsets[at] < schedule.offsets[at + 1]) {
        append_list(schedule, at, schedule.targets[at], lists);
      }
    }
    lists.levels.resize(batch.level + 1);
    lists.close_level();
  }
  return lists;
}

/// Makes a level of each message's slots. No row depends on a slot, so they can wait until then.
TermLists lists_of_sends(const SweepSchedule& schedule, Index slot_count) {
  std::vector<Index> positions(slot_count);
  for (Index at = 0; at < std::ssize(schedule.targets); ++at) {
    if (schedule.targets[at] < 0) {
      positions[~schedule.targets[at]] = at;
    }
  }
  TermLists lists;
  for (const SweepSchedule::Message& message : schedule.sends) {
    for (std::int32_t slot = 0; slot < message.slots.count; ++slot) {
      append_list(schedule, positions[message.slots.first + slot], slot, lists);
    }
    lists.close_level();
  }
  return lists;
}

}  // namespace

CardSchedule::CardSchedule(ResidentKernels& card, const SweepLinks& links,
                           const SweepSchedule& schedule)
    : urgent(card.lists().keep(lists_of_batches(schedule, schedule.urgent))),
      local(card.lists().keep(lists_of_batches(schedule, schedule.local))),
      sent_rows(card, schedule.sent_rows),
      card_(card),
      links_(links) {
  if (schedule.sent_rows.empty() && !schedule.sends.empty()) {
    sends = card.lists().keep(lists_of_sends(schedule, item_count(links.outgoing(Direction::up))));
  }
}

const std::int32_t* CardSchedule::choices(const std::int32_t* matrix_of) {
  const std::span given(matrix_of, links_.child_of.size());
  const bool is_by_parent = matrix_of == links_.family_of.data();
  if (is_by_parent || matrix_of == links_.child_of.data()) {
    CardArray<std::int32_t>& kept = is_by_parent ? by_parent_ : by_child_;
    if (kept.size() == 0) {
      kept = {card_, given};
    }
    return kept.data();
  }
  if (!std::ranges::equal(given, last_choices_)) {
    last_choices_.clear();
    from_table_ = {card_, given, CardMemory::scratch};
    last_choices_.assign(given.begin(), given.end());
  }
  return from_table_.data();
}

CardSweep::CardSweep(const Device& device, const SweepLinks& links, Direction direction,
                     CardSchedule& schedule, const LinkSums& job)
    : card_(*device.backend().resident()),
      schedule_(schedule),
      op_(job.op),
      direction_(direction),
      operands_{.width = job.rows.cols(), .keeps = true} {
  operands_.terms = operands_.results = byte_rows(AnyField(job.rows));
  const Index short_rows = direction == Direction::up && op_ == Op::sum ? 2 : 1;
  short_forms_ = {card_, item_count(links.incoming(direction)) * short_rows * operands_.width};
  operands_.arrived = {.short_forms = short_forms_.data(), .short_rows = short_rows};
  if (!links.child_of.empty()) {
    take_factors(device, job, std::ssize(links.child_of));
  }
}

void CardSweep::take_factors(const Device& device, const LinkSums& job, Index link_count) {
  const auto on_card = [&](const double* data, Index count, CardArray<double>& copy) {
    if (device.backend().holds(data)) {
      return data;
    }
    copy = {card_, std::span(data, count), CardMemory::scratch};
    return static_cast<const double*>(copy.data());
  };
  LinkFactors& factors = operands_.factors;
  if (job.scalars != nullptr) {
    factors.scalars = on_card(job.scalars, link_count, scalars_);
  }
  if (job.times) {
    const Index size = operands_.width * operands_.width;
    const MatrixView<const double> first = (*job.times)[0];
    const double* const data = on_card(first.data(), job.times->count() * size, matrices_);
    factors.matrices = byte_rows(AnyConstField(MatrixView<const double>(
        {}, data, first.rows(), first.cols(), first.row_stride(), first.col_stride())));
    factors.matrix_step = size * bytes_of_double;
    factors.matrix_of = job.matrix_of == nullptr ? nullptr : schedule_.choices(job.matrix_of);
  }
}

void CardSweep::compute(std::span<const SweepSchedule::Batch> batches, bool are_urgent) {
  if (!batches.empty()) {
    const CardLists& lists = are_urgent ? *schedule_.urgent : *schedule_.local;
    lists.round(batches.front().level, batches.back().level + 1, op_, operands_);
  }
}

Partials CardSweep::leaving(Index number, const Route& slots) {
  if (direction_ == Direction::up) {
    return schedule_.sends->partials(number, op_, operands_);
  }
  const Index width = operands_.width;
  Partials rows(Op::min, slots.count, width);  // one row each
  const CardArray<double> packed(card_, slots.count * width);
  card_.copy_rows({.from = operands_.terms,
                   .from_list = schedule_.sent_rows.data() + slots.first,
                   .to = byte_rows(AnyField(row_major(packed.view(), slots.count, width))),
                   .rows = slots.count,
                   .cols = width,
                   .element_size = bytes_of_double});
  card_.download(std::as_writable_bytes(std::span(rows.short_form(0), packed.size())),
                 packed.data());
  return rows;
}

void CardSweep::take(const Route& slots, std::span<double> message) {
  ArrivedRows& arrived = operands_.arrived;
  const Index width = operands_.width;
  const Index slot_size = arrived.short_rows * width;
  card_.upload(short_forms_.data() + slots.first * slot_size,
               std::as_bytes(message.first(slots.count * slot_size)));
  // Messages are taken in the order of their slots, so the further rows stay sorted.
  const std::span<double> more = message.subspan(slots.count * slot_size);
  for (Index at = width; at < std::ssize(more); at += width + 1) {
    more[at] += static_cast<double>(slots.first);
  }
  const Index held = arrived.further_count * (width + 1);
  if (held + std::ssize(more) > further_.size()) {
    const CardArray<double> larger(card_, 2 * held + std::ssize(more));
    card_.copy(larger.data(), further_.data(), held * bytes_of_double);
    further_ = larger;
  }
  card_.upload(further_.data() + held, std::as_bytes(more));
  arrived.further = further_.data();
  arrived.further_count += std::ssize(more) / (width + 1);
}

}  // namespace kinplace::detail

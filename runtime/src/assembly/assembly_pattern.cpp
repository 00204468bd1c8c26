#include "assembly/assembly_pattern.hpp"

#include "assembly/combining.hpp"
#include "distribution/row_set.hpp"
#include "operations/exchange.hpp"
#include "runtime/agreement.hpp"

namespace kinplace::detail {

AssemblyPattern::AssemblyPattern(const DistributionData& data, std::span<const Place> targets,
                                 RowCounts rows)
    : made_for_(data, "Assembly"), rows_(rows), contribution_count_(std::ssize(targets)) {
  ExchangePattern foreign(data.comm, targets, data.comm.rank());
  data.comm.together([&] {
    by_target_ = {rows.entities + foreign.slot_count(), [&](const auto& add) {
                    for (std::int32_t i = 0; i < contribution_count_; ++i) {
                      if (const std::int32_t slot = foreign.slots[i]; targets[i].exists()) {
                        add(slot < 0 ? targets[i].row : rows.entities + slot, i);
                      }
                    }
                  }};
    const RowSet merged(rows.entities,
                        [&](const auto& add) { std::ranges::for_each(foreign.rows, add); });
    merged_ = merged.members();
    for (const std::int32_t row : foreign.rows) {
      merge_of_arrival_.push_back(merged.position(row));
    }
  });
  router_ = std::move(foreign.router);
}

Partials AssemblyPattern::make_partials(const Operands& operands) const {
  const Index count = by_target_.count() - rows_.entities;
  ExactRows sums(operands.op, count, operands.results.cols, operands.results.type);
  for (Index partial = 0; partial < count; ++partial) {
    for (const std::int32_t contribution : by_target_[rows_.entities + partial]) {
      sums.add_row(partial, operands.contributions, contribution);
    }
  }
  return sums.partials();
}

template <class T>
void AssemblyPattern::combine_local(const Operands& operands, MatrixView<T> results) const {
  const MatrixView<const T> terms = operands.contributions.as<T>();
  const MatrixView<const T> kept = operands.kept ? operands.kept->as<T>() : MatrixView<const T>();
  const bool keeps = operands.kept.has_value();
  const Op op = operands.op;
  const T of_nothing = op == Op::sum ? T{0} : extreme_value<T>(op, worst_key);
  const auto combine_rows = [&](Index first_row, Index end) {
    for (Index col = 0; col < results.cols(); ++col) {
      for (Index row = first_row; row < end; ++row) {
        const std::span<const std::int32_t> list = by_target_[row];
        const auto term = [&](std::int32_t contribution) { return terms(contribution, col); };
        if (keeps) {
          results(row, col) = combine_values(op, kept(row, col), list, term);
        } else {
          results(row, col) =
              list.empty() ? of_nothing : combine_values(op, term(list[0]), list.subspan(1), term);
        }
      }
    }
  };
  // Rows are taken in short blocks, so that their contributions stay in the cache for all columns.
  constexpr Index block = 64;
  for (Index gap = 0, row = 0; row < rows_.entities; ++gap) {
    const Index stop = gap < std::ssize(merged_) ? merged_[gap] : rows_.entities;
    for (; row < stop; row += block) {
      combine_rows(row, std::min(stop, row + block));
    }
    row = stop + 1;
  }
}

void AssemblyPattern::merge_arrivals(const Operands& operands,
                                     std::span<const double> terms) const {
  ExactRows sums(operands.op, std::ssize(merged_), operands.results.cols, operands.results.type);
  sums.add_arrivals(terms, merge_of_arrival_);
  for (Index merge = 0; merge < std::ssize(merged_); ++merge) {
    if (operands.kept) {
      sums.add_row(merge, *operands.kept, merged_[merge]);
    }
    for (const std::int32_t contribution : by_target_[merged_[merge]]) {
      sums.add_row(merge, operands.contributions, contribution);
    }
    sums.round_into(operands.results, merged_[merge], merge);
  }
}

void AssemblyPattern::run_on_host(const Operands& operands, const AnyField& own_rows) const {
  const Communicator& comm = made_for_.comm();
  DeferredError error;
  Partials partials;
  PartialsInTransit transit;
  error.attempt([&] { partials = make_partials(operands); });
  transit.start(comm, router_, partials, error);
  error.attempt(
      [&] { operands.results.visit([&](auto results) { combine_local(operands, results); }); });
  const std::vector<double> arrivals = transit.finish(error);
  error.attempt([&] { merge_arrivals(operands, arrivals); });
  error.raise_everywhere(comm.get());
  comm.together([&] { unpack_rows(made_for_.device(), operands.results.data, own_rows); });
}

TermLists AssemblyPattern::term_lists() const {
  TermLists lists;
  const auto add_contributions = [&](Index target) {
    std::ranges::copy(by_target_[target], std::back_inserter(lists.sources));
  };
  for (std::int32_t partial = 0; rows_.entities + partial < by_target_.count(); ++partial) {
    add_contributions(rows_.entities + partial);
    lists.close_list(partial);
  }
  lists.close_level();
  for (std::int32_t row = 0, merge = 0; row < rows_.entities; ++row) {
    add_contributions(row);
    if (merge < std::ssize(merged_) && merged_[merge] == row) {
      lists.sources.push_back(~merge++);
    }
    lists.close_list(row);
  }
  lists.close_level();
  return lists;
}

void AssemblyPattern::run_on_card(ResidentKernels& card, Op op, ListOperands operands) const {
  const Communicator& comm = made_for_.comm();
  DeferredError error;
  const CardLists* lists = nullptr;
  Partials partials;
  PartialsInTransit transit;
  error.attempt([&] {
    lists = card_lists_.get(card, [&] { return card.lists().keep(term_lists()); }).get();
    partials = lists->partials(0, op, operands);
  });
  transit.start(comm, router_, partials, error);
  const std::vector<double> arrivals = transit.finish(error);
  CardArray<double> arrived;
  error.attempt([&] {
    arrived = {card, sorted_by_merge(arrivals, operands.width), CardMemory::scratch};
    operands.arrived = {.further = arrived.data(),
                        .further_count = arrived.size() / (operands.width + 1)};
    require_fit(op != Op::sum || operands.type != Number::int64 || lists->sums_fit(1, operands));
  });
  error.raise_everywhere(comm.get());
  comm.together([&] {
    lists->round(1, 2, op, operands);
    card.wait();
  });
}

std::vector<double> AssemblyPattern::sorted_by_merge(std::span<const double> terms,
                                                     Index width) const {
  const Lists<Index> starts(std::ssize(merged_), [&](const auto& add) {
    for (Index start = 0; start < std::ssize(terms); start += width + 1) {
      add(merge_of_arrival_[static_cast<Index>(terms[start + width])], start);
    }
  });
  std::vector<double> sorted;
  sorted.reserve(terms.size());
  for (Index merge = 0; merge < starts.count(); ++merge) {
    for (const Index start : starts[merge]) {
      std::ranges::copy(terms.subspan(start, width), std::back_inserter(sorted));
      sorted.push_back(static_cast<double>(merge));
    }
  }
  return sorted;
}

void AssemblyPattern::run(const ConstNumberField& contributions, const NumberField& out, Op op,
                          bool keeps) const {
  const Communicator& comm = made_for_.comm();
  const Device& device = made_for_.device();
  const AnyField own_rows = rows_of<std::byte>(out, 0, rows_.entities);
  ResidentKernels* card = nullptr;
  std::optional<HostCopy> terms;
  std::optional<HostCopy> kept;
  std::unique_ptr<std::byte[]> buffer;  // holds the results until no rank can fail
  require_agreement(
      comm.get(), keeps ? "Assembly::add" : "Assembly::reduce",
      {{"the count of columns", out.cols}, {number_type_subject, out.type}, {"the operation", op}},
      [&] {
        made_for_.require_current();
        require_combining(op);
        require_field("the field of contributions", contributions,
                      {contribution_count_, contribution_count_}, device);
        require_field("the result", read_only(out), rows_, device);
        require_matching(contributions, out);
        card = card_of_both(device, contributions, own_rows);
        if (card != nullptr) {
          return;
        }
        terms.emplace(device, contributions);
        kept.emplace(device, rows_of(read_only(out), 0, keeps ? rows_.entities : 0));
        buffer = std::make_unique_for_overwrite<std::byte[]>(rows_.entities * row_bytes(out));
      });
  if (card != nullptr) {
    run_on_card(*card, op,
                {number_of(out.type), out.cols, byte_rows(contributions), byte_rows(out), keeps});
    return;
  }
  const Operands operands{
      .contributions = {read_only(terms->field()), out.type},
      .kept = keeps ? std::optional(ConstNumberField(read_only(kept->field()), out.type))
                    : std::nullopt,
      .results = {packed_like(buffer.get(), rows_.entities, contributions), out.type},
      .op = op};
  run_on_host(operands, own_rows);
}

}  // namespace kinplace::detail

#include "linpack/row_exchange.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace kinplace::app::linpack {
namespace {

MatrixView<double> parcel_rows(StagingBuffer& message, Index top, Index height, Index width) {
  return row_major(message.on_device(top * width, height * width), height, width);
}

std::vector<int> in_elements(std::vector<int> rows, Index width) {
  for (int& count : rows) {
    count *= static_cast<int>(width);
  }
  return rows;
}

}  // namespace

RowExchange::RowExchange(Part& part)
    : part_(part),
      rising_parcel_(part.device, part.layout.parcel_size()),
      sinking_parcel_(part.device, part.layout.parcel_size()) {}

void RowExchange::plan(Step step, std::span<const std::int32_t> pivots) {
  step_ = step;
  std::vector<Index> origins(step.size());
  std::iota(origins.begin(), origins.end(), step.first);
  std::map<Index, Index> origins_outside;
  for (Index at = 0; at < step.size(); ++at) {
    const Index pivot = pivots[at];
    std::swap(origins[at], pivot < step.end
                               ? origins[pivot - step.first]
                               : origins_outside.try_emplace(pivot, pivot).first->second);
  }
  std::vector<Index> destinations(step.size(), -1);
  for (const auto& [row, origin] : origins_outside) {
    destinations[origin - step.first] = row;
  }
  rising_ = sorted_moves(origins);
  sinking_ = sorted_moves(destinations);
}

RowExchange::Moves RowExchange::sorted_moves(std::span<const Index> others) const {
  const Axis& rows = part_.layout.rows;
  Moves moves;
  for (int rank = 0; rank < rows.count; ++rank) {
    moves.starts.push_back(static_cast<int>(moves.inside.size()));
    for (std::int32_t at = 0; at < std::ssize(others); ++at) {
      if (others[at] < 0 || rows.owner(others[at]) != rank) {
        continue;
      }
      moves.inside.push_back(at);
      if (rank == rows.own) {
        moves.own.push_back(static_cast<std::int32_t>(rows.before(others[at])));
      }
    }
    moves.counts.push_back(static_cast<int>(moves.inside.size()) - moves.starts.back());
  }
  return moves;
}

MatrixView<double> RowExchange::step_rows(MatrixView<double> columns) const {
  return columns.block(part_.layout.rows.before(step_.first), 0, step_.size(), columns.cols());
}

void RowExchange::apply(MatrixView<double> columns, MatrixView<double> upper) {
  if (part_.layout.rows.count > 1) {
    part_.error.attempt([&] { pack(columns); });
    trade(columns.cols());
    part_.error.attempt([&] { unpack(columns, upper); });
    return;
  }
  part_.error.attempt([&] {
    part_.kernels.copy_rows({columns, rising_.own}, {upper});
    if (!sinking_.own.empty()) {
      part_.kernels.copy_rows({step_rows(columns), sinking_.inside}, {columns, sinking_.own});
    }
  });
}

void RowExchange::pack(MatrixView<double> columns) {
  const Axis& rows = part_.layout.rows;
  const Index width = columns.cols();
  if (const Index count = rising_.counts[rows.own]; count > 0) {
    const Index top = rising_.starts[rows.own];
    part_.kernels.copy_rows({columns, rising_.own},
                            {parcel_rows(rising_parcel_, top, count, width)});
    rising_parcel_.to_host(top * width, count * width);
  }
  if (const Index count = std::ssize(sinking_.inside); count > 0 && rows.owns(step_.first)) {
    part_.kernels.copy_rows({step_rows(columns), sinking_.inside},
                            {parcel_rows(sinking_parcel_, 0, count, width)});
    sinking_parcel_.to_host(0, count * width);
  }
}

void RowExchange::trade(Index width) {
  const Axis& rows = part_.layout.rows;
  MPI_Comm column = part_.grid.column.get();
  const auto rising_counts = in_elements(rising_.counts, width);
  const auto rising_starts = in_elements(rising_.starts, width);
  const auto sinking_counts = in_elements(sinking_.counts, width);
  const auto sinking_starts = in_elements(sinking_.starts, width);
  double* sinking = sinking_parcel_.on_host();
  void* own = rows.owns(step_.first) ? MPI_IN_PLACE : sinking + sinking_starts[rows.own];
  Requests requests;
  check(MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, rising_parcel_.on_host(), rising_counts.data(),
                        rising_starts.data(), MPI_DOUBLE, column, requests.add()));
  check(MPI_Iscatterv(sinking, sinking_counts.data(), sinking_starts.data(), MPI_DOUBLE, own,
                      sinking_counts[rows.own], MPI_DOUBLE, rows.owner(step_.first), column,
                      requests.add()));
  requests.wait();
}

void RowExchange::unpack(MatrixView<double> columns, MatrixView<double> upper) {
  const int own = part_.layout.rows.own;
  const Index width = columns.cols();
  rising_parcel_.to_device(0, step_.size() * width);
  part_.kernels.copy_rows({parcel_rows(rising_parcel_, 0, step_.size(), width)},
                          {upper, rising_.inside});
  if (const Index count = sinking_.counts[own]; count > 0) {
    const Index top = sinking_.starts[own];
    sinking_parcel_.to_device(top * width, count * width);
    part_.kernels.copy_rows({parcel_rows(sinking_parcel_, top, count, width)},
                            {columns, sinking_.own});
  }
}

}  // namespace kinplace::app::linpack

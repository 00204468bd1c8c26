// The rows of a result are dealt to the ranks in chunks, so that all have as much to format,
// wherever the parents are in the hierarchy. Each round of writing takes one chunk from every rank.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include <fmt/compile.h>
#include <fmt/format.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/runtime/roll_up.hpp>

#include "kernels/exact/doubles.hpp"
#include "mpi/all_to_all.hpp"
#include "partition/parts/parcel.hpp"
#include "partition/text/fields.hpp"
#include "partition/text/input_file.hpp"
#include "rollup/block_rows.hpp"
#include "rollup/npy_file.hpp"
#include "runtime/shared_output.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Turns rows into the bytes of a CSV or .npy file.
class RowFormat {
 public:
  RowFormat(const std::filesystem::path& path, const RollUp& result, bool has_raw_ids)
      : result_(result),
        cols_(result.cells.cols()),
        is_npy_(format_extension(path) == ".npy"),
        delimiter_(delimiter_for(path)),
        has_raw_ids_(has_raw_ids) {
    append_cells(empty_row_, std::vector(cols_, result.empty).data());
  }

  [[nodiscard]] bool has_ids() const { return !is_npy_; }
  [[nodiscard]] std::int64_t marked_ids() const { return marked_ids_; }

  [[nodiscard]] std::string header(Index rows) const {
    if (is_npy_) {
      return make_npy_header(rows, cols_);
    }
    std::string text = "id";
    for (Index col = 0; col < cols_; ++col) {
      text += delimiter_;
      append_csv_field(
          text, col < std::ssize(result_.names) ? result_.names[col] : fmt::format("v{}", col));
    }
    return text + '\n';
  }

  /// Appends a row, which takes its id from `ids`. Null `cells` stand for the result of no values.
  void append(std::string& text, Parcel& ids, const double* cells) {
    if (has_ids()) {
      marked_ids_ += append_csv_field(text, ids.take_text(), has_raw_ids_) ? 1 : 0;
    }
    if (cells == nullptr) {
      text += empty_row_;
    } else {
      append_cells(text, cells);
    }
  }

 private:
  void append_cells(std::string& text, const double* cells) {
    if (is_npy_) {
      text.append(reinterpret_cast<const char*>(cells), cols_ * sizeof(double));
      return;
    }
    constexpr Index longest_cell = 32;
    digits_.resize(cols_ * longest_cell + 1);
    char* end = digits_.data();
    for (const double cell : std::span(cells, cols_)) {
      *end++ = delimiter_;
      // Counts are common, and an integer has the same digits in a fraction of the time.
      const auto whole = !std::signbit(cell) && cell < 1e15 ? static_cast<Index>(cell) : Index{0};
      end = to_bits(static_cast<double>(whole)) == to_bits(cell)
                ? fmt::format_to(end, FMT_COMPILE("{}"), whole)
                : fmt::format_to(end, FMT_COMPILE("{}"), cell);
    }
    *end++ = '\n';
    text.append(digits_.data(), end);
  }

  const RollUp& result_;
  Index cols_;
  bool is_npy_;
  char delimiter_;
  bool has_raw_ids_;
  std::vector<char> digits_;
  std::string empty_row_;
  std::int64_t marked_ids_ = 0;
};

class ResultWriter {
 public:
  ResultWriter(const DistributedHierarchy& hierarchy, const Distribution& distribution,
               const RollUp& result)
      : comm_(hierarchy.comm()), hierarchy_(hierarchy), result_(result) {
    constexpr Index numbers_per_chunk = 1 << 16;
    if (result.rows == ResultRows::parents) {
      parents_.emplace(hierarchy, distribution);
    }
    count_ = parents_ ? parents_->count() : hierarchy.entity_count();
    chunk_ = std::min(numbers_per_chunk / (result.cells.cols() + 1), count_ / comm_.size()) + 1;
    rounds_ = (count_ + chunk_ * comm_.size() - 1) / (chunk_ * comm_.size());
  }

  void write(SharedOutput& file, RowFormat& format) {
    fetch_cells();
    Parcel ids{format.has_ids() ? fetch_ids() : std::vector<char>()};
    std::string text;
    file.write(comm_.is_root() ? format.header(count_) : "");
    for (Index round = 0; round < rounds_; ++round) {
      const Index first = (round * comm_.size() + comm_.rank()) * chunk_;
      comm_.together([&] {
        text.clear();
        for (Index row = first; row < std::min(first + chunk_, count_); ++row) {
          format.append(text, ids, cells_[slot_of(row)]);
        }
      });
      file.write(text);
    }
  }

 private:
  [[nodiscard]] int writer_of(Index row) const {
    return static_cast<int>(row / chunk_ % comm_.size());
  }
  /// Returns the place of a row of the file among those of its writer.
  [[nodiscard]] Index slot_of(Index row) const {
    return row / (chunk_ * comm_.size()) * chunk_ + row % chunk_;
  }

  void fetch_cells() {
    const std::vector<EntityId> numbers =
        parents_ ? parents_->of(result_.entities) : std::vector<EntityId>();
    const std::vector<EntityId>& rows = parents_ ? numbers : result_.entities;
    const Index cols = result_.cells.cols();
    const Router router(comm_, std::ssize(rows), [&](Index at) {
      if (rows[at] < 0 || rows[at] >= count_ || result_.cells.rows() != std::ssize(rows)) {
        throw ShapeError("the result is not that of a roll-up of this hierarchy");
      }
      return writer_of(rows[at]) == comm_.rank() ? -1 : writer_of(rows[at]);
    });
    const std::vector<Index> slots = router.deliver([&](Index at) { return slot_of(rows[at]); });
    arrived_ = deliver_rows<double>(comm_, router, cols, [&](Index at, double* to) {
      std::ranges::copy(result_.cells.row(at), to);
    });
    comm_.together([&] { cells_.resize(rounds_ * chunk_); });
    for (Index at = 0; at < std::ssize(slots); ++at) {
      cells_[slots[at]] = &arrived_[at * cols];
    }
    for (Index at = 0; at < std::ssize(rows); ++at) {
      if (writer_of(rows[at]) == comm_.rank()) {
        cells_[slot_of(rows[at])] = result_.cells.row(at).data();
      }
    }
  }

  /// Returns the ids of the rows that this rank writes, in their order.
  [[nodiscard]] std::vector<char> fetch_ids() const {
    const Hierarchy& block = hierarchy_.block();
    return exchange_all(comm_, comm_.together([&] {
      std::vector<Parcel> parcels(comm_.size());
      for (EntityIndex entity = 0; entity < block.entity_count(); ++entity) {
        if (const Index row = parents_ ? parents_->of_own(entity) : hierarchy_.first() + entity;
            row >= 0) {
          parcels[writer_of(row)].put(block.name(entity));
        }
      }
      std::vector<std::vector<char>> messages(parcels.size());
      std::ranges::transform(parcels, messages.begin(),
                             [](Parcel& each) { return std::move(each.bytes); });
      return messages;
    }));
  }

  const Communicator& comm_;
  const DistributedHierarchy& hierarchy_;
  const RollUp& result_;
  std::optional<ParentNumbers> parents_;
  Index count_ = 0;  ///< The number of rows in the file.
  Index chunk_ = 0;
  Index rounds_ = 0;
  std::vector<double> arrived_;
  std::vector<const double*> cells_;  ///< The cells of each slot, or null if the result has none.
};

}  // namespace
}  // namespace detail

std::int64_t write_roll_up(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
                           const Distribution& distribution, const RollUp& result,
                           const WriteOptions& options) {
  const detail::Communicator& comm = hierarchy.comm();
  detail::SharedOutput file(comm, path);
  auto format = comm.together([&] { return detail::RowFormat(path, result, options.raw_ids); });
  detail::ResultWriter(hierarchy, distribution, result).write(file, format);
  file.commit();
  return comm.combine(format.marked_ids(), MPI_SUM);
}

}  // namespace kinplace

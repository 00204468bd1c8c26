#include <algorithm>
#include <cmath>
#include <functional>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "partition/text/messages.hpp"
#include "reduce/npy_file.hpp"
#include "reduce/steps.hpp"
#include "reduce/values_csv.hpp"

namespace kinplace::app {
namespace {

constexpr Index elements_per_read = 1 << 18;

/// Fills in the next row and returns its entity, or returns nothing at the end.
using NextRow = std::function<std::optional<EntityIndex>(std::span<double> row)>;

/// Appends rows, each after its entity, to their ranks' messages. Returns false at the input's end.
bool fill_chunk(const Plan& plan, Index width, const NextRow& next,
                std::vector<std::vector<double>>& messages) {
  std::vector<double> row(width);
  for (Index filled = 0; filled < elements_per_read; filled += width + 1) {
    const std::optional<EntityIndex> entity = next(row);
    if (!entity) {
      return false;
    }
    std::vector<double>& message = messages[plan.node_of[*entity]];
    message.push_back(*entity);
    message.insert(message.end(), row.begin(), row.end());
  }
  return true;
}

void leave_out(Values& values, Index row) {
  values.missing.push_back(row);
  std::ranges::fill(values.rows.row(row), 0.0);
}

/// Collective. Streams rows from rank 0, which alone calls `next`, to their entities' ranks.
Values scatter_rows(const PlannedShare& share, Index width, const NextRow& next) {
  const Communicator& comm = share.comm;
  const std::span<const EntityId> entities = share.distribution.entities();
  DeferredError error;
  Table table;
  std::vector<RowPlace> places;
  std::vector<bool> has_value;
  error.attempt([&] {
    table = Table(std::ssize(entities), width);
    places = row_places(entities);
    has_value.resize(entities.size());
  });
  for (bool more = true; more;) {
    std::vector<std::vector<double>> messages;
    error.attempt([&] {
      if (comm.is_root()) {
        messages.resize(comm.size());
        more = fill_chunk(*share.plan, width, next, messages);
      }
    });
    error.raise_everywhere(comm.get());
    more = comm.broadcast(more);
    const std::vector<double> own = comm.scatter(messages, error);
    for (Index at = 0; !error.failed() && at < std::ssize(own); at += width + 1) {
      const auto found =
          std::ranges::lower_bound(places, static_cast<EntityId>(own[at]), {}, &RowPlace::row);
      std::copy_n(&own[at + 1], width, table.row(found->place).begin());
      has_value[found->place] = true;
    }
  }
  Values values{.rows = std::move(table), .missing = {}, .names = {}, .whole_columns = {}};
  error.attempt([&] {
    for (Index row = 0; row < values.rows.rows(); ++row) {
      if (!has_value[row]) {
        leave_out(values, row);
      }
    }
  });
  error.raise_everywhere(comm.get());
  return values;
}

/// Puts the entity's weights in `row`, and returns false if it has none.
bool read_weights(const Hierarchy& hierarchy, EntityIndex entity, std::span<double> row) {
  for (int which = 0; which < hierarchy.weight_count(); ++which) {
    if (hierarchy.has_weight(entity, which) != hierarchy.has_weight(entity)) {
      throw InputError(fmt::format(
          "{} has only some of its weights; fill in the others, or reduce one weight at a time",
          detail::in_quotes(hierarchy.name(entity))));
    }
    row[which] = hierarchy.weight(entity, which);
  }
  return hierarchy.has_weight(entity);
}

Values load_weights(const PlannedShare& share) {
  const Hierarchy* hierarchy = share.hierarchy;
  const int count = share.comm.broadcast(share.comm.is_root() ? hierarchy->weight_count() : 0);
  EntityIndex entity = -1;
  std::vector<bool> are_whole(count, true);
  const auto next = [&](std::span<double> row) -> std::optional<EntityIndex> {
    while (++entity < hierarchy->entity_count()) {
      if (read_weights(*hierarchy, entity, row)) {
        for (int at = 0; at < count; ++at) {
          are_whole[at] = are_whole[at] && row[at] == std::trunc(row[at]) && row[at] < 0x1p64;
        }
        return entity;
      }
    }
    return std::nullopt;
  };
  Values values = scatter_rows(share, count, next);
  values.names.assign(count, "weight");
  for (int which = 0; count > 1 && share.comm.is_root() && which < count; ++which) {
    values.names[which] = hierarchy->weight_name(which);
  }
  values.whole_columns.assign(are_whole.begin(), are_whole.end());
  return values;
}

Values load_csv(const PlannedShare& share, const std::filesystem::path& path,
                const ReadOptions& options) {
  const Communicator& comm = share.comm;
  std::optional<ValuesCsv> csv;
  std::vector<std::string> names;
  collectively(comm.get(), [&] {
    if (comm.is_root()) {
      names = csv.emplace(path, *share.hierarchy, options).names();
    }
  });
  Values values = scatter_rows(share, comm.broadcast(std::ssize(names)),
                               [&](std::span<double> row) { return csv->next(row); });
  values.names = std::move(names);
  values.whole_columns = csv ? csv->whole_columns() : std::vector<bool>();
  return values;
}

/// Reads this rank's rows. The file may omit the last `implied` entities, which are parents that
/// have no row in the hierarchy's file either.
Values read_npy(const PlannedShare& share, const NpyFile& file, Index entities, Index implied) {
  const std::vector<Index>& shape = file.shape();
  const bool holds_rows = shape.size() == 1 || (shape.size() == 2 && shape[1] > 0);
  if (!holds_rows || (shape[0] != entities && shape[0] != entities - implied)) {
    throw InputError(fmt::format(
        "{0}: the values have shape {1}, but the hierarchy has {2} entities, which need shape "
        "({2}, d) or ({2},): a row of numbers for each, in the order of the id column",
        file.name(), npy_shape_text(shape), entities));
  }
  Values values{.rows = file.read_rows(share.distribution.entities()),
                .missing = {},
                .names = {},
                .whole_columns = {}};
  values.whole_columns.assign(values.rows.cols(), file.holds_integers());
  for (Index row = 0; row < values.rows.rows(); ++row) {
    if (share.distribution.entities()[row] >= shape[0]) {
      leave_out(values, row);
    }
  }
  return values;
}

}  // namespace

Values load_values(const PlannedShare& share, const std::optional<std::filesystem::path>& path,
                   const ReadOptions& options) {
  const Communicator& comm = share.comm;
  if (!path) {
    return load_weights(share);
  }
  if (!comm.broadcast(comm.is_root() && is_npy(*path))) {
    return load_csv(share, *path, options);
  }
  const NpyFile file = NpyFile::open_everywhere(comm, *path);
  const Index implied = comm.broadcast(comm.is_root() ? share.hierarchy->implied_count() : 0);
  return comm.together([&] { return read_npy(share, file, share.entity_count, implied); });
}

}  // namespace kinplace::app

#include "files/values.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "files/npy_file.hpp"
#include "files/values_csv.hpp"

namespace kinplace::detail {
namespace {

constexpr Index elements_per_read = 1 << 18;

/// Fills in the next row and returns its entity, or returns nothing at the end.
using NextRow = std::function<std::optional<EntityIndex>(std::span<double> row)>;

/// By rank: rows, each after its entity. Returns false once `next` has run out.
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

/// Collective. Streams rows from rank 0, which alone calls `next`, to their entities' ranks.
Table scatter_rows(const PlannedShare& placement, Index width, const NextRow& next) {
  const Communicator& comm = placement.data.comm;
  const std::vector<EntityId>& entities = placement.data.share.entities;
  DeferredError error;
  Table table;
  std::vector<RowPlace> places;
  error.attempt([&] {
    table = Table(std::ssize(entities), width);
    places = row_places(entities);
  });
  for (bool more = true; more;) {
    std::vector<std::vector<double>> messages;
    error.attempt([&] {
      if (comm.is_root()) {
        messages.resize(comm.size());
        more = fill_chunk(*placement.plan, width, next, messages);
      }
    });
    error.raise_everywhere(comm.get());
    more = comm.broadcast(more);
    const std::vector<double> own = comm.scatter(messages, error);
    for (Index at = 0; !error.failed() && at < std::ssize(own); at += width + 1) {
      const auto found =
          std::ranges::lower_bound(places, static_cast<EntityId>(own[at]), {}, &RowPlace::row);
      std::copy_n(&own[at + 1], width, table.row(found->place).begin());
    }
  }
  error.raise_everywhere(comm.get());
  return table;
}

Values load_weights(const PlannedShare& placement) {
  EntityIndex entity = 0;
  const auto next = [&](std::span<double> row) -> std::optional<EntityIndex> {
    if (entity == placement.hierarchy->entity_count()) {
      return std::nullopt;
    }
    row[0] = placement.hierarchy->weight(entity);
    return entity++;
  };
  return {scatter_rows(placement, 1, next), {"weight"}};
}

Values load_csv(const PlannedShare& placement, const std::filesystem::path& path,
                const ReadOptions& options) {
  const Communicator& comm = placement.data.comm;
  std::optional<ValuesCsv> csv;
  Values values;
  collectively(comm.get(), [&] {
    if (comm.is_root()) {
      values.names = csv.emplace(path, *placement.hierarchy, options).names();
    }
  });
  values.rows = scatter_rows(placement, comm.broadcast(std::ssize(values.names)),
                             [&](std::span<double> row) { return csv->next(row); });
  return values;
}

Table read_npy(const DistributionData& data, const NpyFile& file) {
  const std::vector<Index>& shape = file.shape();
  const bool holds_rows = shape.size() == 1 || (shape.size() == 2 && shape[1] > 0);
  if (!holds_rows || shape[0] != data.entity_count) {
    throw InputError(fmt::format(
        "{0}: the values have shape {1}, but the hierarchy has {2} entities, which need shape "
        "({2}, d) or ({2},): a row of numbers for each, in the order of the id column",
        file.name(), npy_shape_text(shape), data.entity_count));
  }
  return file.read_rows(data.share.entities);
}

}  // namespace

Values load_values(const PlannedShare& placement, const std::optional<std::filesystem::path>& path,
                   const ReadOptions& options) {
  const Communicator& comm = placement.data.comm;
  if (!path) {
    return load_weights(placement);
  }
  if (!comm.broadcast(comm.is_root() && is_npy(*path))) {
    return load_csv(placement, *path, options);
  }
  const NpyFile file = NpyFile::open_everywhere(comm, *path);
  Values values;
  collectively(comm.get(), [&] { values.rows = read_npy(placement.data, file); });
  return values;
}

}  // namespace kinplace::detail

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include <fmt/format.h>

#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/roll_up.hpp>

#include "mpi/all_to_all.hpp"
#include "partition/text/messages.hpp"
#include "rollup/block_rows.hpp"
#include "rollup/npy_file.hpp"
#include "rollup/values_csv.hpp"
#include "runtime/block_data.hpp"
#include "runtime/rank_peers.hpp"

namespace kinplace {
namespace detail {
namespace {

/// Returns the values whose row i belongs to entity i, unless lacks_row(i).
template <class Lacks>
Values in_entity_order(Table cells, const Lacks& lacks_row) {
  Values values{.cells = std::move(cells)};
  values.row_of.resize(values.cells.rows());
  for (std::int32_t row = 0; row < values.cells.rows(); ++row) {
    values.row_of[row] = lacks_row(row) ? -1 : row;
  }
  return values;
}

/// Collective. The file may omit the entities that have no row in the hierarchy's file either.
Values read_npy_values(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
                       std::span<const EntityId> entities) {
  const Communicator& comm = hierarchy.comm();
  const NpyFile file = NpyFile::open_everywhere(comm, path);
  const std::vector<Index>& shape = file.shape();
  const Index count = hierarchy.entity_count();
  const Index implied = comm.combine(Index{hierarchy.block().implied_count()}, MPI_SUM);
  const bool holds_rows = shape.size() == 1 || (shape.size() == 2 && shape[1] > 0);
  if (!holds_rows || (shape[0] != count && shape[0] != count - implied)) {
    throw InputError(fmt::format(
        "{0}: the values have shape {1}, but the hierarchy has {2} entities, which need shape "
        "({2}, d) or ({2},): a row of numbers for each, in the order of the id column",
        file.name(), npy_shape_text(shape), count));
  }
  Table cells = file.fetch(comm, entities);
  return comm.together([&] {
    Values values =
        in_entity_order(std::move(cells), [&](Index row) { return entities[row] >= shape[0]; });
    values.whole_columns.resize(file.holds_integers() ? values.cells.cols() : 0);
    std::iota(values.whole_columns.begin(), values.whole_columns.end(), 0);
    return values;
  });
}

/// Collective. Sends each row to its place, and sets `row_of`. The rows go in batches, and those
/// that arrive fill the room of those that have left.
void send_to_places(const Communicator& comm, std::span<const Place> places, Values& values) {
  Table& cells = values.cells;
  const Index batch = std::max<Index>((1 << 18) / cells.cols(), 8 * Index{comm.size()});
  const Index most = comm.combine(std::ssize(places), MPI_MAX);
  std::vector<std::int32_t> vacant;
  Index used = cells.rows();
  for (Index first = 0; first < most; first += batch) {
    const Index count = std::clamp<Index>(std::ssize(places) - first, 0, batch);
    const Router router(comm, count, [&](Index at) {
      const auto row = static_cast<std::int32_t>(first + at);
      if (places[row].rank == comm.rank()) {
        values.row_of[places[row].row] = row;
        return -1;
      }
      vacant.push_back(row);
      return places[row].rank;
    });
    const auto owners = router.deliver([&](Index at) { return places[first + at].row; });
    const auto arrivals = deliver_rows<double>(
        comm, router, cells.cols(),
        [&](Index at, double* to) { std::ranges::copy(cells.row(first + at), to); });
    comm.together([&] {
      for (Index at = 0; at < std::ssize(owners); ++at, vacant.pop_back()) {
        if (vacant.empty()) {
          cells.resize(used < cells.rows() ? cells.rows() : used + used / 4 + 1);
          vacant.push_back(static_cast<std::int32_t>(used++));
        }
        values.row_of[owners[at]] = vacant.back();
        std::copy_n(&arrivals[at * cells.cols()], cells.cols(), cells.row(vacant.back()).begin());
      }
    });
  }
  comm.together([&] { cells.resize(used); });
}

/// Collective. Keeps the whole columns that are whole in every rank's part of the file.
void agree_on_columns(const Communicator& comm, Values& values) {
  values.has_empty_cells = comm.combine(Index{values.has_empty_cells}, MPI_MAX) != 0;
  std::vector<double> votes =
      comm.together([&] { return std::vector<double>(values.cells.cols()); });
  for (const Index column : values.whole_columns) {
    votes[column] = 1;
  }
  comm.add_up(votes);
  std::erase_if(values.whole_columns, [&](Index column) { return votes[column] < comm.size(); });
}

/// Collective.
Values read_csv_values(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
                       const Distribution& distribution, const ReadOptions& options, Over over) {
  const Communicator& comm = hierarchy.comm();
  ParsedValues parsed = among_peers(comm, [&](const Peers& peers) {
    SharedFile file(peers, [&] { return InputFile(path, options); });
    return parse_values(file, hierarchy.block(), options, over);
  });
  const std::vector<Place> places =
      ask_blocks(comm, block_firsts(hierarchy), std::span<const EntityIndex>(parsed.entities),
                 places_of_block(hierarchy, distribution), Place{});
  comm.together([&] { parsed.values.row_of.assign(distribution.entities().size(), -1); });
  agree_on_columns(comm, parsed.values);
  send_to_places(comm, places, parsed.values);
  return std::move(parsed.values);
}

/// Writes the weights of consecutive entities as rows of doubles.
void write_weights(const Hierarchy& block, EntityIndex entity, std::span<std::byte> into) {
  const int count = block.weight_count();
  for (std::byte* to = into.data(); to != into.data() + into.size(); ++entity) {
    const bool has_weights = block.has_weight(entity);
    for (int which = 0; which < count; ++which, to += sizeof(double)) {
      if (which > 0 && block.has_weight(entity, which) != has_weights) {
        throw InputError(fmt::format(
            "{} has only some of its weights; fill in the others, or reduce one weight at a time",
            in_quotes(block.name(entity))));
      }
      const double weight = has_weights ? block.weight(entity, which) : no_value;
      std::memcpy(to, &weight, sizeof weight);
    }
  }
}

}  // namespace
}  // namespace detail

Values read_values(const std::filesystem::path& path, const DistributedHierarchy& hierarchy,
                   const Distribution& distribution, const ReadOptions& options, Over over) {
  const detail::Communicator& comm = hierarchy.comm();
  return comm.broadcast(comm.is_root() && detail::is_npy(path))
             ? detail::read_npy_values(path, hierarchy, distribution.entities())
             : detail::read_csv_values(path, hierarchy, distribution, options, over);
}

Values weights_as_values(const DistributedHierarchy& hierarchy, const Distribution& distribution) {
  const detail::Communicator& comm = hierarchy.comm();
  const Hierarchy& block = hierarchy.block();
  const int count = block.weight_count();
  Table cells = comm.together([&] { return Table(std::ssize(distribution.entities()), count); });
  const detail::BlockRows weights{
      detail::block_firsts(hierarchy), count * Index{sizeof(double)},
      [&](EntityId first, std::span<std::byte> into) {
        detail::write_weights(block, static_cast<EntityIndex>(first - hierarchy.first()), into);
      }};
  Index fractions = 0;  // a bit for each weight
  detail::fetch_rows(comm, weights, distribution.entities(), [&](Index at, const std::byte* row) {
    std::memcpy(cells.row(at).data(), row, weights.row_bytes);
    for (int which = 0; const double weight : cells.row(at)) {
      fractions |= Index{weight > std::trunc(weight) || weight >= 0x1p64} << which++;
    }
  });
  fractions = comm.combine(fractions, MPI_BOR);
  return comm.together([&] {
    const MatrixView<const double> rows = cells.view();
    Values values = detail::in_entity_order(std::move(cells),
                                            [&](Index row) { return !is_value(rows(row, 0)); });
    for (int which = 0; which < count; ++which) {
      values.names.emplace_back(count > 1 ? block.weight_name(which) : "weight");
      if ((fractions >> which & 1) == 0) {
        values.whole_columns.push_back(which);
      }
    }
    return values;
  });
}

std::vector<double> link_quantities(const DistributedHierarchy& hierarchy,
                                    const Distribution& distribution) {
  struct Quantity {
    std::int32_t row;
    double quantity;
  };
  const detail::BlockData& data = hierarchy.data();
  if (data.comm.combine(std::ssize(data.quantities), MPI_MAX) == 0) {
    return {};
  }
  const std::vector<detail::Place> places = detail::places_of_block(hierarchy, distribution);
  const auto place_of = [&](Index link) {
    const std::vector<Index>& offsets = data.parents.offsets;
    return places[std::ranges::upper_bound(offsets, link) - offsets.begin() - 1];
  };
  const detail::Router router(data.comm, std::ssize(data.quantities),
                              [&](Index link) { return place_of(link).rank; });
  const auto arrivals = router.deliver(
      [&](Index link) { return Quantity{place_of(link).row, data.quantities[link]}; });
  // An entity's links stay in the order of their parents, which is that of parent_links() too.
  return data.comm.together([&] {
    return detail::Lists<double>(std::ssize(distribution.entities()),
                                 [&](const auto& add) {
                                   for (const auto& [row, quantity] : arrivals) {
                                     add(row, quantity);
                                   }
                                 })
        .items;
  });
}

}  // namespace kinplace

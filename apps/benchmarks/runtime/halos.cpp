// Times halo exchanges. Each rank has a strip of a grid, and swaps edge columns with neighbours.
#include <algorithm>
#include <array>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include <kinplace/runtime.hpp>

#include "parts.hpp"
#include "timing.hpp"

namespace benchmark {
namespace {

using kinplace::EntityId;

constexpr int strip_columns = 4;

/// The rows sent to, and the ghosts received from, one adjacent rank.
struct Border {
  int rank = 0;
  std::vector<int> rows{};
  std::vector<EntityId> ghosts{};
};

struct Strip {
  std::vector<EntityId> ids;
  std::vector<Border> borders;
  std::vector<kinplace::Link> links;

  explicit Strip(int height) {
    const auto id = [&](int rank, int row) {
      return EntityId{rank} * height * strip_columns + row;
    };
    for (int row = 0; row < height * strip_columns; ++row) {
      ids.push_back(id(my_rank(), row));
    }
    for (const int rank : {my_rank() - 1, my_rank() + 1}) {
      if (rank < 0 || rank >= rank_count()) {
        continue;
      }
      const int column = rank < my_rank() ? 0 : strip_columns - 1;
      Border& border = borders.emplace_back(Border{rank});
      for (int y = 0; y < height; ++y) {
        border.rows.push_back(y * strip_columns + column);
        border.ghosts.push_back(id(rank, y * strip_columns + strip_columns - 1 - column));
        links.push_back({ids[border.rows.back()], border.ghosts.back()});
      }
    }
  }
};

/// Exchanges with plain MPI, packing into a reused buffer and receiving straight into the ghosts.
template <class Row>
void exchange_by_hand(const Strip& strip, std::vector<Row>& field, std::vector<Row>& buffer) {
  std::array<MPI_Request, 4> requests{};
  int count = 0;
  Row* ghosts = field.data() + strip.ids.size();
  for (const Border& border : strip.borders) {
    const auto bytes = static_cast<int>(border.ghosts.size() * sizeof(Row));
    MPI_Irecv(ghosts, bytes, MPI_BYTE, border.rank, 0, MPI_COMM_WORLD, &requests[count++]);
    ghosts += border.ghosts.size();
  }
  Row* packed = buffer.data();
  for (const Border& border : strip.borders) {
    const Row* first = packed;
    for (const int row : border.rows) {
      *packed++ = field[row];
    }
    const auto bytes = static_cast<int>(border.rows.size() * sizeof(Row));
    MPI_Isend(first, bytes, MPI_BYTE, border.rank, 0, MPI_COMM_WORLD, &requests[count++]);
  }
  MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
}

/// Checks that every value in a ghost's row is its entity's id, and then clears the row.
template <class Row>
void check_ghosts(std::span<const EntityId> ghosts, std::span<Row> rows) {
  for (std::size_t i = 0; i < ghosts.size(); ++i) {
    if (std::ranges::count(rows[i], static_cast<double>(ghosts[i])) != std::ssize(rows[i])) {
      throw std::runtime_error("a halo exchange gave a ghost the wrong row");
    }
    rows[i].fill(-1);
  }
}

template <int Width>
void time_halo(int height, int repeats) {
  using Row = std::array<double, Width>;
  const Strip strip(height);
  const kinplace::Distribution cells(MPI_COMM_WORLD, strip.ids, {}, strip.links);
  std::vector<Row> field(cells.row_count());
  std::vector<Row> buffer(cells.ghosts().size());
  for (std::size_t row = 0; row < strip.ids.size(); ++row) {
    field[row].fill(static_cast<double>(strip.ids[row]));
  }
  kinplace::Halo halo(cells, field);

  const auto ghost_rows = std::span(field).subspan(strip.ids.size());
  halo.exchange();
  check_ghosts(cells.ghosts(), ghost_rows);
  exchange_by_hand(strip, field, buffer);
  check_ghosts(strip.borders.back().ghosts, ghost_rows.last(height));

  const auto repeated = [&](auto exchange) {
    return [=] {
      for (int i = 0; i < repeats; ++i) {
        exchange();
      }
    };
  };
  const auto seconds = median_seconds({repeated([&] { halo.exchange(); }),
                                       repeated([&] { exchange_by_hand(strip, field, buffer); })},
                                      101);
  if (my_rank() == 0) {
    std::printf("| %d | %d | %.4g | %.4g | %.2f |\n", height, Width, seconds[0] / repeats * 1e6,
                seconds[1] / repeats * 1e6, seconds[0] / seconds[1]);
  }
}

}  // namespace

void run_halos() {
  if (rank_count() < 2) {
    throw std::invalid_argument("halos need two ranks or more: start it with mpirun -n 2");
  }
  if (my_rank() == 0) {
    std::puts("| Ghosts per side | Doubles each | Halo, µs | Isend and Irecv, µs | Ratio |");
    std::puts("|--:|--:|--:|--:|--:|");
  }
  time_halo<1>(16, 1000);
  time_halo<1>(2'000, 100);
  time_halo<5>(2'000, 40);
  time_halo<1>(100'000, 4);
  time_halo<16>(50'000, 1);
}

}  // namespace benchmark

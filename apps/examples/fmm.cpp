// Moves two patches of point vortices by the fast multipole method (Greengard and Rokhlin). The
// entities are the cells of a quadtree. A step sends each vortex to its leaf, sweeps multipole
// expansions up the tree, turns those of distant cells into local expansions, sweeps these down,
// and adds adjacent leaves' vortices directly. The checksum is the same on any ranks and device.
#include <algorithm>
#include <bit>
#include <complex>
#include <cstdio>
#include <map>
#include <numbers>
#include <sstream>

#include <kinplace/runtime.hpp>

namespace {

using namespace kinplace;
using Complex = std::complex<double>;

constexpr Index terms = 20;         // of an expansion
constexpr Index width = 2 * terms;  // the doubles in an expansion
constexpr double core = 1.0 / 256;  // a vortex's radius, which no leaf may be narrower than
constexpr double time_step = 0.01;

struct Vortex {
  std::int64_t number;
  double strength;
  Complex position;
  Complex pull;  ///< The sum of strength / (position - its position) over all other vortices.

  [[nodiscard]] Complex pull_at(Complex place) const {
    return std::conj(place - position) *
           (strength / std::max(std::norm(place - position), core * core));
  }
};

/// A cell of the unit square, on a level that has `side` cells in each direction.
struct Cell {
  static Cell of(EntityId id) {
    const Index side = Index{1} << (std::bit_width<std::uint64_t>(id) - 1) / 2;
    return {side, id % side, id / side - side};
  }
  static Cell around(Complex place, Index side) {
    return {side, std::lround(place.real() * side - 0.5), std::lround(place.imag() * side - 0.5)};
  }
  [[nodiscard]] EntityId id() const { return exists() ? (side + y) * side + x : -1; }
  [[nodiscard]] Cell parent() const { return {side / 2, x / 2, y / 2}; }
  [[nodiscard]] bool exists() const { return std::min(x, y) >= 0 && std::max(x, y) < side; }
  [[nodiscard]] bool touches(Cell to) const { return std::norm(Complex(x - to.x, y - to.y)) <= 2; }
  /// Returns a position relative to the cell's centre, in units of its width.
  [[nodiscard]] Complex within(Complex position) const {
    return position * static_cast<double>(side) - Complex(x + 0.5, y + 0.5);
  }

  Index side, x, y;
};

/// Each rank starts with a strip of every level. A cell's neighbours are the children of the cells
/// around its parent: the distant ones on every level, and for a leaf the adjacent ones too.
Distribution make_quadtree(Index leaf_side) {
  const int rank = this_rank(MPI_COMM_WORLD);
  const int ranks = rank_count(MPI_COMM_WORLD);
  std::vector<EntityId> ids;
  std::vector<Link> parents;
  std::vector<Link> neighbours;
  for (Index side = 1; side <= leaf_side; side *= 2) {
    for (Index i = side * side * rank / ranks; i < side * side * (rank + 1) / ranks; ++i) {
      const Cell cell{side, i / side, i % side};
      ids.push_back(cell.id());
      parents.push_back({cell.id(), side == 1 ? cell.id() : cell.parent().id()});
      for (Index j = 0; j < 36; ++j) {
        const Cell other{side, cell.x / 2 * 2 - 2 + j % 6, cell.y / 2 * 2 - 2 + j / 6};
        if (other.exists() && (side == leaf_side || !cell.touches(other))) {
          neighbours.push_back({cell.id(), other.id()});
        }
      }
    }
  }
  return {MPI_COMM_WORLD, ids, parents, neighbours};
}

double binomial(int n, int k) {
  return k > n ? 0 : std::round(std::tgamma(n + 1) / std::tgamma(k + 1) / std::tgamma(n - k + 1));
}

/// Returns real matrices that act on rows of complex numbers as factor(matrix, from, to) says.
Buffer<double> tabulate(const Device& device, int count, Complex (*factor)(int, int, int)) {
  std::vector<Complex> table;
  for (int i = 0; i < count * width * terms; ++i) {
    const Complex unit = i / terms % 2 == 0 ? Complex(1) : Complex(0, 1);
    table.push_back(unit * factor(i / terms / width, i / terms % width / 2, i % terms));
  }
  return {device, std::span(reinterpret_cast<const double*>(table.data()), 2 * table.size())};
}

// Expansions are scaled by their cell's width, so these three hold for every level.

Complex shift_up(int quadrant, int from, int to) {
  const Complex centre((quadrant & 1) - 0.5, (quadrant >> 1) - 0.5);
  return binomial(to, from) * std::pow(centre, to - from) / std::pow(2.0, to);
}

Complex shift_down(int quadrant, int from, int to) {
  return shift_up(quadrant, to, from) / 2.0;  // NOLINT(readability-suspicious-call-argument)
}

Complex multipole_to_local(int offset, int from, int to) {
  const int rows_up = offset / 7 - 3;
  const Complex source(offset % 7 - 3, rows_up);
  const Complex factor = binomial(from + to, to) * std::pow(-source, -from - 1);
  return offset == 24 ? 0.0 : factor * std::pow(source, -to);
}

/// Evaluates the far field on one placement of the cells.
class FarField {
 public:
  FarField(const Distribution& cells, const Device& device)
      : device_(device), count_(cells.row_count()), sweep_(cells), halo_(cells, rows(multipoles_)) {
    for (const Link link : cells.parent_links()) {
      const Cell child = Cell::of(link.from);
      quadrants_.push_back(static_cast<std::int32_t>(child.x % 2 + child.y % 2 * 2));
    }
    for (int offset = 0; offset < 49; ++offset) {
      for (std::int32_t row = 0; row < std::ssize(cells.entities()); ++row) {
        const Cell cell = Cell::of(cells.entities()[row]);
        const Cell other{cell.side, cell.x + offset % 7 - 3, cell.y + offset / 7 - 3};
        if (other.exists() && !cell.touches(other) && cell.parent().touches(other.parent())) {
          sources_.push_back(static_cast<std::int32_t>(cells.row_of(other.id()).value()));
          targets_.push_back(row);
        }
      }
      offsets_.push_back(std::ssize(sources_));
    }
  }

  /// Sets each vortex's pull to that of the vortices beyond the adjacent leaves.
  void evaluate(const Distribution& cells, Ragged<Vortex>& vortices) {
    std::vector<Complex> on_host(count_ * terms);  // the leaves' multipoles, and later their locals
    const std::span parts(reinterpret_cast<double*>(on_host.data()), count_ * width);
    for (Index row = 0; row < std::ssize(cells.entities()); ++row) {
      const Cell cell = Cell::of(cells.entities()[row]);
      for (const Vortex& vortex : vortices[row]) {
        Complex power = vortex.strength;
        for (Index k = 0; k < terms; ++k, power *= cell.within(vortex.position)) {
          on_host[row * terms + k] += power;
        }
      }
    }
    multipoles_.copy_from(parts);
    sweep_.up(rows(multipoles_), {.times = LinkMatrices::from_table(table(up_), quadrants_)});
    halo_.exchange();
    Buffer<double> products(device_, std::ssize(sources_) * width);
    Buffer<double> locals(device_, count_ * width);
    gemm_segments(device_, rows(multipoles_), {offsets_, sources_}, table(across_), rows(products));
    reduce(device_, rows(products), KeyPattern(targets_, count_), Op::sum, rows(locals));
    sweep_.down(rows(locals), {.times = LinkMatrices::from_table(table(down_), quadrants_)});
    locals.copy_to(parts);
    for (Index row = 0; row < std::ssize(cells.entities()); ++row) {
      const Cell cell = Cell::of(cells.entities()[row]);
      for (Vortex& vortex : vortices[row]) {
        Complex sum = 0;
        for (Index k = terms - 1; k >= 0; --k) {
          sum = sum * cell.within(vortex.position) + on_host[row * terms + k];
        }
        vortex.pull = sum * static_cast<double>(cell.side);
      }
    }
  }

 private:
  static MatrixView<double> rows(Buffer<double>& all) {
    return row_major(all.view(), all.size() / width, width);
  }
  static Factors table(const Buffer<double>& all) {
    return Factors::each(all.view(), all.size() / width / width, width, width);
  }

  Device device_;
  Index count_;
  Buffer<double> up_ = tabulate(device_, 4, shift_up);
  Buffer<double> down_ = tabulate(device_, 4, shift_down);
  Buffer<double> across_ = tabulate(device_, 49, multipole_to_local);
  Buffer<double> multipoles_{device_, count_* width};
  Sweep sweep_;
  Halo halo_;
  std::vector<std::int32_t> quadrants_;  ///< The child's place in its parent, for each link.
  // The rows of all pairs of distant cells, grouped by the offset between the two.
  std::vector<Index> offsets_{0};
  std::vector<std::int32_t> sources_;
  std::vector<std::int32_t> targets_;
};

/// Adds the pull of adjacent leaves. Returns each cell's near and far work, in pairs of vortices.
std::vector<double> add_near_field(const Distribution& cells, Ragged<Vortex>& vortices) {
  constexpr double pairs_per_product = 200;
  const Ragged<Vortex> around = with_ghosts(cells, vortices);
  std::vector<double> costs(2 * cells.entities().size());
  for (const Link link : cells.neighbour_links()) {
    const Index row = cells.row_of(link.from).value();
    if (!Cell::of(link.from).touches(Cell::of(link.to))) {
      costs[2 * row + 1] += pairs_per_product;
      continue;
    }
    for (const Vortex& source : around[cells.row_of(link.to).value()]) {
      costs[2 * row] += vortices[row].size();
      for (Vortex& vortex : vortices[row]) {
        vortex.pull += source.pull_at(vortex.position);
      }
    }
  }
  return costs;
}

/// Prints one patch's centre, the relative error against the direct sum on a sample, and a hash.
void report(std::span<const Vortex> all) {
  Complex centre = 0;
  double error = 0;
  double norm = 0;
  for (const Vortex& vortex : all) {
    centre += vortex.number % 2 * 2 * vortex.strength * vortex.position;
    if (vortex.number % (all.size() / 200 + 1) == 0) {
      Complex direct = 0;
      std::ranges::for_each(all, [&](Vortex other) { direct += other.pull_at(vortex.position); });
      error += std::norm(vortex.pull - direct);
      norm += std::norm(direct);
    }
  }
  const std::string_view bytes(reinterpret_cast<const char*>(all.data()), all.size_bytes());
  std::printf("centre %.6f %.6f\nerror %.2g\nchecksum %zx\n", centre.real(), centre.imag(),
              std::sqrt(error / norm), std::hash<std::string_view>{}(bytes));
}

void simulate(Index count, Index leaf_side, Index steps, bool rebalances, const Device& device) {
  const int rank = this_rank(MPI_COMM_WORLD);
  Distribution cells = make_quadtree(leaf_side);
  cells.set_device(device);
  std::optional<FarField> far_field(std::in_place, cells, device);
  Ragged<Vortex> vortices;
  for (Index i = rank; i < count; i += rank_count(MPI_COMM_WORLD)) {
    const Complex spiral = std::polar(0.1 * std::sqrt((i + 0.5) / count), 1.2 * i);
    vortices.values.push_back({i, 1.0 / count, Complex(i % 2 == 0 ? 0.25 : 0.6, 0.4) + spiral, 0});
  }
  for (Index step = 0; step <= steps; ++step) {
    std::vector<EntityId> leaves;
    for (Vortex& vortex : vortices.values) {
      vortex.position += Complex(0, time_step / 2 / std::numbers::pi) * std::conj(vortex.pull);
      leaves.push_back(Cell::around(vortex.position, leaf_side).id());
    }
    vortices = send_to_owners(cells, leaves, vortices.values);
    far_field->evaluate(cells, vortices);
    const std::vector<double> costs = add_near_field(cells, vortices);
    if (rebalances && step % 5 == 0) {
      const Migration move =
          cells.rebalance(row_major(costs, std::ssize(costs) / 2, 2), {.always = step == 0});
      vortices = move.migrate(vortices);
      far_field.emplace(cells, device);
      if (const std::vector<double>& excess = move.balance().imbalance; rank == 0) {
        std::printf("imbalance %.3f %.3f\n", excess[0], excess[1]);
      }
    }
  }
  if (const Ragged<Vortex> all = gather(cells, vortices); rank == 0) {
    report(all.values);
  }
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  std::map<std::string, Index> options{{"--vortices", 40'000}, {"--depth", 6}, {"--steps", 10}};
  bool balances = false;
  bool has_failed = false;
  try {
    Device device = rank_device(MPI_COMM_WORLD, DeviceKind::cpu);
    for (int i = 1; i < argc; ++i) {
      const std::string word = argv[i];
      std::istringstream value(word != "--rebalance" && ++i < argc ? argv[i] : "");
      if (word == "--rebalance") {
        balances = true;
      } else if (word == "--device" && (value.view() == "cpu" || value.view() == "cuda")) {
        device = value.view() == "cuda" ? rank_device(MPI_COMM_WORLD, DeviceKind::cuda) : device;
      } else if (!options.contains(word) || !(value >> options[word]) || !value.eof() ||
                 options[word] < 2 || options["--depth"] > 8) {
        throw InputError(
            "it takes --vortices 2.., --depth 2..8, --steps 2.., --rebalance, --device cpu|cuda");
      }
    }
    simulate(options["--vortices"], 1 << options["--depth"], options["--steps"], balances, device);
  } catch (const std::exception& error) {
    has_failed = true;
    if (this_rank(MPI_COMM_WORLD) == 0) {
      std::fprintf(stderr, "fmm: %s\n", error.what());
    }
  }
  MPI_Finalize();
  return has_failed ? 2 : 0;
}

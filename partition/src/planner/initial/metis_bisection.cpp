#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <vector>

#include <metis.h>

#include "planner/initial/bisection.hpp"

namespace kinplace::detail {
namespace {

/// METIS adds weights in 32 bits without a check, so both kinds are scaled to sum to about this.
constexpr double weight_range = 1 << 26;

struct StarGraph {
  std::vector<idx_t> offsets{0};
  std::vector<idx_t> neighbours;
  std::vector<idx_t> edge_weights;
  std::vector<idx_t> vertex_weights;
};

/// Returns the star expansion. The vertices keep their numbers, and weightless centres follow.
StarGraph star_graph(const Hypergraph& graph) {
  const Labels stars =
      Labels::select(graph.net_count(), [&](Net net) { return graph.pins(net).size() > 2; });
  double all_edges = 0;
  for (Net net = 0; net < graph.net_count(); ++net) {
    all_edges += 2.0 * graph.net_weight(net) * graph.pins(net).size();
  }
  const double edge_scale = std::min(1.0, weight_range / all_edges);
  const double vertex_scale = std::min(1.0, weight_range / graph.total_weight());
  std::vector<std::span<const Weight>> columns(graph.columns().begin(), graph.columns().end());
  columns.resize(std::max<std::size_t>(columns.size(), 1), graph.weights());
  StarGraph star;
  const auto add_edge = [&](idx_t neighbour, Net net) {
    star.neighbours.push_back(neighbour);
    star.edge_weights.push_back(std::max<idx_t>(1, graph.net_weight(net) * edge_scale));
  };
  const auto close_vertex = [&](Vertex vertex) {
    star.offsets.push_back(static_cast<idx_t>(star.neighbours.size()));
    for (const std::span<const Weight> weights : columns) {
      star.vertex_weights.push_back(vertex == unlabelled ? 0 : weights[vertex] * vertex_scale);
    }
  };
  for (Vertex vertex = 0; vertex < graph.vertex_count(); ++vertex) {
    for (const Net net : graph.nets(vertex)) {
      const Vertex other_end = graph.pins(net)[0] ^ graph.pins(net)[1] ^ vertex;
      add_edge(stars.of[net] == unlabelled ? other_end : graph.vertex_count() + stars.of[net], net);
    }
    close_vertex(vertex);
  }
  for (Net net = 0; net < graph.net_count(); ++net) {
    if (stars.of[net] != unlabelled) {
      std::ranges::for_each(graph.pins(net), [&](Vertex pin) { add_edge(pin, net); });
      close_vertex(unlabelled);
    }
  }
  return star;
}

/// METIS seeds and draws from rand(), so calls take turns, and lend it a state of their own. It
/// also swaps the handlers of two signals and puts them back without their flags, so they are
/// restored in full afterwards.
class MetisTurn {
 public:
  MetisTurn() : lock_(mutex()), callers_state_(initstate(1, own_state.data(), own_state.size())) {
    for (std::size_t i = 0; i < signals.size(); ++i) {
      sigaction(signals[i], nullptr, &actions_[i]);
    }
  }
  MetisTurn(const MetisTurn&) = delete;
  MetisTurn& operator=(const MetisTurn&) = delete;
  ~MetisTurn() {
    setstate(callers_state_);
    for (std::size_t i = 0; i < signals.size(); ++i) {
      sigaction(signals[i], &actions_[i], nullptr);
    }
  }

 private:
  static constexpr std::array signals{SIGABRT, SIGTERM};

  static std::mutex& mutex() {
    static std::mutex instance;
    return instance;
  }

  // Another copy of the planner in the process may hand this back to rand() after the turn.
  alignas(std::int32_t) static inline std::array<char, 128> own_state{};
  std::lock_guard<std::mutex> lock_;
  char* callers_state_;
  std::array<struct sigaction, signals.size()> actions_{};
};

}  // namespace

// Asked for two parts only, METIS never meets the empty subgraph that makes it print.
std::optional<Assignment> bisect_with_metis(const Hypergraph& graph, const Goal& sides,
                                            Random& random) {
  if (graph.net_count() == 0 || graph.total_weight() == 0 || std::ranges::min(sides.limits) <= 0 ||
      static_cast<double>(graph.pin_count() + graph.vertex_count()) > weight_range) {
    return std::nullopt;
  }
  StarGraph star = star_graph(GeneralLayout(graph).graph());
  const std::vector<Weight>& limits = sides.limits;
  const std::size_t columns = std::max<std::size_t>(graph.columns().size(), 1);
  const double room = static_cast<double>(limits[0]) + static_cast<double>(limits[1]);
  const auto share = static_cast<real_t>(std::clamp(limits[0] / room, 0.01, 0.99));
  std::vector<real_t> shares(columns, share);
  shares.resize(2 * columns, 1 - share);
  std::vector<real_t> tolerances(columns, std::clamp(room / graph.total_weight(), 1.001, 1.5));
  std::array<idx_t, METIS_NOPTIONS> options{};
  options.fill(-1);
  // If libkinplace_metis is in the process, it receives this call, and passes it on to METIS by
  // this mark. METIS does not read the option here.
  std::memcpy(&options[METIS_OPTION_PTYPE], "KINP",
              4);  // NOLINT(bugprone-not-null-terminated-result)
  options[METIS_OPTION_SEED] = random.below(1 << 30);

  auto vertices = static_cast<idx_t>(star.offsets.size() - 1);
  auto constraints = static_cast<idx_t>(columns);
  idx_t parts = 2;
  idx_t cut = 0;
  std::vector<idx_t> side_of(vertices);
  const MetisTurn turn;
  const int status = METIS_PartGraphRecursive(
      &vertices, &constraints, star.offsets.data(), star.neighbours.data(),
      star.vertex_weights.data(), nullptr, star.edge_weights.data(), &parts, shares.data(),
      tolerances.data(), options.data(), &cut, side_of.data());
  if (status == METIS_ERROR_MEMORY) {
    throw std::bad_alloc();  // to go on without it would make the plan depend on the memory
  }
  if (status != METIS_OK) {
    return std::nullopt;
  }
  return Assignment(side_of.begin(), side_of.begin() + graph.vertex_count());
}

}  // namespace kinplace::detail

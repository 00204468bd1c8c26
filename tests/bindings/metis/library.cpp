#include "bindings/metis/library.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <list>
#include <numeric>
#include <random>
#include <set>
#include <stdexcept>

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

namespace kinplace::test {
namespace {

/// A copy of an array that ends where its pages do.
class GuardedArray {
 public:
  GuardedArray(const void* data, std::size_t bytes, bool is_writable) {
    const auto page = static_cast<std::size_t>(getpagesize());
    const std::size_t open = (bytes + page - 1) / page * page;
    length_ = open + page;
    pages_ = mmap(nullptr, length_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes > 0) {
      mprotect(pages_, open, PROT_READ | PROT_WRITE);
      data_ = std::memcpy(static_cast<char*>(pages_) + open - bytes, data, bytes);
      mprotect(pages_, open, is_writable ? PROT_READ | PROT_WRITE : PROT_READ);
    }
  }
  GuardedArray(const GuardedArray&) = delete;
  GuardedArray& operator=(const GuardedArray&) = delete;
  ~GuardedArray() { munmap(pages_, length_); }

  [[nodiscard]] void* data() const { return data_; }

 private:
  void* pages_;
  std::size_t length_;
  void* data_ = nullptr;
};

/// Our libraries are loaded locally, or METIS's calls to itself would reach them.
void* open_ours(const char* name) {
  const std::filesystem::path programs = std::filesystem::canonical("/proc/self/exe").parent_path();
  void* handle = dlopen((programs / "../../lib" / name).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw std::runtime_error(dlerror());
  }
  return handle;
}

int call_with(void* function, const std::vector<void*>& a) {
  using P = void*;
  return a.size() == 12
             ? reinterpret_cast<int (*)(P, P, P, P, P, P, P, P, P, P, P, P)>(function)(
                   a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11])
             : reinterpret_cast<int (*)(P, P, P, P, P, P, P, P, P, P, P, P, P)>(function)(
                   a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
}

template <class Index>
MetisResult call_as(Library library, const MetisCall& call, int nulled) {
  std::list<GuardedArray> arrays;
  const auto in = [&](const Numbers& numbers, bool is_output = false) {
    const std::vector<Index> copy(numbers.begin(), numbers.end());
    const bool is_writable = is_output || library == Library::metis;
    return static_cast<Index*>(
        arrays.emplace_back(copy.data(), copy.size() * sizeof(Index), is_writable).data());
  };
  const auto reals = [&](const std::vector<real_t>& values) {
    return arrays.emplace_back(values.data(), values.size() * sizeof(real_t), false).data();
  };
  Numbers options(call.options.empty() ? 0 : METIS_NOPTIONS, -1);
  for (const auto& [option, value] : call.options) {
    options[option] = value;
  }
  const auto rows = std::max<std::int64_t>(call.rows, 0);
  const auto nodes = std::max<std::int64_t>(call.nodes, 0);
  Index* cost = in({MetisResult::unwritten}, true);
  Index* row_parts = in(Numbers(rows, MetisResult::unwritten), true);
  Index* node_parts = in(Numbers(nodes, MetisResult::unwritten), true);
  const bool is_mesh = call.name.starts_with("METIS_PartMesh");
  std::vector<void*> arguments{in({call.rows}),  in({is_mesh ? call.nodes : call.weight_count}),
                               in(call.offsets), in(call.members),
                               in(call.weights), in(call.sizes)};
  if (call.name != "METIS_PartMeshNodal") {
    arguments.push_back(in(is_mesh ? Numbers{call.common} : call.edge_weights));
  }
  arguments.insert(arguments.end(), {in({call.parts}), reals(call.targets)});
  if (is_mesh) {
    arguments.insert(arguments.end(), {in(options), cost, row_parts, node_parts});
  } else {
    arguments.insert(arguments.end(), {reals(call.tolerances), in(options), cost, row_parts});
  }
  if (nulled >= 0) {
    arguments.at(nulled) = nullptr;
  }
  const int status = call_with(find_function(library, call.name), arguments);
  return {status, *cost, {row_parts, row_parts + rows}, {node_parts, node_parts + nodes}};
}

}  // namespace

MetisCall MetisCall::with(int option, std::int64_t value) const {
  MetisCall copy = *this;
  copy.options[option] = value;
  return copy;
}

void* find_function(Library library, const std::string& name) {
  static const std::array handles{dlopen(nullptr, RTLD_NOW), open_ours("libkinplace_metis.so"),
                                  open_ours("libkinplace_metis64.so")};
  return dlsym(handles.at(static_cast<std::size_t>(library)), name.c_str());
}

MetisResult call_in(Library library, const MetisCall& call, int nulled) {
  const bool is_wide = library == Library::metis ? sizeof(idx_t) == 8 : library == Library::ours64;
  return is_wide ? call_as<std::int64_t>(library, call, nulled)
                 : call_as<std::int32_t>(library, call, nulled);
}

MetisCall random_graph(int vertices, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> places(2 * static_cast<std::size_t>(vertices));
  std::ranges::generate(places, [&] { return static_cast<double>(random()) / 0x1p32; });
  const auto distance = [&](std::size_t one, std::size_t other) {
    const double x = places[2 * one] - places[2 * other];
    const double y = places[2 * one + 1] - places[2 * other + 1];
    return (x * x + y * y) * vertices;
  };
  std::vector<Numbers> neighbours(vertices);
  for (int vertex = 1; vertex < vertices; ++vertex) {
    int nearest = 0;
    for (int other = 0; other < vertex; ++other) {
      nearest = distance(vertex, other) < distance(vertex, nearest) ? other : nearest;
    }
    for (int other = 0; other < vertex; ++other) {
      if (other == nearest || distance(vertex, other) < 2.5) {
        neighbours[vertex].push_back(other);
        neighbours[other].push_back(vertex);
      }
    }
  }
  MetisCall graph{.rows = vertices};
  for (const Numbers& row : neighbours) {
    graph.members.insert(graph.members.end(), row.begin(), row.end());
    graph.offsets.push_back(std::ssize(graph.members));
  }
  return graph;
}

MetisCall random_mesh(int side, unsigned seed) {
  std::mt19937 random(seed);
  const std::int64_t line = side + 1;
  MetisCall mesh{.name = "METIS_PartMeshDual", .nodes = line * line};
  const auto add = [&](const Numbers& corners) {
    mesh.members.insert(mesh.members.end(), corners.begin(), corners.end());
    mesh.offsets.push_back(std::ssize(mesh.members));
    ++mesh.rows;
  };
  for (int square = 0; square < side * side; ++square) {
    const std::int64_t corner = square / side * line + square % side;
    if (random() % 2 == 0) {
      add({corner, corner + 1, corner + line + 1, corner + line});
    } else {
      add({corner, corner + 1, corner + line});
      add({corner + 1, corner + line + 1, corner + line});
    }
  }
  return mesh;
}

MetisCall graph_of(const MetisCall& mesh) {
  std::vector<idx_t> offsets(mesh.offsets.begin(), mesh.offsets.end());
  std::vector<idx_t> members(mesh.members.begin(), mesh.members.end());
  idx_t elements = mesh.rows;
  idx_t nodes = mesh.nodes;
  idx_t common = mesh.common;
  idx_t first = 0;
  idx_t* starts = nullptr;
  idx_t* neighbours = nullptr;
  MetisCall graph = mesh;
  if (mesh.name == "METIS_PartMeshDual") {
    METIS_MeshToDual(&elements, &nodes, offsets.data(), members.data(), &common, &first, &starts,
                     &neighbours);
  } else {
    METIS_MeshToNodal(&elements, &nodes, offsets.data(), members.data(), &first, &starts,
                      &neighbours);
    graph.rows = nodes;
  }
  graph.offsets.assign(starts, starts + graph.rows + 1);
  graph.members.assign(neighbours, neighbours + graph.offsets.back());
  METIS_Free(starts);
  METIS_Free(neighbours);
  return graph;
}

std::int64_t cut_of(const MetisCall& graph, const Numbers& parts) {
  std::int64_t cut = 0;
  for (std::int64_t vertex = 0; vertex < graph.rows; ++vertex) {
    for (std::int64_t at = graph.offsets[vertex]; at < graph.offsets[vertex + 1]; ++at) {
      if (parts[vertex] < parts[graph.members[at]]) {
        cut += graph.edge_weights.empty() ? 1 : graph.edge_weights[at];
      }
    }
  }
  return cut;
}

std::int64_t volume_of(const MetisCall& graph, const Numbers& parts) {
  std::int64_t volume = 0;
  for (std::int64_t vertex = 0; vertex < graph.rows; ++vertex) {
    std::set<std::int64_t> near{parts[vertex]};
    for (std::int64_t at = graph.offsets[vertex]; at < graph.offsets[vertex + 1]; ++at) {
      near.insert(parts[graph.members[at]]);
    }
    volume += (std::ssize(near) - 1) * (graph.sizes.empty() ? 1 : graph.sizes[vertex]);
  }
  return volume;
}

double imbalance_of(const MetisCall& graph, const Numbers& parts, int which) {
  std::vector<double> loads(graph.parts, 0);
  for (std::int64_t vertex = 0; vertex < graph.rows; ++vertex) {
    loads.at(parts[vertex]) +=
        graph.weights.empty() ? 1 : graph.weights[vertex * graph.weight_count + which];
  }
  const double total = std::accumulate(loads.begin(), loads.end(), 0.0);
  double worst = 0;
  for (std::int64_t part = 0; part < graph.parts; ++part) {
    const double target = graph.targets.empty() ? 1.0 / graph.parts
                                                : graph.targets[part * graph.weight_count + which];
    worst = std::max(worst, loads[part] / (total * target));
  }
  return worst;
}

std::int64_t pieces_of(const MetisCall& graph, const Numbers& parts) {
  Numbers lowest(graph.rows);
  std::iota(lowest.begin(), lowest.end(), 0);
  for (Numbers before; before != lowest;) {
    before = lowest;
    for (std::int64_t vertex = 0; vertex < graph.rows; ++vertex) {
      for (std::int64_t at = graph.offsets[vertex]; at < graph.offsets[vertex + 1]; ++at) {
        if (const std::int64_t other = graph.members[at]; parts[other] == parts[vertex]) {
          lowest[vertex] = std::min(lowest[vertex], lowest[other]);
        }
      }
    }
  }
  return std::ssize(std::set(lowest.begin(), lowest.end()));
}

}  // namespace kinplace::test

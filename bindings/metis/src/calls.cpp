#include "calls.hpp"

#include <cfenv>
#include <cstring>
#include <new>
#include <utility>

#include <kinplace/partition/errors.hpp>

#include "answer.hpp"
#include "mesh.hpp"
#include "real_metis.hpp"

namespace kinplace::metis {
namespace {

/// Any copy of the planner in the process begins its options with these bytes when it asks METIS
/// for a bisection (partition/src/planner/initial/metis_bisection.cpp).
bool is_from_planner(const void* options) {
  return options != nullptr && std::memcmp(options, "KINP", 4) == 0;
}

/// Runs `work` and turns any exception into a status. Solvers often trap floating-point exceptions
/// or change the rounding, so it runs in the default environment.
template <class Work>
int guarded(const Work& work) noexcept {
  std::fenv_t callers{};
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  int status = METIS_OK;
  try {
    work();
  } catch (const Failure& failure) {
    status = failure.status;
  } catch (const InputError&) {
    status = METIS_ERROR_INPUT;
  } catch (const std::bad_alloc&) {
    status = METIS_ERROR_MEMORY;
  } catch (...) {
    status = METIS_ERROR;
  }
  std::fesetenv(&callers);
  return status;
}

Graph read_graph(Width width, const GraphCall& call, const Request& request) {
  const std::int32_t count = read_count(width, call.nvtxs, 0);
  Graph graph{read_rows(width, count, call.xadj, call.adjncy, count, request.options.first()),
              request.weight_count};
  graph.weights = read_weights(width, call.vwgt, std::int64_t{count} * graph.weight_count);
  if (request.minimises_volume()) {
    graph.sizes = read_weights(width, call.vsize, count);
  } else {
    graph.edge_weights = read_weights(width, call.adjwgt, graph.neighbours.offsets.back());
  }
  return graph;
}

void write_cost(Width width, std::int64_t cost, void* objval) {
  require(objval != nullptr);
  require(cost <= largest_index(width), METIS_ERROR);
  store(width, objval, 0, cost);
}

void write_parts(Width width, const Parts& parts, int first, void* array) {
  for (std::int64_t at = 0; at < std::ssize(parts); ++at) {
    store(width, array, at, parts[at] + first);
  }
}

void serve(Method method, Width width, const GraphCall& call, bool is_for_metis) {
  const Request request = read_request(method, width, call);
  Graph graph = read_graph(width, call, request);
  require(call.part != nullptr || graph.vertex_count() == 0);
  Answer found;
  if (is_for_metis) {
    found.parts = RealMetis::get().partition(graph, request);
    found.cost = edge_cut(graph, found.parts);
  } else {
    found = answer(std::move(graph), request);
  }
  write_cost(width, found.cost, call.objval);
  write_parts(width, found.parts, request.options.first(), call.part);
}

/// Reads the request of the call that would partition the mesh's graph.
Request read_mesh_request(MeshGraph kind, Width width, const MeshCall& call) {
  const std::int64_t type = Options(width, call.options).get(METIS_OPTION_PTYPE, METIS_PTYPE_KWAY);
  require(type == METIS_PTYPE_KWAY || type == METIS_PTYPE_RB);
  const std::int32_t narrow_one = 1;
  const std::int64_t wide_one = 1;
  GraphCall graph_call{};
  graph_call.nvtxs = kind == MeshGraph::dual ? call.ne : call.nn;
  graph_call.ncon = width == Width::bits32 ? static_cast<const void*>(&narrow_one) : &wide_one;
  graph_call.nparts = call.nparts;
  graph_call.tpwgts = call.tpwgts;
  graph_call.options = call.options;
  return read_request(type == METIS_PTYPE_KWAY ? Method::k_way : Method::recursive, width,
                      graph_call);
}

void serve(MeshGraph kind, Width width, const MeshCall& call) {
  const Request request = read_mesh_request(kind, width, call);
  const int first = request.options.first();
  const std::int32_t elements = read_count(width, call.ne, 0);
  const std::int32_t nodes = read_count(width, call.nn, 0);
  require((call.epart != nullptr || elements == 0) && (call.npart != nullptr || nodes == 0));
  const Mesh mesh(read_rows(width, elements, call.eptr, call.eind, nodes, first), nodes);

  const bool is_dual = kind == MeshGraph::dual;
  Graph graph{is_dual ? dual_graph(mesh, load(width, call.ncommon)) : nodal_graph(mesh)};
  graph.weights = read_weights(width, call.vwgt, graph.vertex_count());
  graph.sizes =
      read_weights(width, request.minimises_volume() ? call.vsize : nullptr, graph.vertex_count());
  const Answer found = answer(std::move(graph), request);
  const Parts others =
      follow_members(is_dual ? mesh.elements_of : mesh.nodes_of, found.parts, request);
  write_cost(width, found.cost, call.objval);
  write_parts(width, is_dual ? found.parts : others, first, call.epart);
  write_parts(width, is_dual ? others : found.parts, first, call.npart);
}

}  // namespace

int part_graph(Method method, Width width, const GraphCall& call) noexcept {
  if (RealMetis::is_running()) {
    return RealMetis::get().resume(method, call);
  }
  if (is_from_planner(call.options)) {
    // The planner has its turn at METIS already, and its indices are those of metis.h.
    constexpr Width planners = sizeof(idx_t) == 4 ? Width::bits32 : Width::bits64;
    return guarded([&] { serve(method, planners, call, true); });
  }
  return guarded([&] { serve(method, width, call, false); });
}

int part_mesh(MeshGraph kind, Width width, const MeshCall& call) noexcept {
  return guarded([&] { serve(kind, width, call); });
}

int set_default_options(Width width, void* options) noexcept {
  if (RealMetis::is_running()) {
    return RealMetis::get().set_default_options(options);
  }
  if (options == nullptr) {
    return METIS_ERROR_INPUT;
  }
  for (int option = 0; option < METIS_NOPTIONS; ++option) {
    store(width, options, option, -1);
  }
  return METIS_OK;
}

}  // namespace kinplace::metis

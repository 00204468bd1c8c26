#include "real_metis.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <dlfcn.h>

namespace kinplace::metis {
namespace {

thread_local bool is_inside_metis = false;

/// Tells whether the library that is loaded at `base` defines the calls that are passed on. One
/// that took only the orderings from a static METIS would hand them back to us for ever.
bool has_own_calls(void* library, const void* base) {
  constexpr std::array names{"METIS_PartGraphKway", "METIS_PartGraphRecursive",
                             "METIS_SetDefaultOptions"};
  return std::ranges::all_of(names, [&](const char* name) {
    Dl_info call{};
    return dladdr(dlsym(library, name), &call) != 0 && call.dli_fbase == base;
  });
}

/// The program's METIS is recognised by an ordering, as this library has none.
void* open_metis() {
  Dl_info ordering{};
  void* library = nullptr;
  if (dladdr(dlsym(RTLD_DEFAULT, "METIS_NodeND"), &ordering) != 0) {
    library = dlopen(ordering.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }
  if (library != nullptr && !has_own_calls(library, ordering.dli_fbase)) {
    dlclose(std::exchange(library, nullptr));
  }
  for (const char* file : {KINPLACE_METIS_FILE, "libmetis.so.5"}) {
    library = library == nullptr ? dlopen(file, RTLD_LAZY | RTLD_LOCAL) : library;
  }
  return library;
}

template <class Index, class Number>
std::vector<Index> converted(const std::vector<Number>& numbers) {
  return {numbers.begin(), numbers.end()};
}

template <class Number>
const void* null_if_empty(const std::vector<Number>& numbers) {
  return numbers.empty() ? nullptr : numbers.data();
}

/// METIS adds without a check, and its boundaries go wrong at edges that weigh nothing.
void require_safe_for_metis(const Graph& graph, std::int64_t largest) {
  require(graph.neighbours.offsets.back() <= largest);
  require(std::int64_t{graph.vertex_count()} * graph.weight_count <= largest);
  require(std::ranges::count(graph.edge_weights, 0) == 0);
  for (const auto* values : {&graph.sizes, &graph.edge_weights}) {
    require(std::reduce(values->begin(), values->end()) <= largest);
  }
  std::vector<std::int64_t> totals(graph.weight_count, 0);
  for (std::size_t at = 0; at < graph.weights.size(); ++at) {
    totals[at % totals.size()] += graph.weights[at];
  }
  require(std::ranges::max(totals) <= largest);
}

}  // namespace

RealMetis::RealMetis() {
  void* library = open_metis();
  if (library == nullptr) {
    return;
  }
  k_way_ = reinterpret_cast<Partitioner*>(dlsym(library, "METIS_PartGraphKway"));
  recursive_ = reinterpret_cast<Partitioner*>(dlsym(library, "METIS_PartGraphRecursive"));
  set_defaults_ = reinterpret_cast<int (*)(void*)>(dlsym(library, "METIS_SetDefaultOptions"));
  std::array<std::int64_t, METIS_NOPTIONS> options{};
  if (set_defaults_ != nullptr && set_defaults_(options.data()) == METIS_OK) {
    width_ = options.back() == 0 ? Width::bits32 : Width::bits64;
  }
}

const RealMetis& RealMetis::get() {
  static const RealMetis metis;
  return metis;
}

bool RealMetis::is_running() {
  return is_inside_metis;
}

int RealMetis::resume(Method method, const GraphCall& call) const {
  Partitioner* partitioner = method == Method::k_way ? k_way_ : recursive_;
  if (partitioner == nullptr) {
    return METIS_ERROR;
  }
  const bool was_inside = std::exchange(is_inside_metis, true);
  const int status =
      partitioner(call.nvtxs, call.ncon, call.xadj, call.adjncy, call.vwgt, call.vsize, call.adjwgt,
                  call.nparts, call.tpwgts, call.ubvec, call.options, call.objval, call.part);
  is_inside_metis = was_inside;
  return status;
}

Parts RealMetis::partition(const Graph& graph, const Request& request) const {
  require_safe_for_metis(graph, largest_index(width_));
  return width_ == Width::bits32 ? partition_as<std::int32_t>(graph, request)
                                 : partition_as<std::int64_t>(graph, request);
}

template <class Index>
Parts RealMetis::partition_as(const Graph& graph, const Request& request) const {
  const Index vertex_count = graph.vertex_count();
  const Index weight_count = graph.weight_count;
  const Index part_count = request.part_count;
  const auto offsets = converted<Index>(graph.neighbours.offsets);
  const auto neighbours = converted<Index>(graph.neighbours.members);
  const auto weights = converted<Index>(graph.weights);
  const auto sizes = converted<Index>(graph.sizes);
  const auto edge_weights = converted<Index>(graph.edge_weights);
  std::array<Index, METIS_NOPTIONS> options{};
  for (int option = 0; option < METIS_NOPTIONS; ++option) {
    options[option] = static_cast<Index>(request.options.get(option));
  }
  options[METIS_OPTION_NUMBERING] = 0;
  Index cost = 0;
  std::vector<Index> parts(vertex_count);
  const int status = resume(
      request.method, {&vertex_count, &weight_count, offsets.data(), neighbours.data(),
                       null_if_empty(weights), null_if_empty(sizes), null_if_empty(edge_weights),
                       &part_count, null_if_empty(request.targets),
                       null_if_empty(request.tolerances), options.data(), &cost, parts.data()});
  require(status == METIS_OK, status);
  return converted<std::int32_t>(parts);
}

}  // namespace kinplace::metis

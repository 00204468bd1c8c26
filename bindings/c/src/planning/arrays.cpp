#include <memory>

#include <kinplace/partition/arrays.hpp>

#include "planning/arguments.hpp"
#include "planning/status.hpp"

using namespace kinplace;
using namespace kinplace::c_api;

namespace {

CsrOptions csr_options(const kinplace_csr_options* options, std::int32_t entities,
                       std::int64_t family_weight_count) {
  const auto given = completed(options, KINPLACE_CSR_OPTIONS_INIT, "options");
  require_range(entities, 0, INT32_MAX, "count");
  require_range(given.weight_count, 1, max_weights, "weight_count");
  require_range(given.first, 0, 1, "first");
  const auto unless_null = [](const double* weights, std::int64_t count, const char* name) {
    return checked(weights, weights == nullptr ? 0 : count, name);
  };
  return {
      .weights = unless_null(given.weights, entities * given.weight_count, "weights"),
      .weight_count = static_cast<int>(given.weight_count),
      .family_weights = unless_null(given.family_weights, family_weight_count, "family_weights"),
      .first = static_cast<int>(given.first)};
}

}  // namespace

kinplace_status kinplace_graph_from_csr(int32_t count, const int64_t* offsets, int64_t length,
                                        const int32_t* neighbours,
                                        const kinplace_csr_options* options,
                                        kinplace_hierarchy** hierarchy) {
  return guarded(hierarchy, [&] {
    require_pointer(hierarchy, "hierarchy");
    const CsrOptions given = csr_options(options, count, length);
    return std::make_unique<kinplace_hierarchy>(
        graph_from_csr(checked(offsets, std::int64_t{count} + 1, "offsets"),
                       checked(neighbours, length, "neighbours"), given));
  });
}

kinplace_status kinplace_hypergraph_from_csr(int32_t count, int32_t net_count,
                                             const int64_t* offsets, int64_t length,
                                             const int32_t* members,
                                             const kinplace_csr_options* options,
                                             kinplace_hierarchy** hierarchy) {
  return guarded(hierarchy, [&] {
    require_pointer(hierarchy, "hierarchy");
    require_range(net_count, 0, INT32_MAX, "net_count");
    const CsrOptions given = csr_options(options, count, net_count);
    return std::make_unique<kinplace_hierarchy>(
        hypergraph_from_csr(count, checked(offsets, std::int64_t{net_count} + 1, "offsets"),
                            checked(members, length, "members"), given));
  });
}

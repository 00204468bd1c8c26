#include "request.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

#include <kinplace/partition/hierarchy.hpp>

#include "graph.hpp"

namespace kinplace::metis {
namespace {

std::vector<real_t> read_reals(const void* array, std::int64_t count) {
  const auto* reals = static_cast<const real_t*>(array);
  return array == nullptr ? std::vector<real_t>{} : std::vector<real_t>(reals, reals + count);
}

/// Returns the shortest decimal that reads back to `value`. The float 1.05 is a little less than
/// 1.05, and would keep a part with a share of 20 from weighing 21.
long double as_written(real_t value) {
  std::array<char, 32> text{};
  const char* end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
  long double decimal = value;
  std::from_chars(text.data(), end, decimal);
  return decimal;
}

void require_valid_targets(const Request& request) {
  std::vector<double> sums(request.targets.empty() ? 0 : request.weight_count, 0);
  for (std::size_t at = 0; at < request.targets.size(); ++at) {
    require(request.targets[at] > 0);
    sums[at % sums.size()] += request.targets[at];
  }
  for (const double sum : sums) {
    require(std::abs(sum - 1) <= 0.010001);  // METIS allows a hundredth
  }
}

/// Tells whether the option asks for one of METIS's own methods or reports. Values that METIS's
/// programs pass by default do not.
bool selects_method(const Request& request, int option, std::int64_t value) {
  switch (option) {
    case METIS_OPTION_PTYPE:
    case METIS_OPTION_OBJTYPE:
    case METIS_OPTION_NCUTS:
    case METIS_OPTION_SEED:
    case METIS_OPTION_CONTIG:
    case METIS_OPTION_UFACTOR:
    case METIS_OPTION_NUMBERING:
    // METIS reads the following only for orderings.
    case METIS_OPTION_RTYPE:
    case METIS_OPTION_COMPRESS:
    case METIS_OPTION_CCORDER:
    case METIS_OPTION_PFACTOR:
    case METIS_OPTION_NSEPS:
      return false;
    case METIS_OPTION_CTYPE:
      return value != METIS_CTYPE_SHEM;
    case METIS_OPTION_IPTYPE:
      if (request.method == Method::k_way) {
        return value != METIS_IPTYPE_METISRB && value != METIS_IPTYPE_GROW;
      }
      return value != (request.weight_count == 1 ? METIS_IPTYPE_GROW : METIS_IPTYPE_RANDOM);
    case METIS_OPTION_NITER:
      return value != 10;
    case METIS_OPTION_MINCONN:
      return value != 0 && request.method == Method::k_way;
    default:
      return value != 0;
  }
}

/// The planner gives a part one share of all the weights, within one tolerance.
bool treats_weights_alike(const Request& request) {
  const auto is_alike = [&](const std::vector<real_t>& values) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (values[at] != values[at - at % request.weight_count]) {
        return false;
      }
    }
    return true;
  };
  return is_alike(request.targets) && is_alike(request.tolerances);
}

}  // namespace

Options::Options(Width width, const void* array) {
  for (int option = 0; option < METIS_NOPTIONS; ++option) {
    // The rest are for METIS's programs, and callers' arrays often end before them.
    values_[option] =
        array != nullptr && option < METIS_OPTION_HELP ? load(width, array, option) : -1;
  }
}

int Options::first() const {
  const std::int64_t first = get(METIS_OPTION_NUMBERING, 0);
  require(first == 0 || first == 1);
  return static_cast<int>(first);
}

long double Request::tolerance(int which) const {
  const int usual = method == Method::k_way ? 30 : weight_count == 1 ? 1 : 10;
  return tolerances.empty() ? 1 + options.get(METIS_OPTION_UFACTOR, usual) / 1000.0L
                            : as_written(tolerances[which]);
}

bool Request::minimises_volume() const {
  return options.get(METIS_OPTION_OBJTYPE) == METIS_OBJTYPE_VOL;
}

bool Request::wants_contiguity() const {
  return method == Method::k_way && options.get(METIS_OPTION_CONTIG) == 1;
}

bool Request::has_equal_targets() const {
  return std::ranges::adjacent_find(targets, std::not_equal_to{}) == targets.end();
}

bool Request::needs_metis() const {
  for (int option = 0; option < METIS_NOPTIONS; ++option) {
    if (options.get(option) != -1 && selects_method(*this, option, options.get(option))) {
      return true;
    }
  }
  // The hypergraph of the volume also links vertices that only share a neighbour.
  return weight_count > max_weights || !treats_weights_alike(*this) ||
         (minimises_volume() && wants_contiguity());
}

Request read_request(Method method, Width width, const GraphCall& call) {
  const Options options(width, call.options);
  const std::int32_t vertices = read_count(width, call.nvtxs, 0);
  const std::int32_t weights = read_count(width, call.ncon, 1);
  const std::int32_t parts = read_count(width, call.nparts, 1);
  require(std::int64_t{weights} * std::max(vertices, parts) <= largest_index(width));
  Request request{method,
                  options,
                  weights,
                  call.tpwgts == nullptr ? std::min(parts, std::max(vertices, 1)) : parts,
                  read_reals(call.tpwgts, std::int64_t{parts} * weights),
                  read_reals(call.ubvec, weights)};
  require(options.get(METIS_OPTION_OBJTYPE, METIS_OBJTYPE_CUT) == METIS_OBJTYPE_CUT ||
          (request.minimises_volume() && method == Method::k_way));
  require(options.get(METIS_OPTION_NCUTS, 1) > 0 && options.get(METIS_OPTION_UFACTOR, 1) > 0);
  require(options.get(METIS_OPTION_CONTIG, 0) == 0 || request.wants_contiguity() ||
          method == Method::recursive);
  require_valid_targets(request);
  for (const real_t tolerance : request.tolerances) {
    require(std::isfinite(tolerance) && tolerance >= 1);
  }
  return request;
}

}  // namespace kinplace::metis

// What a call asks for besides its graph, with METIS's defaults and its rules for valid values.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "indices.hpp"

namespace kinplace::metis {

/// METIS's array of options, in which -1 stands for the default.
class Options {
 public:
  /// A null array has only defaults.
  Options(Width width, const void* array);

  [[nodiscard]] std::int64_t get(int option, std::int64_t fallback = -1) const {
    return values_[option] == -1 ? fallback : values_[option];
  }
  /// Returns the number of the first vertex, offset and part.
  [[nodiscard]] int first() const;

 private:
  std::array<std::int64_t, METIS_NOPTIONS> values_{};
};

struct Request {
  Method method;
  Options options;
  std::int32_t weight_count;
  /// Without targets, parts beyond the number of vertices are left out.
  std::int32_t part_count;
  /// The fraction of each weight that each part should get, or nothing for equal parts.
  std::vector<real_t> targets;
  /// The caller's ubvec, or nothing.
  std::vector<real_t> tolerances;

  /// Returns the most that a part may have of one of the weights, over its target.
  [[nodiscard]] long double tolerance(int which) const;
  [[nodiscard]] bool minimises_volume() const;
  [[nodiscard]] bool wants_contiguity() const;
  [[nodiscard]] bool has_equal_targets() const;
  /// Tells whether the call asks for something that only METIS itself does.
  [[nodiscard]] bool needs_metis() const;
};

/// Copies all but the graph's arrays, and refuses the values that METIS refuses.
[[nodiscard]] Request read_request(Method method, Width width, const GraphCall& call);

}  // namespace kinplace::metis

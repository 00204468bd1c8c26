// Passes a call on to METIS itself. That is the one which the program has loaded, with indices of
// either width, or else the one that Kinplace was built with.
#pragma once

#include "graph.hpp"
#include "request.hpp"

namespace kinplace::metis {

class RealMetis {
 public:
  /// Finds METIS on the first call.
  [[nodiscard]] static const RealMetis& get();

  /// Tells whether this thread is inside METIS, which calls its own functions by the names that
  /// this library has taken. Such a call goes back untouched, through one of the next two.
  [[nodiscard]] static bool is_running();
  [[nodiscard]] int resume(Method method, const GraphCall& call) const;
  [[nodiscard]] int set_default_options(void* options) const { return set_defaults_(options); }

  /// Returns METIS's partition of a simple, undirected graph. Only one thread at a time may ask,
  /// as METIS draws from rand() and swaps signal handlers.
  [[nodiscard]] Parts partition(const Graph& graph, const Request& request) const;

 private:
  using In = const void*;
  using Partitioner = int(In, In, In, In, In, In, In, In, In, In, In, void*, void*);

  RealMetis();

  template <class Index>
  [[nodiscard]] Parts partition_as(const Graph& graph, const Request& request) const;

  Partitioner* k_way_ = nullptr;
  Partitioner* recursive_ = nullptr;
  int (*set_defaults_)(void*) = nullptr;
  Width width_ = Width::bits32;
};

}  // namespace kinplace::metis

#include "plain_sweep.hpp"

namespace benchmark {

void add_links_tuned(std::span<const PlainLink> links, const double* matrices, double* rows) {
  add_links(links, matrices, rows);
}

}  // namespace benchmark

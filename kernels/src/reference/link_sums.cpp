#include "kernels/link_sums.hpp"

#include <cmath>

#include "exact/combination.hpp"

namespace kinplace::detail {
namespace {

double term_of_link(const LinkSums& job, std::int32_t link, const double* row, Index col) {
  double term = row[col];
  if (job.times) {
    const auto matrix = (*job.times)[job.matrix_of == nullptr ? 0 : job.matrix_of[link]];
    term = 0;
    for (Index k = 0; k < matrix.rows(); ++k) {
      term = std::fma(row[k], matrix(k, col), term);
    }
  }
  return job.scalars == nullptr ? term : job.scalars[link] * term;
}

void add_partial(Combination& sum, const Partials& partials, Index partial, Index col) {
  const Index width = partials.width();
  for (Index row = 0; row < partials.short_rows(); ++row) {
    sum.add(partials.short_forms()[(partial * partials.short_rows() + row) * width + col]);
  }
  if (const auto more = partials.further_rows().find(partial);
      more != partials.further_rows().end()) {
    for (Index at = col; at < std::ssize(more->second); at += width) {
      sum.add(more->second[at]);
    }
  }
}

}  // namespace

void sum_links_exactly(const LinkSums& job, Index target, Index col) {
  Combination sum(job.op);
  for (Index at = job.offsets[target]; at < job.offsets[target + 1]; ++at) {
    if (job.links[at] == no_link) {
      add_partial(sum, *job.incoming, ~job.sources[at], col);
    } else {
      sum.add(term_of_link(job, job.links[at], job.source_row(job.sources[at]), col));
    }
  }
  if (const std::int32_t row = job.targets[target]; row < 0) {
    sum.store(*job.outgoing, ~row, col);
  } else {
    sum.add(job.rows(row, col));
    job.rows(row, col) = sum.rounded();
  }
}

void Backend::sum_links(const LinkSums& job) {
  for (Index target = 0; target < std::ssize(job.targets); ++target) {
    for (Index col = 0; col < job.rows.cols(); ++col) {
      sum_links_exactly(job, target, col);
    }
  }
}

}  // namespace kinplace::detail

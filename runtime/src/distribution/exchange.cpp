#include "distribution/exchange.hpp"

#include <numeric>
#include <utility>

namespace kinplace::detail {
namespace {

/// The rows of a route's partials, each followed by its partial's number within the route. A
/// partial that needs more than its short form simply has more rows, so it takes no second round.
std::vector<double> pack(const Partials& partials, const Route& route) {
  const Index width = partials.width();
  std::vector<double> message;
  message.reserve(route.count * partials.short_rows() * (width + 1));
  const auto append = [&](Index partial, const double* terms, Index rows) {
    for (Index row = 0; row < rows; ++row) {
      message.insert(message.end(), terms + row * width, terms + (row + 1) * width);
      message.push_back(static_cast<double>(partial - route.first));
    }
  };
  const Index end = route.first + route.count;
  for (Index partial = route.first; partial < end; ++partial) {
    append(partial, partials.short_forms().data() + partial * partials.short_rows() * width,
           partials.short_rows());
  }
  const auto& further = partials.further_rows();
  for (auto it = further.lower_bound(route.first); it != further.end() && it->first < end; ++it) {
    append(it->first, it->second.data(), std::ssize(it->second) / width);
  }
  return message;
}

}  // namespace

Arrivals exchange_partials(const Communicator& comm, const Pattern& pattern,
                           const Partials& partials, DeferredError& error) {
  Arrivals arrivals;
  std::vector<std::vector<double>> messages(pattern.outgoing.size());
  Requests requests;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    const Route& route = pattern.outgoing[i];
    error.attempt([&] { messages[i] = pack(partials, route); });
    comm.send(route.rank, messages[i], requests);
    arrivals.partials_sent += route.rank == comm.rank() ? 0 : route.count;
  }

  const Index stride = partials.width() + 1;
  error.attempt([&] {
    arrivals.terms.reserve(pattern.merge_of_arrival.size() * partials.short_rows() * stride);
  });
  for (const Route& route : pattern.incoming) {
    const Index start = std::ssize(arrivals.terms);
    comm.receive(route.rank, arrivals.terms, error);
    for (Index i = start + stride - 1; i < std::ssize(arrivals.terms); i += stride) {
      arrivals.terms[i] += static_cast<double>(route.first);
    }
  }
  requests.wait();
  return arrivals;
}

void merge_arrivals(const Device& device, const Pattern& pattern, const Arrivals& arrivals, Op op,
                    MatrixView<double> out) {
  const Index width = out.cols();
  const auto terms = row_major(arrivals.terms, std::ssize(arrivals.terms) / (width + 1), width + 1);
  if (!std::in_range<std::int32_t>(terms.rows())) {
    throw ShapeError("more than 2^31 partial results arrive on one rank; use more ranks");
  }
  const auto merge_of = [&](Index row) {
    return pattern.merge_of_arrival[static_cast<Index>(terms(row, width))];
  };
  std::vector<Index> offsets(pattern.merged_rows.size() + 1);
  for (Index row = 0; row < terms.rows(); ++row) {
    ++offsets[merge_of(row)];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<std::int32_t> rows(terms.rows());
  for (Index row = terms.rows() - 1; row >= 0; --row) {
    rows[--offsets[merge_of(row)]] = static_cast<std::int32_t>(row);
  }
  device.backend().reduce(
      {.x = terms.block(0, 0, terms.rows(), width), .segments = {offsets, rows}}, op,
      {.out = out, .of_segment = pattern.merged_rows});
}

}  // namespace kinplace::detail

#include "operations/exchange.hpp"

#include <algorithm>
#include <utility>

namespace kinplace::detail {
namespace {

/// Appends a route's message: the rows of its partials, each followed by the partial's index, which
/// starts at `first`. A sum that needs more than two doubles just adds rows, so one round is
/// enough.
void pack(const Partials& partials, const Route& route, Index first, std::vector<double>& message) {
  const Index width = partials.width();
  message.reserve(route.count * partials.short_rows() * (width + 1));
  const auto append = [&](Index partial, const double* terms, Index rows) {
    for (Index row = 0; row < rows; ++row) {
      message.insert(message.end(), terms + row * width, terms + (row + 1) * width);
      message.push_back(static_cast<double>(partial - route.first + first));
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
}

}  // namespace

void PartialsInTransit::start(const Communicator& comm, const Router& router,
                              const Partials& partials, DeferredError& error, bool has_own) {
  const Route own = route_of(router.outgoing(), comm.rank());
  comm_ = &comm;
  router_ = &router;
  tag_ = comm.next_tag();
  width_ = partials.width();
  messages_.resize(router.outgoing().size());
  for (std::size_t i = 0; i < messages_.size(); ++i) {
    Route route = router.outgoing()[i];
    route.first -= !has_own && route.rank > own.rank ? own.count : 0;
    if (route.rank != comm.rank()) {
      error.attempt([&] { pack(partials, route, 0, messages_[i]); });
      comm.send(route.rank, messages_[i], requests_, tag_);
      sent_ += route.count;
    }
  }
  // This rank's own partials need no message, and are packed while the others travel.
  error.attempt([&] {
    terms_.reserve(item_count(router.incoming()) * partials.short_rows() * (width_ + 1));
    if (has_own) {
      pack(partials, own, route_of(router.incoming(), own.rank).first, terms_);
    }
  });
}

std::vector<double> PartialsInTransit::finish(DeferredError& error) {
  const Index stride = width_ + 1;
  std::vector<double> terms = std::exchange(terms_, {});
  // A long message moves only while it is being received. Each rank starts with the next higher
  // rank, or all would queue on the lowest rank's network link.
  const Routes& routes = router_->incoming();
  const Index next =
      std::ranges::upper_bound(routes, comm_->rank(), {}, &Route::rank) - routes.begin();
  for (Index turn = 0; turn < std::ssize(routes); ++turn) {
    const Route& route = routes[(next + turn) % std::ssize(routes)];
    const Index start = std::ssize(terms);
    if (route.rank != comm_->rank()) {
      comm_->receive(route.rank, terms, error, tag_);
    }
    for (Index i = start + width_; i < std::ssize(terms); i += stride) {
      terms[i] += static_cast<double>(route.first);
    }
  }
  requests_.wait();
  return terms;
}

}  // namespace kinplace::detail

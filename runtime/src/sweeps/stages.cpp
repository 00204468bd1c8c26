#include "sweeps/stages.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace kinplace::detail {
namespace {

/// Tells the receiver of a slot in which stage it will be sent.
struct StageNotice {
  std::int32_t slot = 0;  ///< It counts from the first slot of its route.
  std::int32_t stage = 0;
};

/// Holds all the memory that the search needs, so that no rank can fail while others wait for it.
class StageFinder {
 public:
  StageFinder(const Communicator& comm, const SweepGraph& graph, int tag)
      : comm_(comm),
        graph_(graph),
        tag_(tag),
        consumers_(graph.entity_count + item_count(graph.incoming),
                   [&](const auto& add) {
                     for (std::int32_t node = 0; node < graph.sources.count(); ++node) {
                       for (const auto [from, link] : graph.sources[node]) {
                         add(from >= 0 ? from : graph.entity_count + ~from, node);
                       }
                     }
                   }),
        waiting_(graph.sources.count()),
        outbox_(item_count(graph.outgoing)),
        inbox_(item_count(graph.incoming)),
        written_(graph.outgoing.size()),
        sent_(graph.outgoing.size()) {
    stages_.order.reserve(waiting_.size());
    stages_.of_node.resize(waiting_.size());
    stages_.of_incoming.resize(inbox_.size());
    for (std::int32_t node = 0; node < std::ssize(waiting_); ++node) {
      waiting_[node] = std::ssize(graph.sources[node]);
      if (waiting_[node] == 0) {
        stages_.order.push_back(node);
      }
    }
  }

  /// Collective.
  SweepStages run() {
    for (Index owed = std::ssize(inbox_);; owed -= receive_notices()) {
      while (visited_ < stages_.order.size()) {
        visit(stages_.order[visited_++]);
      }
      send_notices();
      if (owed == 0) {
        requests_.wait();
        return std::move(stages_);
      }
    }
  }

 private:
  void release(Index source, std::int32_t stage) {
    for (const std::int32_t node : consumers_[source]) {
      stages_.of_node[node] = std::max(stages_.of_node[node], stage);
      if (--waiting_[node] == 0) {
        stages_.order.push_back(node);
      }
    }
  }

  void visit(std::int32_t node) {
    const Index slot = node - graph_.entity_count;
    if (slot < 0) {
      release(node, stages_.of_node[node]);
      return;
    }
    const auto route = std::ranges::upper_bound(graph_.outgoing, slot, {}, &Route::first) - 1;
    outbox_[route->first + written_[route - graph_.outgoing.begin()]++] = {
        static_cast<std::int32_t>(slot - route->first), stages_.of_node[node]};
  }

  void send_notices() {
    for (std::size_t i = 0; i < sent_.size(); ++i) {
      const Route& route = graph_.outgoing[i];
      if (const int first = std::exchange(sent_[i], written_[i]); first < written_[i]) {
        check(MPI_Isend(&outbox_[route.first + first], written_[i] - first, MPI_2INT, route.rank,
                        tag_, comm_.get(), requests_.add()));
      }
    }
  }

  /// Waits for a message from any rank, and returns how many notices it had.
  int receive_notices() {
    Requests arrival;
    MPI_Request* const request = arrival.add();
    check(MPI_Irecv(inbox_.data(), static_cast<int>(inbox_.size()), MPI_2INT, MPI_ANY_SOURCE, tag_,
                    comm_.get(), request));
    MPI_Status status;
    for (int arrived = 0; check(MPI_Test(request, &arrived, &status)), arrived == 0;) {
      std::this_thread::yield();
    }
    int count = 0;
    check(MPI_Get_count(&status, MPI_2INT, &count));
    const Index first =
        std::ranges::lower_bound(graph_.incoming, status.MPI_SOURCE, {}, &Route::rank)->first;
    for (const auto [slot, stage] : std::span(inbox_).first(count)) {
      stages_.of_incoming[first + slot] = stage;
      release(graph_.entity_count + first + slot, stage + 1);
    }
    return count;
  }

  const Communicator& comm_;
  const SweepGraph& graph_;
  int tag_;
  Lists<std::int32_t> consumers_;  ///< The nodes that each entity, then each incoming slot, feeds.
  std::vector<Index> waiting_;     ///< The number of each node's sources whose stage is unknown.
  std::vector<StageNotice> outbox_;
  std::vector<StageNotice> inbox_;
  // The number of notices for each outgoing route that have been written, and sent.
  std::vector<int> written_;
  std::vector<int> sent_;
  std::size_t visited_ = 0;
  SweepStages stages_;
  Requests requests_;
};

}  // namespace

SweepStages find_stages(const Communicator& comm, const SweepGraph& graph) {
  const int tag = comm.next_tag();
  return comm.together([&] { return StageFinder(comm, graph, tag); }).run();
}

}  // namespace kinplace::detail

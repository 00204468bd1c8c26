#pragma once

#include <memory>

#include "distribution/distribution_data.hpp"

namespace kinplace::detail {

/// A pattern's own copy of the routes between owners and ghosts.
struct HaloRoutes {
  HaloRoutes() = default;
  explicit HaloRoutes(const ExchangePattern& halo)
      : rows(halo.rows), to_ghosts(halo.router.incoming()), to_owners(halo.router.outgoing()) {}

  std::vector<std::int32_t> rows;  ///< The own rows that are ghosts elsewhere, by `to_ghosts`.
  Routes to_ghosts;
  Routes to_owners;  ///< Its items are this rank's ghosts.
};

/// What a pattern such as a Halo keeps of the distribution that it was made for. It holds none of
/// the distribution's arrays, so a change can edit those in place.
class Snapshot {
 public:
  /// `pattern` is the name of the public class, for messages.
  Snapshot(const DistributionData& data, const char* pattern)
      : context_(data.context),
        device_(context_->device),
        version_(context_->version),
        pattern_(pattern) {}

  [[nodiscard]] const Communicator& comm() const { return context_->comm; }
  [[nodiscard]] const Device& device() const { return device_; }

  /// Throws ShapeError if the distribution has changed.
  void require_current() const;

  /// Collective. Learns whether any rank will copy to or from a GPU, which can fail.
  void expect_copies(bool uses_gpu) { can_fail_ = comm().combine(Index{uses_gpu}, MPI_MAX) != 0; }

  /// Runs `work`, which copies rows. If copies can fail it is collective, and throws on all ranks.
  template <class Work>
  void copy(const Work& work) const {
    if (can_fail_) {
      comm().together(work);
    } else {
      work();
    }
  }

 private:
  std::shared_ptr<Context> context_;
  Device device_;
  Index version_;
  const char* pattern_;
  bool can_fail_ = false;
};

}  // namespace kinplace::detail

// A sweep's work on the GPU that holds its field. The schedule is uploaded once, as lists of terms.
// Levels are queued without waiting, and the host waits only for the rows of a message.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "distribution/card_rows.hpp"
#include "kernels/link_sums.hpp"
#include "kernels/resident_lists.hpp"
#include "sweeps/schedule.hpp"

namespace kinplace::detail {

/// The parts of one direction's schedule that stay on a GPU.
class CardSchedule {
 public:
  CardSchedule(ResidentKernels& card, const SweepLinks& links, const SweepSchedule& schedule);

  /// Returns `matrix_of`, which has a number for each link, in device memory. Only a caller's own
  /// choices can change, so only they are compared with the last ones.
  [[nodiscard]] const std::int32_t* choices(const std::int32_t* matrix_of);

  /// The levels of the urgent batches, of the local ones, and going up one for each message.
  std::shared_ptr<const CardLists> urgent, local, sends;
  CardArray<std::int32_t> sent_rows;

 private:
  ResidentKernels& card_;
  const SweepLinks& links_;
  CardArray<std::int32_t> by_parent_;
  CardArray<std::int32_t> by_child_;
  CardArray<std::int32_t> from_table_;
  std::vector<std::int32_t> last_choices_;
};

/// One sweep. Its calls throw DeviceError.
class CardSweep {
 public:
  /// The rows of `job` are on the GPU. Its matrices and scalars are there too, or else dense and on
  /// the host.
  CardSweep(const Device& device, const SweepLinks& links, Direction direction,
            CardSchedule& schedule, const LinkSums& job);

  /// Queues consecutive batches, which must be whole levels.
  void compute(std::span<const SweepSchedule::Batch> batches, bool are_urgent);
  /// Returns what the message with that number carries.
  [[nodiscard]] Partials leaving(Index number, const Route& slots);
  /// Takes a message as it arrived, whose further rows it may change.
  void take(const Route& slots, std::span<double> message);

 private:
  void take_factors(const Device& device, const LinkSums& job, Index link_count);

  ResidentKernels& card_;
  CardSchedule& schedule_;
  Op op_;
  Direction direction_;
  ListOperands operands_;
  CardArray<double> matrices_;
  CardArray<double> scalars_;
  CardArray<double> short_forms_;
  CardArray<double> further_;
};

}  // namespace kinplace::detail

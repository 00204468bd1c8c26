// Chooses between the ranks' CPUs and their GPUs. `--device auto` estimates the slowest rank's time
// on each from usual rates, and counts for a GPU the time to open it, the bus, and the ranks that
// share it. It does so first for the fastest card that there is, which costs nothing and settles
// most cases, and only then asks the driver about the real ones.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <kinplace/kernels/device.hpp>

#include "common/command_line.hpp"
#include "common/mpi/timeline.hpp"
#include "common/mpi/workload.hpp"
#include "runtime/communicator.hpp"

namespace kinplace::app {

/// All calls but the const ones are collective. The time spent on GPUs is the phase `open`.
class DeviceChoice {
 public:
  /// Opens a device of `kind`, or the CPU if that is empty. Throws InputError if there is none.
  DeviceChoice(std::optional<DeviceKind> kind, int threads, Timeline& timeline);

  /// If no kind was given, opens the GPUs if they should finish the work sooner than the CPUs.
  const Device& choose_for(const Workload& work);
  /// Goes back to the CPU if the GPUs were given nothing to compute. Call it after the work.
  void confirm();

  [[nodiscard]] const Device& device() const { return gpu_ ? *gpu_ : cpu_; }
  [[nodiscard]] const char* name() const { return gpu_ ? "cuda" : "cpu"; }
  /// Returns a line for the summary that names the device and says why it was chosen.
  [[nodiscard]] std::string description() const;

 private:
  void open_gpu();
  /// Opens the GPUs if they should win, and returns why they do or do not.
  [[nodiscard]] std::string weigh(const Workload& work);

  bool is_auto_;
  Timeline& timeline_;
  Communicator world_ = Communicator::duplicate(MPI_COMM_WORLD);
  Device cpu_;
  std::optional<Device> gpu_;
  std::int64_t calls_when_opened_ = 0;
  std::string remark_;
};

/// Adds --device. Its value `auto` leaves `device` empty.
void add_device_flag(
    Subcommand& command, std::optional<DeviceKind>& device,
    const std::string& help = "Where to compute (default auto: GPUs if they should be faster)");

/// Adds --threads, for a command that computes on the ranks but makes no plan.
void add_threads_flag(Subcommand& command, int& threads);

}  // namespace kinplace::app

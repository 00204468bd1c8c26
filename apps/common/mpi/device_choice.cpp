#include "common/mpi/device_choice.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/partition/errors.hpp>
#include <kinplace/runtime/ranks.hpp>

#include "kernels/backend.hpp"
#include "kernels/gpu_rating.hpp"

namespace kinplace::app {
namespace {

// Usual rates, in operations or bytes a second. Those of the GPU are assumed, and not measured.
constexpr double thread_flops = 40e9;
constexpr double thread_bandwidth = 8e9;
constexpr double bus_bandwidth = 20e9;
constexpr double best_card_flops = 60e12;
constexpr double share_of_peak = 0.6;
/// Loading cuBLAS, making a context, and the self-check.
constexpr double opening_seconds = 1;

/// `on_card` is the work of all ranks that share the card. Each packs its own data for the bus.
double seconds_on_gpu(const Workload& own, int threads, const Workload& on_card, double flops) {
  return opening_seconds + on_card.operations / (share_of_peak * flops) +
         std::max(own.bytes_moved / (threads * thread_bandwidth),
                  on_card.bytes_moved / bus_bandwidth);
}

/// Collective. Adds up the work of the host's ranks whose GPU is the same as this one's.
Workload work_on_card(const Communicator& host, const Workload& own, std::uint64_t identity) {
  std::vector<std::uint64_t> cards(host.size());
  check(MPI_Allgather(&identity, 1, MPI_UINT64_T, cards.data(), 1, MPI_UINT64_T, host.get()));
  const auto first = std::ranges::find(cards, identity) - cards.begin();
  const auto sharers = Communicator::split(host.get(), static_cast<int>(first));
  return {.operations = sharers.combine(own.operations, MPI_SUM),
          .bytes_moved = sharers.combine(own.bytes_moved, MPI_SUM),
          .bytes_held = sharers.combine(own.bytes_held, MPI_SUM)};
}

}  // namespace

DeviceChoice::DeviceChoice(std::optional<DeviceKind> kind, int threads, Timeline& timeline)
    : is_auto_(!kind),
      timeline_(timeline),
      cpu_(rank_device(world_.get(), DeviceKind::cpu, threads)) {
  try {
    if (kind == DeviceKind::cuda) {
      open_gpu();
    }
  } catch (const DeviceError& error) {
    throw InputError(fmt::format("--device cuda: {}", error.what()));
  }
}

const Device& DeviceChoice::choose_for(const Workload& work) {
  try {
    remark_ = is_auto_ ? "; chosen by auto: " + weigh(work) : "";
  } catch (const DeviceError& error) {
    // The cause comes first in the message; what follows is advice for those who asked for a GPU.
    const std::string_view message = error.what();
    remark_ = fmt::format("; chosen by auto: {}", message.substr(0, message.find(';')));
  }
  return device();
}

void DeviceChoice::confirm() {
  if (gpu_ && world_.combine(gpu_calls(*gpu_) - calls_when_opened_, MPI_MAX) == 0) {
    remark_ =
        fmt::format("; {} was opened, but no part of this work runs on a GPU", gpu_->description());
    gpu_.reset();
  }
}

std::string DeviceChoice::description() const {
  return fmt::format("{} ({}){}", name(), device().description(), remark_);
}

void DeviceChoice::open_gpu() {
  gpu_ = timeline_.run("open", [&] { return rank_device(world_.get(), DeviceKind::cuda); });
  calls_when_opened_ = gpu_calls(*gpu_);
}

std::string DeviceChoice::weigh(const Workload& work) {
  const int threads = cpu_.backend().threads();
  const auto slowest = [&](double seconds) { return world_.combine(seconds, MPI_MAX); };
  const double on_cpu = slowest(
      std::max(work.operations / thread_flops, work.bytes_moved / thread_bandwidth) / threads);
  if (on_cpu == 0) {
    return "no part of this work runs on a GPU";
  }
  if (slowest(seconds_on_gpu(work, threads, work, best_card_flops)) >= on_cpu) {
    return "no GPU would be faster, with its opening and the copies";
  }
  const auto host = Communicator::on_host(world_.get());
  const GpuRating card =
      timeline_.run("open", [&] { return world_.together([&] { return rate_gpu(host.rank()); }); });
  const Workload on_card = work_on_card(host, work, card.identity);
  if (world_.combine(on_card.bytes_held / card.memory_bytes, MPI_MAX) > 0.9) {
    return fmt::format("the work does not fit in the memory of {}", card.name);
  }
  const double on_gpu = slowest(seconds_on_gpu(work, threads, on_card, card.flops));
  if (on_gpu >= on_cpu) {
    return fmt::format("{} would be slower, at an estimated {:.1f} s against {:.1f} s", card.name,
                       on_gpu, on_cpu);
  }
  open_gpu();
  return fmt::format("an estimated {:.1f} s, against {:.1f} s on the CPU", on_gpu, on_cpu);
}

void add_device_flag(Subcommand& command, std::optional<DeviceKind>& device,
                     const std::string& help) {
  command.add_choice("--device", device,
                     {{"auto", std::nullopt}, {"cpu", DeviceKind::cpu}, {"cuda", DeviceKind::cuda}},
                     help);
}

void add_threads_flag(Subcommand& command, int& threads) {
  command.add_number("--threads", "N", threads, 0, "a whole number, or 0 for the rank's cores",
                     "Threads of each rank (default 0: its part of its cores)");
}

}  // namespace kinplace::app

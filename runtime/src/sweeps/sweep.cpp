#include <algorithm>
#include <utility>

#include <kinplace/runtime/sweep.hpp>

#include "distribution/snapshot.hpp"
#include "runtime/agreement.hpp"
#include "sweeps/card_sweep.hpp"
#include "sweeps/operands.hpp"
#include "sweeps/schedule.hpp"
#include "sweeps/sweep_on.hpp"

namespace kinplace {
namespace detail {
namespace {

/// The memory of sweeps in one direction. It is kept, since fresh pages cost as much as the sums.
struct SweepBuffers {
  Partials incoming;
  Partials outgoing;
  std::vector<std::vector<double>> messages;
};

/// Makes room for the partial results of `routes`. Their short forms are always overwritten.
void make_room(Partials& slots, const Routes& routes, bool are_sums, Index width) {
  if (slots.count() != item_count(routes) || slots.width() != width ||
      slots.short_rows() != (are_sums ? 2 : 1) || !slots.further_rows().empty()) {
    slots = {are_sums ? Op::sum : Op::min, item_count(routes), width};
  }
}

/// Writes the short forms of `count` slots from `first`, and then each of their further rows,
/// followed by its slot in the message.
void write_message(const Partials& slots, Index first, Index count, std::vector<double>& message) {
  const Index width = slots.width();
  const Index size = slots.short_rows() * width;
  const auto short_forms = slots.short_forms().subspan(first * size, count * size);
  message.assign(short_forms.begin(), short_forms.end());
  const auto& further = slots.further_rows();
  for (auto it = further.lower_bound(first); it != further.lower_bound(first + count); ++it) {
    for (auto row = it->second.begin(); row != it->second.end(); row += width) {
      message.insert(message.end(), row, row + width);
      message.push_back(static_cast<double>(it->first - first));
    }
  }
}

/// One rank's pass through a schedule. After an error it computes nothing more and sends empty
/// messages, which stop their receivers too, so no function is called on rows that are wrong.
class SweepRun {
 public:
  SweepRun(const Communicator& comm, const Device& cpu, const SweepLinks& links,
           Direction direction, const LinkSums& job, const SweepOptions& options,
           SweepBuffers& buffers)
      : comm_(comm),
        cpu_(cpu),
        on_ready_(options.on_ready),
        width_(job.rows.cols()),
        incoming_(buffers.incoming),
        outgoing_(buffers.outgoing),
        messages_(buffers.messages),
        job_(job) {
    const bool are_sums = direction == Direction::up && job.op == Op::sum;
    make_room(incoming_, links.incoming(direction), are_sums, width_);
    make_room(outgoing_, links.outgoing(direction), are_sums, width_);
    job_.incoming = &incoming_;
    job_.outgoing = &outgoing_;
  }

  /// Leaves the arithmetic to the CardSweep that make() returns. An error is thrown by run().
  template <class Make>
  void use_card(const Make& make) {
    attempt([&] { card_.emplace(make()); });
  }

  /// Collective. Throws any rank's error at the end.
  SweepReport run(const SweepSchedule& schedule) {
    schedule_ = &schedule;
    tag_ = comm_.next_tag();
    auto receive = schedule.receives.begin();
    auto batch = schedule.urgent.begin();
    auto send = schedule.sends.begin();
    for (Index stage = 0; stage < schedule.stage_count; ++stage) {
      for (; receive != schedule.receives.end() && receive->stage < stage; ++receive) {
        while (has_local_work(stage) && !has_arrived(*receive)) {
          work_locally(stage);
        }
        take(receive->slots);
      }
      const auto first = batch;
      while (batch != schedule.urgent.end() && batch->stage == stage) {
        ++batch;
      }
      compute({first, batch}, true);
      for (; send != schedule.sends.end() && send->stage == stage; ++send) {
        post(send->slots);
      }
    }
    while (has_local_work(schedule.stage_count)) {
      work_locally(schedule.stage_count);
      (void)requests_.done();  // a long message moves only while its sender polls
    }
    requests_.wait();
    error_.raise_everywhere(comm_.get());
    return report_;
  }

 private:
  template <class Work>
  void attempt(const Work& work) {
    if (!is_stopped_) {
      error_.attempt(work);
    }
    is_stopped_ = is_stopped_ || error_.failed();
  }

  [[nodiscard]] bool has_local_work(Index stage) const {
    return next_local_ < schedule_->local.size() && schedule_->local[next_local_].stage < stage;
  }

  /// Computes local batches from before `stage`, until it is worth looking for messages again.
  void work_locally(Index stage) {
    constexpr Index targets_between_polls = 256;
    const std::size_t first = next_local_;
    for (Index done = 0; (card_ || done < targets_between_polls) && has_local_work(stage);) {
      const SweepSchedule::Batch& batch = schedule_->local[next_local_++];
      done += batch.end - batch.first;
    }
    compute(std::span(schedule_->local).subspan(first, next_local_ - first), false);
  }

  void compute(std::span<const SweepSchedule::Batch> batches, bool are_urgent) {
    if (card_) {
      attempt([&] { card_->compute(batches, are_urgent); });
      return;
    }
    for (const SweepSchedule::Batch& batch : batches) {
      compute_on_cpu(batch);
    }
  }

  void compute_on_cpu(const SweepSchedule::Batch& batch) {
    const Index count = batch.end - batch.first;
    job_.targets = std::span(schedule_->targets).subspan(batch.first, count);
    job_.offsets = std::span(schedule_->offsets).subspan(batch.first, count + 1);
    job_.sources = schedule_->sources.data();
    job_.links = schedule_->links.data();
    attempt([&] {
      if (job_.offsets.front() < job_.offsets.back() && width_ > 0) {
        cpu_.backend().sum_links(job_);
      }
      if (on_ready_ && job_.targets.front() >= 0) {
        const auto end =
            std::ranges::partition_point(job_.targets, [](int row) { return row >= 0; });
        call_function({job_.targets.begin(), end});
      }
    });
  }

  void call_function(std::span<const std::int32_t> rows) {
    buffer_.resize(rows.size() * width_);
    gather_rows(cpu_, job_.rows, rows, reinterpret_cast<std::byte*>(buffer_.data()));
    on_ready_({rows, row_major(buffer_, std::ssize(rows), width_)});
    for (Index i = 0; i < std::ssize(rows) && width_ > 0; ++i) {
      std::copy_n(&buffer_[i * width_], width_, &job_.rows(rows[i], 0));
    }
  }

  void pack(const Route& slots, std::vector<double>& message) {
    if (card_) {
      write_message(card_->leaving(report_.messages_sent, slots), 0, slots.count, message);
      return;
    }
    if (!schedule_->sent_rows.empty()) {
      gather_rows(cpu_, job_.rows,
                  std::span(schedule_->sent_rows).subspan(slots.first, slots.count),
                  reinterpret_cast<std::byte*>(outgoing_.short_form(slots.first)));
    }
    write_message(outgoing_, slots.first, slots.count, message);
  }

  void post(const Route& slots) {
    static const std::vector<double> nothing;
    attempt([&] {
      messages_.resize(schedule_->sends.size());
      pack(slots, messages_[report_.messages_sent]);
    });
    comm_.send(slots.rank, is_stopped_ ? nothing : messages_[report_.messages_sent], requests_,
               tag_);
    ++report_.messages_sent;
    report_.rows_sent += slots.count;
  }

  [[nodiscard]] bool has_arrived(const SweepSchedule::Message& message) const {
    int arrived = 0;
    check(MPI_Iprobe(message.slots.rank, tag_, comm_.get(), &arrived, MPI_STATUS_IGNORE));
    return arrived != 0;
  }

  void take(const Route& slots) {
    buffer_.clear();
    comm_.receive(slots.rank, buffer_, error_, tag_);
    const Index short_size = slots.count * incoming_.short_rows() * width_;
    is_stopped_ = is_stopped_ || std::ssize(buffer_) < short_size;
    attempt([&] {
      if (card_) {
        card_->take(slots, buffer_);
        return;
      }
      std::copy_n(buffer_.begin(), short_size, incoming_.short_form(slots.first));
      for (Index at = short_size; at < std::ssize(buffer_); at += width_ + 1) {
        incoming_.add_further_row(slots.first + static_cast<Index>(buffer_[at + width_]),
                                  std::span(buffer_).subspan(at, width_));
      }
    });
  }

  const Communicator& comm_;
  const Device& cpu_;
  const std::function<void(const ReadyBatch&)>& on_ready_;
  Index width_;
  Partials& incoming_;
  Partials& outgoing_;
  std::vector<std::vector<double>>& messages_;
  LinkSums job_;
  std::optional<CardSweep> card_;

  const SweepSchedule* schedule_ = nullptr;
  std::size_t next_local_ = 0;
  int tag_ = 0;
  DeferredError error_;
  bool is_stopped_ = false;  ///< Whether this rank has failed, or has heard that another has.
  std::vector<double> buffer_;
  Requests requests_;
  SweepReport report_;
};

}  // namespace

/// What a Sweep keeps between calls. Each direction's schedule is built on first use.
class SweepPatterns {
 public:
  SweepPatterns(const DistributionData& data, const Device& device)
      : made_for_(data, "Sweep"),
        device_(device),
        cpu_(device.kind() == DeviceKind::cpu ? device : data.context->cpu),
        links_(data.comm, data.share) {}

  SweepReport sweep(Direction direction, MatrixView<double> field, const SweepOptions& options) {
    const Communicator& comm = made_for_.comm();
    const double start = MPI_Wtime();
    const double waited_before = seconds_waited();
    Kept& kept = direction == Direction::up ? up_ : down_;
    std::optional<SweepOperands> operands;
    std::optional<SweepRun> pass;
    require_agreement(comm.get(), direction == Direction::up ? "Sweep::up" : "Sweep::down",
                      {{"the count of columns", field.cols()},
                       {"the operation", options.op},
                       {"whether links have matrices", options.times.has_value()},
                       {"whether links have scalars", options.scalars.has_value()},
                       {"whether there is a function", static_cast<bool>(options.on_ready)}},
                      [&] {
                        made_for_.require_current();
                        operands.emplace(device_, cpu_, links_, field, options, scratch_);
                        pass.emplace(comm, cpu_, links_, direction, operands->job(), options,
                                     kept.buffers);
                      });
    if (!kept.schedule) {
      kept.schedule.emplace(comm, links_, direction);
    }
    if (ResidentKernels* const card = operands->card()) {
      pass->use_card([&] {
        if (!kept.on_card) {
          kept.on_card.emplace(*card, links_, *kept.schedule);
        }
        return CardSweep(device_, links_, direction, *kept.on_card, operands->job());
      });
    }
    SweepReport report = pass->run(*kept.schedule);
    comm.together([&] { operands->write_back(); });
    report.exchange_seconds = seconds_waited() - waited_before;
    report.compute_seconds = MPI_Wtime() - start - report.exchange_seconds;
    return report;
  }

 private:
  struct Kept {
    std::optional<SweepSchedule> schedule;
    std::optional<CardSchedule> on_card;
    SweepBuffers buffers;
  };

  Snapshot made_for_;
  Device device_;
  Device cpu_;
  SweepLinks links_;
  Kept up_;
  Kept down_;
  std::vector<double> scratch_;
};

SweepReport sweep_up_on(const Device& device, const DistributionData& data, MatrixView<double> rows,
                        const SweepOptions& options) {
  SweepPatterns patterns(data, device);
  const double start = MPI_Wtime();
  const std::span elements(rows.data(), rows.rows() * rows.cols());
  std::optional<Buffer<double>> copy;
  data.comm.together([&] {
    if (device.kind() != DeviceKind::cpu) {
      rows = row_major(copy.emplace(device, elements).view(), rows.rows(), rows.cols());
    }
  });
  SweepReport report = patterns.sweep(Direction::up, rows, options);
  data.comm.together([&] {
    if (copy) {
      copy->copy_to(elements);
    }
  });
  report.compute_seconds = MPI_Wtime() - start - report.exchange_seconds;
  return report;
}

}  // namespace detail

Sweep::Sweep(const Distribution& distribution)
    : patterns_(std::make_unique<detail::SweepPatterns>(distribution.data(),
                                                        distribution.data().context->device)) {}

Sweep::Sweep(Sweep&& other) noexcept = default;
Sweep& Sweep::operator=(Sweep&& other) noexcept = default;
Sweep::~Sweep() = default;

SweepReport Sweep::up(Field<double> field, const SweepOptions& options) {
  return patterns_->sweep(detail::Direction::up, field, options);
}

SweepReport Sweep::down(Field<double> field, const SweepOptions& options) {
  return patterns_->sweep(detail::Direction::down, field, options);
}

}  // namespace kinplace

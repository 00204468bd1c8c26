#include "kernels/emulator/streams.hpp"

#include <algorithm>
#include <utility>

#include "kernels/emulator/memory.hpp"

namespace kinplace::emulator {
namespace {

void learn(Horizon& known, const Horizon& more) {
  std::ranges::transform(known, more, known.begin(), std::ranges::max);
}

/// Runs a task, and before it those that it is ordered after, and no others.
void run_through(const std::shared_ptr<Task>& last) {
  for (std::vector path{last}; !path.empty();) {
    Task& task = *path.back();
    if (!task.after.empty() && task.after.back()->work) {
      path.push_back(task.after.back());
    } else if (!task.after.empty()) {
      learn(task.known, task.after.back()->known);
      task.after.pop_back();
    } else {
      card_clock.start_task(task.stream, task.known);
      std::exchange(task.work, nullptr)();
      task.known = card_clock.finish_task();
      path.pop_back();
    }
  }
}

}  // namespace

cudaStream_t Streams::create(bool is_blocking) {
  const auto unused = std::ranges::find(streams_, false, &Stream::is_open);
  require(unused != streams_.end(), "too many streams are open");
  *unused = {.is_open = true, .is_blocking = is_blocking};
  return reinterpret_cast<cudaStream_t>(&*unused);
}

void Streams::destroy(cudaStream_t stream) {
  finish(find(stream));
  find(stream) = {};
}

void Streams::add(cudaStream_t stream, std::function<void()> work) {
  Stream& own = find(stream);
  auto task = std::make_shared<Task>(Task{.stream = static_cast<int>(&own - streams_.data()),
                                          .work = std::move(work),
                                          .known = known_to_host_});
  for (const Stream& other : streams_) {
    const bool one_is_default = task->stream == 0 || &other == streams_.data();
    if (other.last &&
        (&other == &own || (one_is_default && own.is_blocking && other.is_blocking))) {
      task->after.push_back(other.last);
    }
  }
  own.last = std::move(task);
}

void Streams::wait(cudaStream_t stream) {
  const Stream& own = find(stream);
  for (const Stream& other : streams_) {
    if (&other == &own || (&own == streams_.data() && other.is_blocking)) {
      finish(other);
    }
  }
}

void Streams::wait_for_all() {
  for (const Stream& stream : streams_) {
    finish(stream);
  }
}

Streams::Stream& Streams::find(cudaStream_t stream) {
  const bool is_default = stream == nullptr || stream == cudaStreamLegacy;
  Stream& found = is_default ? streams_[0] : *reinterpret_cast<Stream*>(stream);
  require(found.is_open, "a stream is used after it was destroyed");
  return found;
}

void Streams::finish(const Stream& stream) {
  if (stream.last && stream.last->work) {
    ++counts.waits;
    run_through(stream.last);
  }
  if (stream.last) {
    learn(known_to_host_, stream.last->known);
  }
}

Streams& streams() {
  static auto* const all = new Streams;
  return *all;
}

}  // namespace kinplace::emulator

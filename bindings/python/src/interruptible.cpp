#include "interruptible.hpp"

#include <chrono>
#include <future>

#include "bindings.hpp"
#include "partition/interruption.hpp"

namespace kinplace::python {
namespace {

bool is_main_thread() {
  const nb::module_ threading = nb::module_::import_("threading");
  return threading.attr("current_thread")().is(threading.attr("main_thread")());
}

void run_signal_handlers() {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
}

}  // namespace

// Python runs its handlers only on the main thread. That thread cannot also plan, because it might
// then wait for another's long task with no chance to run them.
void run_interruptibly(const std::function<void()>& work) {
  const bool gets_signals = is_main_thread();
  const nb::gil_scoped_release release;
  if (!gets_signals) {
    work();
    return;
  }
  detail::WatchedFlag::Flag stop = false;
  std::future<void> done = std::async(std::launch::async, [&] {
    const detail::WatchedFlag watched(&stop);
    work();
  });
  try {
    while (done.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout) {
      run_signal_handlers();
    }
  } catch (...) {
    stop = true;
    done.wait();
    throw;
  }
  done.get();
}

}  // namespace kinplace::python

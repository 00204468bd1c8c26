#include "kernels/harness/grid.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

#include <ucontext.h>

#include "kernels/harness/thread_sanitizer.hpp"

namespace kinplace::test::harness {
namespace {

class Fiber;

/// Somewhere to continue: in a fiber, or in the scheduler.
struct Context {
  ucontext_t registers{};
  void* sanitized = nullptr;
  Fiber* fiber = nullptr;
};

// Atomic only because no barrier orders its use by one fiber and the next.
thread_local std::atomic<Fiber*> running = nullptr;

void switch_context(Context& from, const Context& to) {
  void* const sanitized = to.sanitized;
  running.store(to.fiber, std::memory_order_relaxed);
  tsan::release(&from);
  tsan::switch_to(sanitized);
  swapcontext(&from.registers, &to.registers);
}

/// One thread of a block. It serves block after block.
class Fiber {
 public:
  Fiber() {
    getcontext(&context_.registers);
    context_.registers.uc_stack.ss_sp = stack_.get();
    context_.registers.uc_stack.ss_size = stack_bytes;
    void (*start)(Fiber*) = [](Fiber* fiber) { fiber->serve(); };
    makecontext(&context_.registers, reinterpret_cast<void (*)()>(start), 1, this);
  }
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() { tsan::destroy_fiber(context_.sanitized); }

  static Fiber& current() { return *running.load(std::memory_order_relaxed); }

  void assign(const std::function<void()>& kernel, const Place& place) {
    kernel_ = &kernel;
    place_ = place;
    busy_ = true;
  }

  /// Returns a context that runs the kernel to its next barrier or its end, and then `next`.
  const Context* put_before(const Context* next) {
    next_ = next;
    tsan::release(this);
    return &context_;
  }

  void suspend() {
    switch_context(context_, *next_);
    tsan::acquire(this);
  }

  /// Orders the suspended fiber's work before the caller's.
  void collect() { tsan::acquire(&context_); }

  [[nodiscard]] bool busy() const { return busy_; }
  [[nodiscard]] const Place& place() const { return place_; }

 private:
  static constexpr std::size_t stack_bytes = std::size_t{64} << 10;

  [[noreturn]] void serve() {
    tsan::acquire(this);
    for (;;) {
      (*kernel_)();
      busy_ = false;
      suspend();
    }
  }

  std::unique_ptr<std::byte[]> stack_ = std::make_unique_for_overwrite<std::byte[]>(stack_bytes);
  Context context_{.sanitized = tsan::create_fiber(), .fiber = this};
  const Context* next_ = nullptr;
  const std::function<void()>* kernel_ = nullptr;
  Place place_;
  bool busy_ = false;
};

}  // namespace

/// Runs one block at a time.
class Multiprocessor {
 public:
  explicit Multiprocessor(int block_size) : fibers_(block_size) {}

  /// Every second block from `first`. Returns false if a barrier was not reached by all threads.
  bool run(unsigned first, unsigned blocks, const std::function<void()>& kernel) {
    scheduler_.sanitized = tsan::current_fiber();
    bool in_step = true;
    for (unsigned block = first; block < blocks; block += 2) {
      const auto size = static_cast<unsigned>(fibers_.size());
      for (unsigned i = 0; i < size; ++i) {
        const unsigned thread = block % 2 == 0 ? size - 1 - i : i;
        fibers_[i].assign(kernel, {.thread = {thread}, .block = {block}, .grid = {blocks}});
      }
      while (const auto waiting = run_to_barrier()) {
        in_step = in_step && waiting == std::ssize(fibers_);
      }
    }
    return in_step;
  }

 private:
  /// Returns how many threads wait there. A switch costs a system call, so each fiber hands over
  /// to the next without coming back here.
  std::ptrdiff_t run_to_barrier() {
    const Context* first = &scheduler_;
    for (Fiber& fiber : fibers_) {
      first = fiber.busy() ? fiber.put_before(first) : first;
    }
    switch_context(scheduler_, *first);
    std::ranges::for_each(fibers_, &Fiber::collect);
    return std::ranges::count_if(fibers_, &Fiber::busy);
  }

  Context scheduler_;
  std::vector<Fiber> fibers_;
};

const Place& place() {
  return Fiber::current().place();
}

void wait_for_block() {
  Fiber::current().suspend();
}

Grid::Grid(int block_size)
    : multiprocessors_{std::make_unique<Multiprocessor>(block_size),
                       std::make_unique<Multiprocessor>(block_size)} {}

Grid::~Grid() = default;

bool Grid::run(int blocks, const std::function<void()>& kernel) {
  if (blocks == 1) {
    return multiprocessors_[0]->run(0, blocks, kernel);
  }
  bool odd_in_step = false;
  std::thread odd([&] { odd_in_step = multiprocessors_[1]->run(1, blocks, kernel); });
  const bool even_in_step = multiprocessors_[0]->run(0, blocks, kernel);
  odd.join();
  return even_in_step && odd_in_step;
}

}  // namespace kinplace::test::harness

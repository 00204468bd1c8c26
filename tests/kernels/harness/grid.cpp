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

/// One thread of a block. It serves block after block.
class Fiber {
 public:
  Fiber() {
    getcontext(&context_);
    context_.uc_stack.ss_sp = stack_.get();
    context_.uc_stack.ss_size = stack_bytes;
    makecontext(&context_, [] { running().serve(); }, 0);
  }
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() { tsan::destroy_fiber(sanitized_); }

  static Fiber& running() { return *current.load(std::memory_order_relaxed); }

  void assign(const std::function<void()>& kernel, const Place& place) {
    kernel_ = &kernel;
    place_ = place;
    busy_ = true;
  }

  /// Runs the kernel to its next barrier or its end. Call pass() before looking at the outcome.
  void resume() {
    current.store(this, std::memory_order_relaxed);
    sanitized_caller_ = tsan::current_fiber();
    tsan::hand_to(sanitized_);
    swapcontext(&caller_, &context_);
  }

  void suspend() {
    tsan::arrive(this, sanitized_caller_);
    swapcontext(&context_, &caller_);
  }

  void pass() { tsan::pass(this); }

  [[nodiscard]] bool busy() const { return busy_; }
  [[nodiscard]] const Place& place() const { return place_; }

 private:
  static constexpr std::size_t stack_bytes = std::size_t{64} << 10;
  // Atomic only because no barrier orders its use by one fiber and the next.
  static inline thread_local std::atomic<Fiber*> current = nullptr;

  [[noreturn]] void serve() {
    for (;;) {
      (*kernel_)();
      busy_ = false;
      suspend();
    }
  }

  std::unique_ptr<std::byte[]> stack_ = std::make_unique_for_overwrite<std::byte[]>(stack_bytes);
  ucontext_t context_{};
  ucontext_t caller_{};
  void* sanitized_ = tsan::create_fiber();
  void* sanitized_caller_ = nullptr;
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
    bool in_step = true;
    for (unsigned block = first; block < blocks; block += 2) {
      const auto size = static_cast<unsigned>(fibers_.size());
      for (unsigned i = 0; i < size; ++i) {
        const unsigned thread = block % 2 == 0 ? i : size - 1 - i;
        fibers_[i].assign(kernel, {.thread = {thread}, .block = {block}, .grid = {blocks}});
      }
      while (const auto waiting = run_to_barrier()) {
        in_step = in_step && waiting == std::ssize(fibers_);
      }
    }
    return in_step;
  }

 private:
  /// Returns how many threads wait there.
  std::ptrdiff_t run_to_barrier() {
    for (Fiber& fiber : fibers_) {
      if (fiber.busy()) {
        fiber.resume();
      }
    }
    std::ranges::for_each(fibers_, &Fiber::pass);
    return std::ranges::count_if(fibers_, &Fiber::busy);
  }

  std::vector<Fiber> fibers_;
};

const Place& place() {
  return Fiber::running().place();
}

void wait_for_block() {
  Fiber::running().suspend();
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

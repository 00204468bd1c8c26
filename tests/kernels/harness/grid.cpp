#undef _FORTIFY_SOURCE  // the fortified longjmp refuses to change stacks
#include "kernels/harness/grid.hpp"

#include <algorithm>
#include <atomic>
#include <csetjmp>
#include <cstddef>
#include <span>
#include <thread>
#include <vector>

#include <ucontext.h>

#include "kernels/harness/thread_sanitizer.hpp"

namespace kinplace::test::harness {
namespace {

class Fiber;

/// A saved point of execution, in a fiber or in the scheduler.
struct Context {
  ucontext_t registers{};
  std::jmp_buf jump{};
  bool can_jump = false;
  void* sanitized = nullptr;
  Fiber* fiber = nullptr;
};

/// Fibers and the scheduler share state through relaxed atomics, because any synchronisation
/// between them would hide the kernel's races from ThreadSanitizer.
constexpr auto unordered = std::memory_order_relaxed;

thread_local std::atomic<Fiber*> running = nullptr;

/// Uses longjmp, which makes no system call, except under sanitizers, which need swapcontext.
[[gnu::no_sanitize("thread")]] void switch_context(Context& from, Context& to) {
  running.store(to.fiber, unordered);
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  tsan::switch_to(to.sanitized);
  swapcontext(&from.registers, &to.registers);
#else
  from.can_jump = true;
  if (_setjmp(from.jump) == 0) {
    if (to.can_jump) {
      _longjmp(to.jump, 1);
    }
    setcontext(&to.registers);
  }
#endif
}

enum class State { ready, at_warp_barrier, at_block_barrier, done };

/// Addresses through which ThreadSanitizer learns of a barrier. The two alternate, or a thread that
/// leaves one barrier late would be ordered after those that have reached the next.
using Tokens = std::array<char, 2>;

struct Assignment {
  const std::function<void()>* kernel = nullptr;
  Place place{};
  Tokens* warp = nullptr;
  Tokens* block = nullptr;
};

/// One simulated thread of a block, which is reused for block after block.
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

  static Fiber& current() { return *running.load(unordered); }

  void assign(const Assignment& assignment) {
    assignment_ = assignment;
    state_.store(State::ready, unordered);
    tsan::release(this);
  }

  /// Returns a context that runs the kernel to its next barrier or its end, and then `next`.
  Context* put_before(Context* next) {
    next_.store(next, unordered);
    return &context_;
  }

  void wait_at(State barrier) {
    const bool of_warp = barrier == State::at_warp_barrier;
    char* token = of_warp ? &(*assignment_.warp)[warp_barriers_++ % 2]
                          : &(*assignment_.block)[block_barriers_++ % 2];
    tsan::release(token);
    suspend(barrier);
    tsan::acquire(token);
  }

  /// Orders the finished fiber's work before the caller's.
  void collect() { tsan::acquire(&context_); }

  [[nodiscard]] State state() const { return state_.load(unordered); }
  [[nodiscard]] const Place& place() const { return assignment_.place; }

 private:
  static constexpr std::size_t stack_bytes = std::size_t{64} << 10;

  [[gnu::no_sanitize("thread")]] void suspend(State state) {
    state_.store(state, unordered);
    switch_context(context_, *next_.load(unordered));
  }

  [[noreturn]] void serve() {
    for (;;) {
      tsan::acquire(this);
      warp_barriers_ = 0;
      block_barriers_ = 0;
      (*assignment_.kernel)();
      tsan::release(&context_);
      suspend(State::done);
    }
  }

  std::unique_ptr<std::byte[]> stack_ = std::make_unique_for_overwrite<std::byte[]>(stack_bytes);
  Context context_{.sanitized = tsan::create_fiber(), .fiber = this};
  std::atomic<Context*> next_ = nullptr;
  std::atomic<State> state_ = State::done;
  Assignment assignment_;
  unsigned warp_barriers_ = 0;
  unsigned block_barriers_ = 0;
};

}  // namespace

/// Runs one block at a time.
class Multiprocessor {
 public:
  explicit Multiprocessor(int block_size)
      : fibers_(block_size), warp_tokens_(block_size / warp_lanes) {}

  /// Runs every second block from `first`. Returns false if only some threads reached a barrier.
  bool run(unsigned first, unsigned blocks, const std::function<void()>& kernel) {
    scheduler_.sanitized = tsan::current_fiber();
    in_step_ = true;
    for (unsigned block = first; block < blocks; block += 2) {
      const auto size = static_cast<unsigned>(fibers_.size());
      for (unsigned i = 0; i < size; ++i) {
        // The fibers of a warp run from last to first.
        const unsigned thread = (block % 2 == 0 ? i : size - 1 - i) ^ (warp_lanes - 1);
        fibers_[i].assign({.kernel = &kernel,
                           .place = {.thread = {thread}, .block = {block}, .grid = {blocks}},
                           .warp = &warp_tokens_[i / warp_lanes],
                           .block = &block_tokens_});
      }
      run_block();
    }
    return in_step_;
  }

 private:
  void run_block() {
    do {
      for (std::size_t first = 0; first < fibers_.size(); first += warp_lanes) {
        const auto warp = std::span(fibers_).subspan(first, warp_lanes);
        do {
          run_to_barrier(warp);
        } while (any_waits(warp, State::at_warp_barrier));
      }
    } while (any_waits(fibers_, State::at_block_barrier));
    std::ranges::for_each(fibers_, &Fiber::collect);
  }

  /// Runs a warp to its next barrier. Each fiber switches directly to the next one.
  void run_to_barrier(std::span<Fiber> warp) {
    Context* first = &scheduler_;
    for (Fiber& fiber : warp) {
      first = fiber.state() == State::done ? first : fiber.put_before(first);
    }
    if (first != &scheduler_) {
      switch_context(scheduler_, *first);
    }
  }

  bool any_waits(std::span<Fiber> fibers, State barrier) {
    const auto waiting = std::ranges::count(fibers, barrier, &Fiber::state);
    in_step_ = in_step_ && (waiting == 0 || waiting == std::ssize(fibers));
    return waiting > 0;
  }

  Context scheduler_;
  std::vector<Fiber> fibers_;
  std::vector<Tokens> warp_tokens_;
  Tokens block_tokens_{};
  bool in_step_ = true;
};

const Place& place() {
  return Fiber::current().place();
}

void wait_for_warp() {
  Fiber::current().wait_at(State::at_warp_barrier);
}

void wait_for_block() {
  Fiber::current().wait_at(State::at_block_barrier);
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

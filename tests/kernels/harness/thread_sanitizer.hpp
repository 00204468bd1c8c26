// ThreadSanitizer's calls for fibers, which do nothing in a build without it.
#pragma once

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#define KINPLACE_TSAN(call, otherwise) call
#else
#define KINPLACE_TSAN(call, otherwise) otherwise
#endif

namespace kinplace::test::harness::tsan {

inline void* current_fiber() {
  return KINPLACE_TSAN(__tsan_get_current_fiber(), nullptr);
}

inline void* create_fiber() {
  return KINPLACE_TSAN(__tsan_create_fiber(0), nullptr);
}

inline void destroy_fiber([[maybe_unused]] void* fiber) {
  KINPLACE_TSAN(__tsan_destroy_fiber(fiber), );
}

/// Orders the caller's work before the fiber's. These two are inlined because the sanitizer keeps
/// a stack of calls for each fiber.
[[gnu::always_inline]] inline void hand_to([[maybe_unused]] void* fiber) {
  KINPLACE_TSAN(__tsan_switch_to_fiber(fiber, 0), );
}

/// Orders the caller's work only before a later pass(barrier).
[[gnu::always_inline]] inline void arrive([[maybe_unused]] void* barrier,
                                          [[maybe_unused]] void* next_fiber) {
  KINPLACE_TSAN(__tsan_release(barrier), );
  KINPLACE_TSAN(__tsan_switch_to_fiber(next_fiber, __tsan_switch_to_fiber_no_sync), );
}

inline void pass([[maybe_unused]] void* barrier) {
  KINPLACE_TSAN(__tsan_acquire(barrier), );
}

}  // namespace kinplace::test::harness::tsan

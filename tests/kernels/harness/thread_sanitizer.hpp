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

/// Switches fibers without ordering them. It is inlined, as the sanitizer tracks each one's calls.
[[gnu::always_inline]] inline void switch_to([[maybe_unused]] void* fiber) {
  KINPLACE_TSAN(__tsan_switch_to_fiber(fiber, __tsan_switch_to_fiber_no_sync), );
}

/// Orders the caller's work before whatever follows a later acquire(token).
inline void release([[maybe_unused]] void* token) {
  KINPLACE_TSAN(__tsan_release(token), );
}

inline void acquire([[maybe_unused]] void* token) {
  KINPLACE_TSAN(__tsan_acquire(token), );
}

}  // namespace kinplace::test::harness::tsan

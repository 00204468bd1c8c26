// Turns exceptions into a status and a message.
#pragma once

#include <string_view>

#include <kinplace/kinplace.h>

namespace kinplace::c_api {

void clear_messages() noexcept;
void warn(std::string_view warning);
/// Keeps the message of the exception that is being handled, and returns its status.
[[nodiscard]] kinplace_status record_exception() noexcept;

/// Runs `work` and turns any exception into a status. Every call that returns a status uses it.
template <class Work>
[[nodiscard]] kinplace_status guarded(const Work& work) noexcept {
  clear_messages();
  try {
    work();
    return KINPLACE_OK;
  } catch (...) {
    return record_exception();
  }
}

/// Runs `make` and stores its unique_ptr in `*handle`, or null if it throws. Returns the status.
template <class Handle, class Make>
[[nodiscard]] kinplace_status guarded(Handle** handle, const Make& make) noexcept {
  if (handle != nullptr) {
    *handle = nullptr;
  }
  return guarded([&] { *handle = make().release(); });
}

}  // namespace kinplace::c_api

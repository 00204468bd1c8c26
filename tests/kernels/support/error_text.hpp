#pragma once

#include <string>

namespace kinplace::test {

inline constexpr const char* nothing_thrown = "nothing was thrown";

/// Returns the message of the `Error` that `call` throws.
template <class Error, class Call>
std::string error_text(Call call) {
  try {
    (void)call();
  } catch (const Error& error) {
    return error.what();
  }
  return nothing_thrown;
}

}  // namespace kinplace::test

#include "planning/status.hpp"

#include <array>
#include <cstdio>
#include <new>
#include <string>

#include <kinplace/kernels/errors.hpp>
#include <kinplace/partition/errors.hpp>

namespace kinplace::c_api {
namespace {

// The buffer has a fixed size, so that it can be set when memory has run out.
thread_local std::array<char, 4096> last_error{};
thread_local std::string last_warnings;

kinplace_status record(kinplace_status status, const char* message) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

void clear_messages() noexcept {
  last_error.front() = '\0';
  last_warnings.clear();
}

void warn(std::string_view warning) {
  last_warnings.append(last_warnings.empty() ? "" : "\n").append(warning);
}

kinplace_status record_exception() noexcept {
  try {
    throw;
  } catch (const InputError& error) {
    return record(KINPLACE_INPUT_ERROR, error.what());
  } catch (const ShapeError& error) {
    return record(KINPLACE_SHAPE_ERROR, error.what());
  } catch (const OutputError& error) {
    return record(KINPLACE_OUTPUT_ERROR, error.what());
  } catch (const ConflictError& error) {
    return record(KINPLACE_CONFLICT_ERROR, error.what());
  } catch (const DeviceError& error) {
    return record(KINPLACE_DEVICE_ERROR, error.what());
  } catch (const OverflowError& error) {
    return record(KINPLACE_OVERFLOW_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return record(KINPLACE_MEMORY_ERROR, "memory has run out");
  } catch (const std::exception& error) {
    return record(KINPLACE_OTHER_ERROR, error.what());
  } catch (...) {
    return record(KINPLACE_OTHER_ERROR, "an exception of unknown type");
  }
}

}  // namespace kinplace::c_api

const char* kinplace_last_error() {
  return kinplace::c_api::last_error.data();
}

const char* kinplace_last_warnings() {
  return kinplace::c_api::last_warnings.c_str();
}

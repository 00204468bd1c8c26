// What tests need to use a GPU, which is a real one or, under scripts/gpu-emulate, an emulated one.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <gtest/gtest.h>

#include <kinplace/kernels/device.hpp>

#include "kernels/emulator/counts.hpp"

/// Skips a test if there is no GPU, unless KINPLACE_REQUIRE_GPU is set.
#define SKIP_WITHOUT_GPU()                                                                \
  if (const std::string& cause = ::kinplace::test::cause_to_skip_gpu(); !cause.empty()) { \
    GTEST_SKIP() << cause;                                                                \
  }

namespace kinplace::test {

class WatchedGpu;

/// Returns why tests on a GPU are skipped, or nothing if they are not.
[[nodiscard]] const std::string& cause_to_skip_gpu();

/// Returns what the emulated card has counted since the last call, or nothing on any other device.
std::optional<emulator::Counts> take_emulated_counts();

/// Opens the first GPU as if it had only `capacity` bytes.
[[nodiscard]] std::shared_ptr<WatchedGpu> watched_gpu(std::size_t capacity);
/// Runs the self-check, and returns a device that works on `gpu`.
[[nodiscard]] Device device_on(const std::shared_ptr<WatchedGpu>& gpu);

}  // namespace kinplace::test

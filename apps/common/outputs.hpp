#pragma once

#include <filesystem>
#include <vector>

namespace kinplace::app {

/// Throws InputError, before any long work, if `output` cannot be written, is one of `inputs`, or
/// would share standard output with `json`. Empty inputs are skipped.
void require_usable_output(const std::filesystem::path& output,
                           const std::vector<std::filesystem::path>& inputs, bool json);

/// Whether `output` is the file or pipe behind standard output, which a summary would then spoil.
[[nodiscard]] bool is_standard_output(const std::filesystem::path& output);

}  // namespace kinplace::app

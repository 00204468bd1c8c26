#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace kinplace::app {

/// Throws InputError if `output` cannot be written, is one of `inputs`, or would share standard
/// output with `json`. Empty inputs are skipped. Call it before any long work.
void require_usable_output(const std::filesystem::path& output,
                           const std::vector<std::filesystem::path>& inputs, bool json);

/// Throws InputError if `output` and `input` are one regular file, or would be once it is made.
void require_other_file(const std::filesystem::path& output, const std::filesystem::path& input);

/// Throws InputError if `output` has a known extension that is not in `formats`, as in ".csv .npy".
void require_format(const std::filesystem::path& output, std::string_view formats);

/// Returns whether `output` is the same file or pipe as standard output.
[[nodiscard]] bool is_standard_output(const std::filesystem::path& output);

}  // namespace kinplace::app

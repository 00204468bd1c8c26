#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace kinplace::app {

/// Throws InputError, before any long work, if `output` cannot be written, is one of `inputs`, or
/// would share standard output with `json`. Empty inputs are skipped.
void require_usable_output(const std::filesystem::path& output,
                           const std::vector<std::filesystem::path>& inputs, bool json);

/// Throws InputError if `output` and `input` are one regular file, or would be once it is made.
void require_other_file(const std::filesystem::path& output, const std::filesystem::path& input);

/// Throws InputError if the name of `output` ends like a format that the command does not write.
/// `formats` are the extensions of those that it does, such as ".csv .npy".
void require_format(const std::filesystem::path& output, std::string_view formats);

/// Whether `output` is the file or pipe behind standard output, which a summary would then spoil.
[[nodiscard]] bool is_standard_output(const std::filesystem::path& output);

}  // namespace kinplace::app

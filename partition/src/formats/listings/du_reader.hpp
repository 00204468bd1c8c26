#pragma once

#include <kinplace/partition/files.hpp>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

/// Reads the output of du. An entry weighs its size less those of the entries in it. Throws
/// InputError.
[[nodiscard]] Hierarchy read_du_listing(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail

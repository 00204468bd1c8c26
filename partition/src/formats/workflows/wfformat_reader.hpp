#pragma once

#include <kinplace/partition/files.hpp>

#include "formats/text/input_file.hpp"

namespace kinplace::detail {

/// Reads the tasks of a WfCommons instance, weighted by their run times. Throws InputError.
[[nodiscard]] Hierarchy read_wfformat(InputFile file, const ReadOptions& options);

}  // namespace kinplace::detail

// The files in page/, which the build joins into one text.
#pragma once

#include <string_view>

namespace kinplace::detail {

extern const std::string_view page_before_figures;
extern const std::string_view page_after_figures;

}  // namespace kinplace::detail

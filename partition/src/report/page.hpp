// The HTML before and after the report's JSON. The build assembles it from the files in page/.
#pragma once

#include <string_view>

namespace kinplace::detail {

extern const std::string_view page_before_figures;
extern const std::string_view page_after_figures;

}  // namespace kinplace::detail

// Lets the programs use the names in the libraries' interface/ headers without a prefix.
#pragma once

namespace kinplace::detail {}

namespace kinplace::app {
using namespace detail;  // NOLINT(google-build-using-namespace)
}

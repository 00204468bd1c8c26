#pragma once

#include "common/command_line.hpp"

namespace kinplace::app {

void add_export_command(Program& program, Console& console);

}  // namespace kinplace::app

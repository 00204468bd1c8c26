#pragma once

#include "common/command_line.hpp"

namespace kinplace::app {

void add_plan_command(Program& program, Console& console);
void add_check_command(Program& program, Console& console);
void add_report_command(Program& program, Console& console);
void add_convert_command(Program& program, Console& console);

}  // namespace kinplace::app

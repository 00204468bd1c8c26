#pragma once

#include "common/command_line.hpp"
#include "common/mpi/mpi_program.hpp"

namespace kinplace::app {

void add_plan_command(Program& program, const Rank& rank);

}  // namespace kinplace::app

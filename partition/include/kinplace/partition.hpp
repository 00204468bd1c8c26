// Includes the whole planner, which places the entities of a hierarchy on the nodes of a machine so
// that loads are balanced and siblings stay together. It needs neither MPI nor CUDA.
//
//   auto hierarchy = kinplace::read_hierarchy("cells.csv");
//   auto machine = kinplace::Machine::uniform(8);
//   auto plan = kinplace::make_plan(hierarchy, machine);
//   kinplace::write_plan("plan.csv", hierarchy, machine, plan);
#pragma once

#include <kinplace/partition/arrays.hpp>
#include <kinplace/partition/builder.hpp>
#include <kinplace/partition/constraints.hpp>
#include <kinplace/partition/errors.hpp>
#include <kinplace/partition/files.hpp>
#include <kinplace/partition/hierarchy.hpp>
#include <kinplace/partition/machine.hpp>
#include <kinplace/partition/plan.hpp>
#include <kinplace/partition/replan.hpp>
#include <kinplace/partition/report.hpp>
#include <kinplace/partition/score.hpp>

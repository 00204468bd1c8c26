// The planner: hierarchies, machines, plans and their files. Needs neither MPI nor CUDA.
#pragma once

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

// Distributes a hierarchy over MPI ranks, communicates along its links, and keeps it balanced.
//
//   Distribution cells(comm, my_ids, my_parent_links);
//   double total_mass = cells.total(mass, Op::sum);
//   mass = cells.rebalance(measured_cost).migrate(mass);
//
// Every rank of the communicator must make the collective calls, in the same order. An error that
// any rank finds inside one is thrown on every rank, with the same type and message.
#pragma once

#include <kinplace/kernels.hpp>
#include <kinplace/partition.hpp>
#include <kinplace/runtime/assembly.hpp>
#include <kinplace/runtime/checkpoint.hpp>
#include <kinplace/runtime/distributed_hierarchy.hpp>
#include <kinplace/runtime/distribution.hpp>
#include <kinplace/runtime/exact_sum.hpp>
#include <kinplace/runtime/halo.hpp>
#include <kinplace/runtime/planning.hpp>
#include <kinplace/runtime/ranks.hpp>
#include <kinplace/runtime/roll_up.hpp>
#include <kinplace/runtime/sparse_matrix.hpp>
#include <kinplace/runtime/sweep.hpp>
#include <kinplace/runtime/transfers.hpp>

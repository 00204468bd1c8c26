#pragma once

#include <filesystem>
#include <optional>

#include <kinplace/commands/probe.hpp>

#include "common/flags.hpp"
#include "mpi_program.hpp"

namespace kinplace::app {

/// What the command line asks of `probe`. It must outlive the parsing.
struct ProbeCall {
  ProbeOptions options{};
  std::optional<std::filesystem::path> trace{};
  bool json = false;
};

void add_probe_command(CLI::App& program, ProbeCall& call);

/// Collective.
void run_probe(const ProbeCall& call, const Rank& rank);

}  // namespace kinplace::app

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "probe/steps.hpp"

namespace kinplace::app {
namespace {

using Cells = std::vector<std::string>;

/// Formats ascending numbers as ranges, as in "0-3,8".
std::string as_runs(const std::vector<int>& numbers) {
  Cells runs;
  for (auto first = numbers.begin(); first != numbers.end();) {
    auto last = std::adjacent_find(first, numbers.end(), [](int a, int b) { return a + 1 != b; });
    last -= last == numbers.end() ? 1 : 0;
    runs.push_back(last == first ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
    first = last + 1;
  }
  return fmt::format("{}", fmt::join(runs, ","));
}

std::string in_giga(double rate) {
  return fmt::format("{:.{}f}", rate / 1e9, rate < 1e9 ? 3 : 1);
}

std::string in_gibibytes(std::int64_t bytes) {
  return fmt::format("{:.1f}", static_cast<double>(bytes) / (1 << 30));
}

/// Adds a table with a line for each rank that has cells, below the names and units in `rows`.
void add_rank_table(Summary& summary, const Probe& probe, const char* title,
                    std::vector<Cells> rows, Cells (*cells_of)(const ProbedRank&)) {
  Cells labels{title, ""};
  for (std::size_t rank = 0; rank < probe.ranks.size(); ++rank) {
    if (Cells cells = cells_of(probe.ranks[rank]); !cells.empty()) {
      labels.push_back(fmt::format("  rank {}", rank));
      rows.push_back(std::move(cells));
    }
  }
  std::vector<std::size_t> widths(rows.front().size());
  for (const Cells& row : rows) {
    std::ranges::transform(row, widths, widths.begin(), [](const auto& cell, std::size_t width) {
      return std::max(width, cell.size());
    });
  }
  for (std::size_t at = 0; at < rows.size() && rows.size() > 2; ++at) {
    std::string line = fmt::format("{:<{}}", rows[at][0], widths[0]);
    for (std::size_t column = 1; column < rows[at].size(); ++column) {
      line += fmt::format("  {:>{}}", rows[at][column], widths[column]);
    }
    summary.add_line(fmt::format("{:<{}}", labels[at], labels.back().size()), line);
  }
}

Cells cpu_cells(const ProbedRank& rank) {
  return {rank.host,
          as_runs(rank.cpus),
          std::to_string(rank.threads),
          in_gibibytes(rank.memory),
          in_giga(rank.cpu.copy),
          in_giga(rank.cpu.triad),
          in_giga(rank.cpu.peak),
          in_giga(rank.cpu.gemm),
          in_giga(rank.cpu.blas),
          fmt::format("{}", rank.speed)};
}

Cells gpu_cells(const ProbedRank& rank) {
  if (!rank.gpu) {
    return {};
  }
  return {rank.gpu_model,
          in_gibibytes(rank.gpu_memory),
          in_giga(rank.gpu->to_device),
          in_giga(rank.gpu->from_device),
          in_giga(rank.gpu->gemm),
          in_giga(rank.gpu->blas)};
}

Cells link_cells(const std::optional<LinkRates>& link) {
  if (!link) {
    return {};
  }
  return {fmt::format("rank {}", link->peer), fmt::format("{:.2f}", link->latency * 1e6),
          in_giga(link->bandwidth)};
}

void add_rank_tables(Summary& summary, const Probe& probe) {
  add_rank_table(
      summary, probe, "cpu",
      {{"host", "cpus", "threads", "memory", "copy", "triad", "peak", "GEMM", "BLAS", "speed"},
       {"", "", "", "GiB", "GB/s", "GB/s", "GFLOP/s", "GFLOP/s", "GFLOP/s"}},
      cpu_cells);
  add_rank_table(summary, probe, "gpu",
                 {{"model", "free", "to it", "from it", "GEMM", "cuBLAS"},
                  {"", "GiB", "GB/s", "GB/s", "GFLOP/s", "GFLOP/s"}},
                 gpu_cells);
  const std::vector<Cells> heads{{"with", "latency", "bandwidth"}, {"", "us", "GB/s"}};
  add_rank_table(summary, probe, "in a host", heads,
                 [](const ProbedRank& rank) { return link_cells(rank.within_host); });
  add_rank_table(summary, probe, "network", heads,
                 [](const ProbedRank& rank) { return link_cells(rank.between_hosts); });
}

std::optional<Summary> gpu_keys(const ProbedRank& rank) {
  if (!rank.gpu) {
    return std::nullopt;
  }
  Summary keys = Summary::part();
  keys.add_text("model", rank.gpu_model);
  keys.add_count("memory", rank.gpu_memory);
  keys.add_number("to_device", rank.gpu->to_device);
  keys.add_number("from_device", rank.gpu->from_device);
  keys.add_number("gemm", rank.gpu->gemm);
  keys.add_number("blas", rank.gpu->blas);
  return keys;
}

std::optional<Summary> link_keys(const std::optional<LinkRates>& link) {
  if (!link) {
    return std::nullopt;
  }
  Summary keys = Summary::part();
  keys.add_count("peer", link->peer);
  keys.add_number("latency", link->latency);
  keys.add_number("bandwidth", link->bandwidth);
  return keys;
}

Summary rank_keys(const ProbedRank& rank) {
  Summary keys = Summary::part();
  keys.add_text("host", rank.host);
  keys.add_counts("cpus", {rank.cpus.begin(), rank.cpus.end()});
  keys.add_count("threads", rank.threads);
  keys.add_count("memory", rank.memory);
  keys.add_number("copy", rank.cpu.copy);
  keys.add_number("triad", rank.cpu.triad);
  keys.add_number("peak", rank.cpu.peak);
  keys.add_number("gemm", rank.cpu.gemm);
  keys.add_number("blas", rank.cpu.blas);
  keys.add_number("blas_share", rank.cpu.blas_share);
  keys.add_text("blas_name", rank.blas_name);
  keys.add_number("time_share", rank.cpu.time_share);
  keys.add_part("gpu", gpu_keys(rank));
  keys.add_part("within_host", link_keys(rank.within_host));
  keys.add_part("between_hosts", link_keys(rank.between_hosts));
  keys.add_number("speed", rank.speed);
  return keys;
}

void add_findings(Summary& summary, const std::vector<ProbeFinding>& findings) {
  std::vector<Summary> parts;
  for (const ProbeFinding& finding : findings) {
    Summary& keys = parts.emplace_back(Summary::part());
    keys.add_text("kind", finding.kind);
    keys.add_counts("ranks", {finding.ranks.begin(), finding.ranks.end()});
    keys.add_text("message", finding.message);
    summary.add_line("flagged", fmt::format("{}: {} {}", finding.kind,
                                            finding.ranks.size() == 1 ? "rank" : "ranks",
                                            as_runs(finding.ranks)));
  }
  summary.add_parts("findings", parts);
  if (findings.empty()) {
    summary.add_line("flagged", "nothing");
  }
}

}  // namespace

Summary summarise_probe(const Probe& probe) {
  const char* device = probe.device == DeviceKind::cuda ? "cuda" : "cpu";
  std::vector<Summary> ranks;
  std::int64_t hosts = 0;
  for (const ProbedRank& rank : probe.ranks) {
    hosts += rank.first_on_host == std::ssize(ranks) ? 1 : 0;
    ranks.push_back(rank_keys(rank));
  }
  Summary summary;
  summary.add_count("ranks", std::ssize(ranks));
  summary.add_text("device", device);
  summary.add_parts("by_rank", ranks);
  summary.add_line("ranks", fmt::format("{} on {}", grouped(std::ssize(ranks)),
                                        counted(hosts, "host", "hosts")));
  summary.add_line("device", fmt::format("{}{}{}", device, probe.gpu_remark.empty() ? "" : "; ",
                                         probe.gpu_remark));
  add_rank_tables(summary, probe);
  add_findings(summary, probe.findings);
  return summary;
}

}  // namespace kinplace::app

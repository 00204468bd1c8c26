// Times the CPU kernels against non-reproducible equivalents, and prints a Markdown table.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <set>
#include <span>
#include <stdexcept>
#include <string>

#include <cblas.h>
#include <hwy/targets.h>

#include <kinplace/kernels.hpp>

#include "contest.hpp"

namespace benchmark {
namespace {

constexpr const char* usage =
    "usage: kernel-benchmark [--avx2] [--xsum PYTHON] [sums] [groups] [gemm] [families]";

struct Options {
  bool avx2 = false;
  std::string xsum_python;
  std::set<std::string> parts;
};

Options parse(std::span<char*> words) {
  const std::set<std::string> all_parts{"sums", "groups", "gemm", "families"};
  Options options;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (const std::string word = words[i]; word == "--avx2") {
      options.avx2 = true;
    } else if (word == "--xsum" && i + 1 < words.size()) {
      options.xsum_python = words[++i];
    } else if (all_parts.contains(word)) {
      options.parts.insert(word);
    } else {
      throw std::invalid_argument(usage);
    }
  }
  if (options.parts.empty()) {
    options.parts = all_parts;
  }
  return options;
}

Limits measure_limits() {
  const std::vector<double> values(std::size_t{64} << 20, 1.0);
  double operations = 0;
  const double reading = std::ranges::min(best_seconds(plain_sums(values)));
  const double computing = best_seconds({[&] { operations = saturate_arithmetic(); }}).front();
  return {8 * static_cast<double>(values.size()) / reading, operations / computing};
}

void run_parts(const Options& options) {
  if (options.avx2) {
    if ((hwy::SupportedTargets() & HWY_AVX2) == 0) {
      throw std::invalid_argument("--avx2: this CPU has no AVX2");
    }
    hwy::SetSupportedTargetsForTest(HWY_AVX2);
  }
  const Limits limits = measure_limits();
  std::printf(
      "Kinplace: %s. %s.\nOne core reads %.1f GB/s from memory and peaks at %.1f GFLOP/s.\n\n",
      kinplace::Device::cpu().description().c_str(), openblas_get_config(), limits.bandwidth / 1e9,
      limits.peak / 1e9);
  print_heading();
  if (options.parts.contains("sums")) {
    run_sums(limits, options.xsum_python);
  }
  if (options.parts.contains("groups")) {
    run_groups(limits);
  }
  if (options.parts.contains("gemm")) {
    run_gemm(limits);
  }
  if (options.parts.contains("families")) {
    run_families(limits);
  }
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  try {
    benchmark::run_parts(benchmark::parse({argv, argv + argc}));
    return 0;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

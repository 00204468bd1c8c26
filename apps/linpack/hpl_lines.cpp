#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "linpack/hpl_format.hpp"

namespace kinplace::app::linpack {
namespace {

std::string rule(char stroke) {
  return std::string(80, stroke) + '\n';
}

}  // namespace

std::string result_lines(const Problem& problem, const LinpackRun& run) {
  const auto& [n, block, p, q] = run.sizes;
  // HPL's variant code W?10R2R8 says: wall time, rank order, look-ahead 1, right-looking recursion.
  return rule('=') +
         "T/V                N    NB     P     Q               Time                 Gflops\n" +
         rule('-') +
         fmt::format("W{}10R2R8{:12} {:5} {:5} {:5} {:18.2f}    {:19.4e}\n",
                     problem.by_columns ? 'C' : 'R', n, block, p, q, run.seconds, run.gflops) +
         rule('-') +
         fmt::format("||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)= {:16.8e} ...... {}\n",
                     std::abs(run.residual), run.passed ? "PASSED" : "FAILED");
}

std::string closing_lines(std::span<const LinpackRun> runs) {
  const auto passed = std::ranges::count_if(runs, &LinpackRun::passed);
  return rule('=') +
         fmt::format(
             "\nFinished {:6} tests with the following results:\n"
             "         {:6} tests completed and passed residual checks,\n"
             "         {:6} tests completed and failed residual checks,\n"
             "         {:6} tests skipped because of illegal input values.\n",
             runs.size(), passed, std::ssize(runs) - passed, 0) +
         rule('-') + "\nEnd of Tests.\n" + rule('=');
}

}  // namespace kinplace::app::linpack

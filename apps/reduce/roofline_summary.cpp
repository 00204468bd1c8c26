#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "reduce/roofline.hpp"

namespace kinplace::app {
namespace {

const char* name_of(Bottleneck limit) {
  return limit == Bottleneck::memory       ? "memory"
         : limit == Bottleneck::arithmetic ? "arithmetic"
                                           : "communication";
}

/// Formats an amount with an SI prefix, as in "1.25 MB".
std::string with_prefix(double amount, std::string_view unit) {
  constexpr std::string_view prefixes = "kMGTPE";
  std::size_t steps = 0;
  for (; amount >= 999.5 && steps < prefixes.size(); ++steps) {
    amount /= 1000;
  }
  return fmt::format("{:.3g} {}{}", amount, steps == 0 ? "" : prefixes.substr(steps - 1, 1), unit);
}

std::string describe_limit(const Roofline& roofline) {
  constexpr double far_below = 0.2;
  std::string verdict = fmt::format("{} is the limit", name_of(roofline.limit));
  if (roofline.limit != Bottleneck::communication &&
      std::max(roofline.memory_share, roofline.arithmetic_share) < far_below) {
    return verdict + ", though far from its ceiling: most time goes to handling each row";
  }
  return verdict;
}

Summary roofline_keys(const Roofline& roofline) {
  Summary keys = Summary::part();
  keys.add_text("limit", name_of(roofline.limit));
  keys.add_number("bytes", roofline.bytes);
  keys.add_number("operations", roofline.operations);
  keys.add_count("rank", roofline.rank);
  keys.add_number("lag", roofline.lag);
  keys.add_number("memory_ceiling", roofline.memory_ceiling);
  keys.add_number("memory_share", roofline.memory_share);
  keys.add_number("arithmetic_ceiling", roofline.arithmetic_ceiling);
  keys.add_number("arithmetic_share", roofline.arithmetic_share);
  keys.add_number("communication_share", roofline.communication_share);
  return keys;
}

}  // namespace

void add_roofline(Summary& summary, const Roofline& roofline, DeviceKind device) {
  summary.add_part("roofline", roofline_keys(roofline));
  summary.add_line("roofline", describe_limit(roofline));
  summary.add_line("", fmt::format("{} and {} on all ranks", with_prefix(roofline.bytes, "B"),
                                   with_prefix(roofline.operations, "FLOP")));
  summary.add_line(
      "", fmt::format(
              "rank {} reached {:.0f}% of its {} from {} and {:.0f}% of its {}", roofline.rank,
              100 * roofline.memory_share, with_prefix(roofline.memory_ceiling, "B/s"),
              device == DeviceKind::cuda ? "the host's memory" : "memory",
              100 * roofline.arithmetic_share, with_prefix(roofline.arithmetic_ceiling, "FLOP/s")));
  summary.add_line("", fmt::format("communication took {:.0f}% of the time",
                                   100 * roofline.communication_share));
  if (constexpr double uneven = 1.2; roofline.lag > uneven) {
    summary.add_line("",
                     fmt::format("rank {} computed for {:.2f} times the mean; check the weights, "
                                 "and the speeds with 'kinplace-run probe'",
                                 roofline.rank, roofline.lag));
  }
}

}  // namespace kinplace::app

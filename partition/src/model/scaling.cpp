#include "model/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "model/decimal.hpp"

namespace kinplace::detail {
namespace {

constexpr int usual_places = 9;

/// Returns `weight` * 10^`places` if that is an integer of at most 15 digits. No two such decimals
/// share a double, so one that reads back to `weight` is the one that the user wrote.
std::optional<Weight> scale_short(double weight, int places) {
  if (places < 0 || places >= std::ssize(powers_of_ten)) {
    return std::nullopt;
  }
  const double power = powers_of_ten[places];
  const double above = weight * power + 0.5;
  if (above >= 1e15) {
    return std::nullopt;
  }
  const auto whole = static_cast<Weight>(above);
  return static_cast<double>(whole) / power == weight ? std::optional(whole) : std::nullopt;
}

Weight scale_to_nearest(double weight, int places) {
  auto [digits, exponent] = shortest_decimal(weight);
  const int shift = exponent + places;
  if (digits == 0 || shift < -18) {
    return 0;
  }
  const auto power = static_cast<Weight>(powers_of_ten[std::abs(shift)]);
  return shift >= 0 ? digits * power : (digits + power / 2) / power;
}

/// Returns the fewest decimal places that make every weight an integer.
int exact_places(std::span<const double> given) {
  int places = 0;
  for (const double weight : given) {
    if (!scale_short(weight, places)) {
      places = std::max(places, -shortest_decimal(weight).exponent);
    }
  }
  return places;
}

int choose_places(std::span<const double> given, std::span<const std::int64_t> child_offsets,
                  const Peers& peers) {
  const double largest = largest_of(peers, given);
  if (largest == 0) {
    return 0;
  }
  // Sums are taken in units of the largest weight, since they may be beyond a double's range.
  const double sum = sum_of_fractions(peers, given, largest, [](std::size_t /*at*/) { return 1; });
  const double counted_sum =
      child_offsets.empty() ? sum : sum_of_fractions(peers, given, largest, [&](std::size_t at) {
        return child_offsets[at + 1] - child_offsets[at] + 1;
      });
  const auto count = static_cast<double>(peers.sum(std::ssize(given)));
  const double log_mean = std::log10(largest) + std::log10(sum / count);
  const int wanted = std::max(usual_places, static_cast<int>(std::ceil(2 - log_mean)));
  // 4e18 leaves room below 2^62 for the rounding of this estimate and of every weight.
  const double log_room = std::log10(4e18 / counted_sum) - std::log10(largest);
  return std::min({static_cast<int>(peers.most(exact_places(given))), wanted,
                   static_cast<int>(std::floor(log_room))});
}

/// Converts the usual case in one pass. Returns an empty vector unless every weight is an integer
/// that is too small to overflow a sum.
std::vector<Weight> as_small_whole_numbers(std::span<const double> given, std::int64_t terms) {
  const double most = std::min(1e15, 1e18 / static_cast<double>(terms));
  std::vector<Weight> weights;
  weights.reserve(given.size());
  for (const double weight : given) {
    if (weight >= most || static_cast<double>(static_cast<Weight>(weight)) != weight) {
      return {};
    }
    weights.push_back(static_cast<Weight>(weight));
  }
  return weights;
}

}  // namespace

ScaledWeights scale_weights(std::span<const double> given,
                            std::span<const std::int64_t> child_offsets, const Peers& peers) {
  const std::int64_t terms =
      peers.sum(std::ssize(given) + (child_offsets.empty() ? 0 : child_offsets.back()));
  if (auto whole = as_small_whole_numbers(given, terms + 1);
      !peers.any(whole.size() < given.size())) {
    return {.weights = std::move(whole)};
  }
  ScaledWeights result{.weights = {}, .places = choose_places(given, child_offsets, peers)};
  result.weights.reserve(given.size());
  for (const double weight : given) {
    if (const auto whole = scale_short(weight, result.places)) {
      result.weights.push_back(*whole);
    } else {
      result.weights.push_back(scale_to_nearest(weight, result.places));
      result.rounded = result.rounded || shortest_decimal(weight).exponent + result.places < 0;
    }
  }
  result.rounded = peers.any(result.rounded);
  return result;
}

}  // namespace kinplace::detail

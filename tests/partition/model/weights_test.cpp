#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "model/limits.hpp"
#include "model/scaling.hpp"
#include "partition/checks.hpp"

namespace kinplace::test {
namespace {

using detail::load_limit;
using detail::scale_weights;
using detail::Weight;

/// Returns the double that parsing the decimal digits / 10^places gives.
double written(std::int64_t digits, int places) {
  return std::stod(std::to_string(digits) + "e" + std::to_string(-places));
}

TEST(Scaling, RecoversTheDigitsThatTheUserWrote) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const int places = trial % 10;
    std::vector<Weight> digits{1};  // this weight needs every decimal place
    std::vector<double> given{written(1, places)};
    while (digits.size() < 8) {
      digits.push_back(static_cast<Weight>(random() % 1'000'000'000'000'000 >> random() % 50));
      given.push_back(written(digits.back(), places));
    }
    const auto scaled = scale_weights(given);
    ASSERT_EQ(scaled.places, places);
    ASSERT_EQ(scaled.weights, digits);
    ASSERT_FALSE(scaled.rounded);
  }
}

TEST(Scaling, RoundsPastNinePlaces) {
  const auto scaled = scale_weights(std::vector{1.0 / 3, 2.0 / 3, 0.0});
  EXPECT_EQ(scaled.places, 9);
  EXPECT_EQ(scaled.weights, (std::vector<Weight>{333'333'333, 666'666'667, 0}));
  EXPECT_TRUE(scaled.rounded);
}

TEST(Scaling, KeepsTinyWeightsApart) {
  EXPECT_EQ(scale_weights(std::vector{1e-30, 3e-30}).weights, (std::vector<Weight>{1, 3}));
}

TEST(Scaling, KeepsEverySumBelowTheCeiling) {
  using Limits = std::numeric_limits<double>;
  for (const double weight : {Limits::max(), 1e30, 4.6e18, 1e17 / 3, Limits::denorm_min()}) {
    const auto scaled = scale_weights(std::vector(1000, weight));
    EXPECT_GT(scaled.weights[0], 0) << weight;
    EXPECT_LT(scaled.weights[0], detail::weight_ceiling / 1000) << weight;
  }
  const std::vector<std::int64_t> family_of_a_million{0, 999'999};
  EXPECT_LT(scale_weights(std::vector{1e17}, family_of_a_million).weights[0],
            detail::weight_ceiling / 1'000'000);
}

TEST(Weights, ReadBackAsGivenEvenWhereScalingRounds) {
  for (const std::vector<double>& given :
       {std::vector{0.1, 0.0, 12.5}, {1.0 / 3, 5.0}, {1e300, 1e-300, 7.0}, {2e25, 3e25}}) {
    HierarchyBuilder builder;
    for (std::size_t at = 0; at < given.size(); ++at) {
      builder.add_entity(std::to_string(at), given[at]);
    }
    const Hierarchy hierarchy = builder.build();
    for (EntityIndex entity = 0; entity < hierarchy.entity_count(); ++entity) {
      EXPECT_EQ(hierarchy.weight(entity), given[entity]);
    }
  }
}

TEST(Limit, EqualsItsDefinitionInWholeNumbers) {
  for (Weight total = 0; total < 700; ++total) {
    for (const NodeId nodes : {1, 2, 7}) {
      for (int thousandths = 0; thousandths < 1200; thousandths += 5) {
        const Weight share = (total + nodes - 1) / nodes;
        ASSERT_EQ(load_limit(total, nodes, written(thousandths, 3)),
                  share * (1000 + thousandths) / 1000);
      }
    }
  }
}

TEST(Limit, NeitherRoundsNorOverflowsAtTheExtremes) {
  EXPECT_EQ(load_limit(1'000'000'000'000'000'100, 1, 0.03), 1'030'000'000'000'000'103);
  EXPECT_EQ(load_limit(100, 1, 1e-300), 100);
  EXPECT_EQ(load_limit(100, 1, 1e300), detail::weight_ceiling);
  EXPECT_THROW(static_cast<void>(load_limit(100, 1, -0.01)), InputError);
}

TEST(Decimal, PrintsEveryDigitAndNoMore) {
  EXPECT_EQ((Decimal{1250, 2}).to_string(), "12.5");
  EXPECT_EQ((Decimal{1200, 2}).to_string(), "12");
  EXPECT_EQ((Decimal{-5, 3}).to_string(), "-0.005");
  EXPECT_EQ((Decimal{0, 3}).to_string(), "0");
  EXPECT_EQ((Decimal{12, -3}).to_string(), "12000");
  EXPECT_EQ((Decimal{4'000'000'000'000'000'001, 9}).to_string(), "4000000000.000000001");
}

TEST(Decimal, ConvertsToTheNearestDouble) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 20'000; ++trial) {
    const auto digits = static_cast<std::int64_t>(random() >> (2 + random() % 60));
    const int places = static_cast<int>(random() % 40) - 10;
    ASSERT_EQ((Decimal{digits, places}).to_double(), written(digits, places));
  }
}

}  // namespace
}  // namespace kinplace::test

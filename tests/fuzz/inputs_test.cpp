// Replays the fuzzer's seeds and past findings, to check that each is still accepted or refused.
#include <fstream>
#include <iterator>
#include <string>

#include <gtest/gtest.h>

#include "fuzz/parsers.hpp"

namespace kinplace::test {
namespace {

TEST(FuzzInputs, AreTakenUnlessTheirNamesSayRefused) {
  for (const Parser& parser : parsers()) {
    int taken = 0;
    const auto folder = std::filesystem::path(KINPLACE_FUZZ_INPUTS) / parser.name;
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
      SCOPED_TRACE(path.native());
      std::ifstream file(path, std::ios::binary);
      const bool is_taken = accepts(parser, std::string(std::istreambuf_iterator<char>(file), {}));
      EXPECT_NE(is_taken, path.filename().native().starts_with("refused-"));
      taken += is_taken ? 1 : 0;
    }
    EXPECT_GT(taken, 0) << parser.name << " has no seed";
  }
}

}  // namespace
}  // namespace kinplace::test

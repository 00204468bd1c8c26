// The entry point for libFuzzer. KINPLACE_PARSER, which scripts/fuzz sets, names the parser.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "fuzz/parsers.hpp"

namespace {

const kinplace::test::Parser& chosen_parser() {
  const char* const name = std::getenv("KINPLACE_PARSER");
  const auto all = kinplace::test::parsers();
  const auto found =
      std::ranges::find(all, name == nullptr ? "" : name, &kinplace::test::Parser::name);
  if (found == all.end()) {
    throw std::invalid_argument("set KINPLACE_PARSER to the name of a folder in tests/fuzz/inputs");
  }
  return *found;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const kinplace::test::Parser& parser = chosen_parser();
  kinplace::test::accepts(parser, {reinterpret_cast<const char*>(data), size});
  return 0;
}

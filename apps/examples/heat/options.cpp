#include "options.hpp"

#include <charconv>

namespace heat {
namespace {

constexpr int deepest_level = 14;

constexpr const char* usage = R"(usage: mpirun -n RANKS heat [OPTION...]
  --coarsest LEVEL   level of the leaves far from the source (3)
  --finest LEVEL     level of the leaves near it (7)
  --epochs N         run up to this epoch; the source goes round once in 100 (100)
  --keep-placement   balance the first mesh only
  --checkpoint FILE  save every tenth epoch there, and resume from it if it exists
  --pictures PREFIX  draw every tenth epoch in PREFIX-EPOCH.png
  --leaves PREFIX    write the last temperatures to PREFIX-RANK.csv)";

[[noreturn]] void refuse(const std::string& problem) {
  throw kinplace::InputError(problem + "\n" + usage);
}

int whole_number(const std::string& flag, const std::string& word, int greatest) {
  int number = -1;
  const char* end = word.data() + word.size();
  if (std::from_chars(word.data(), end, number).ptr != end || number < 0 || number > greatest) {
    refuse(flag + " takes a whole number from 0 to " + std::to_string(greatest) + ", not " + word);
  }
  return number;
}

}  // namespace

Options parse_options(std::span<char*> words) {
  Options options;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string flag = words[i];
    const auto value = [&]() -> std::string {
      if (++i == words.size()) {
        refuse(flag + " needs a value");
      }
      return words[i];
    };
    if (flag == "--coarsest") {
      options.levels.coarsest = whole_number(flag, value(), deepest_level);
    } else if (flag == "--finest") {
      options.levels.finest = whole_number(flag, value(), deepest_level);
    } else if (flag == "--epochs") {
      options.epochs = whole_number(flag, value(), 1'000'000);
    } else if (flag == "--keep-placement") {
      options.keep_placement = true;
    } else if (flag == "--checkpoint") {
      options.checkpoint = value();
    } else if (flag == "--pictures") {
      options.pictures = value();
    } else if (flag == "--leaves") {
      options.leaves = value();
    } else {
      refuse("there is no option " + flag);
    }
  }
  if (options.levels.coarsest > options.levels.finest) {
    refuse("--coarsest must not be above --finest");
  }
  return options;
}

}  // namespace heat

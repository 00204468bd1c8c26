// Writes random files with the dialects, habits and faults that the readers know.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include <kinplace/partition/files.hpp>

namespace kinplace::test {

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  int below(std::size_t bound) { return static_cast<int>(random_() % bound); }
  bool one_in(int count) { return below(count) == 0; }
  std::string pick(std::initializer_list<const char*> texts) {
    return texts.begin()[below(texts.size())];
  }
  template <class T>
  void shuffle(std::vector<T>& items) {
    std::ranges::shuffle(items, random_);
  }

 private:
  std::mt19937 random_;
};

struct Sample {
  std::string text;
  ReadOptions options{};
};

[[nodiscard]] Sample random_hierarchy_csv(Dice& dice);
[[nodiscard]] std::string random_graph(Dice& dice);
[[nodiscard]] std::string random_hypergraph(Dice& dice);

/// These refer to entities with the given names. A plan is for the nodes 0 to 2.
[[nodiscard]] std::string random_plan_csv(Dice& dice, std::vector<std::string> names);
[[nodiscard]] std::string random_partition(Dice& dice, int count);
[[nodiscard]] std::string random_constraints(Dice& dice, std::vector<std::string> names);
[[nodiscard]] std::string random_journal(Dice& dice, const std::vector<std::string>& names);

}  // namespace kinplace::test

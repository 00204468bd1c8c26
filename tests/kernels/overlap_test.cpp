#include "kernels/overlap.hpp"

#include <array>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include <kinplace/kernels/errors.hpp>

#include "kernels/support/error_text.hpp"

namespace kinplace::test {
namespace {

template <class T>
MatrixView<T> random_view(void* memory, std::mt19937_64& random) {
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  return {{}, static_cast<T*>(memory) + below(24), below(5), below(5), below(12), below(7)};
}

/// Inserts the view's four-byte words into `words`, and returns whether any was there already.
template <class T>
bool insert_words(MatrixView<T> view, std::set<std::uintptr_t>& words) {
  bool repeated = false;
  for (Index i = 0; i < view.rows() * view.cols(); ++i) {
    const auto first = reinterpret_cast<std::uintptr_t>(&view(i / view.cols(), i % view.cols()));
    for (std::size_t byte = 0; byte < sizeof(T); byte += 4) {
      repeated |= !words.insert(first + byte).second;
    }
  }
  return repeated;
}

template <class In>
void expect_as_brute_force() {
  std::array<double, 128> memory{};
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 10'000; ++trial) {
    const auto in = random_view<In>(memory.data(), random);
    const auto out = random_view<double>(memory.data(), random);
    std::set<std::uintptr_t> words;
    insert_words(in, words);
    const std::string error = error_text<ShapeError>([&] { detail::require_separate({in}, out); });
    ASSERT_EQ(error != nothing_thrown, insert_words(out, words)) << "trial " << trial;
  }
}

TEST(Overlap, IsFoundExactlyForAnyStridesAndTypes) {
  expect_as_brute_force<double>();
  expect_as_brute_force<float>();
}

}  // namespace
}  // namespace kinplace::test

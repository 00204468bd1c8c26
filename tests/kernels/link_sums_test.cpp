#include "kernels/link_sums.hpp"

#include <cmath>
#include <numeric>

#include "kernels/support/backends.hpp"
#include "kernels/support/oracle.hpp"
#include "kernels/support/samples.hpp"

namespace kinplace::test {
namespace {

/// One batch. The first rows are its targets, and each link has a later row of its own.
struct LinkBatch {
  LinkBatch(Index target_count, Index cols, Values kind) : width(cols), targets(target_count) {
    std::mt19937_64 random(cols);
    std::iota(targets.begin(), targets.end(), 0);
    for (const Index size : draw_sizes(target_count, 1, 6)) {
      offsets.push_back(offsets.back() + size);
    }
    for (std::int32_t link = 0; link < offsets.back(); ++link) {
      links.push_back(link);
      sources.push_back(static_cast<std::int32_t>(target_count) + link);
      choices.push_back(static_cast<std::int32_t>(random() % 3));
    }
    sources.resize(links.size() + detail::LinkSums::lookahead);
    values = draw(kind, (target_count + offsets.back()) * width, random);
    matrices = draw(Values::plain, 3 * width * width, random);
    scalars = draw(Values::plain, offsets.back(), random);
  }

  [[nodiscard]] std::vector<double> terms(Index target, Index col, bool multiplies) const {
    std::vector<double> all;
    for (Index link = offsets[target]; link < offsets[target + 1]; ++link) {
      const double* row = &values[sources[link] * width];
      double chain = 0;
      for (Index k = 0; k < width; ++k) {
        chain = std::fma(row[k], matrices[(choices[link] * width + k) * width + col], chain);
      }
      all.push_back(multiplies ? scalars[link] * chain : row[col]);
    }
    return all;
  }

  void run(const Device& device, Matrix& rows, bool multiplies, detail::Partials& outgoing) const {
    device.backend().sum_links(
        {.rows = rows.view(),
         .targets = targets,
         .offsets = offsets,
         .sources = sources.data(),
         .links = links.data(),
         .times =
             multiplies ? std::optional(Factors::each(matrices, 3, width, width)) : std::nullopt,
         .matrix_of = choices.data(),
         .scalars = multiplies ? scalars.data() : nullptr,
         .outgoing = &outgoing});
  }

  Index width;
  std::vector<std::int32_t> targets;
  std::vector<Index> offsets{0};
  std::vector<std::int32_t> sources;
  std::vector<std::int32_t> links;
  std::vector<std::int32_t> choices;
  std::vector<double> values;
  std::vector<double> matrices;
  std::vector<double> scalars;
};

/// Checks a batch whose last target is a partial result.
void expect_right_link_sums(const Device& device, LinkBatch batch, bool multiplies) {
  const Index last = std::ssize(batch.targets) - 1;
  batch.targets.back() = ~0;
  Matrix rows(batch.values, std::ssize(batch.values) / batch.width, batch.width,
              Layout::padded_rows);
  Matrix expected = rows;
  detail::Partials partial(Op::sum, 1, batch.width);
  batch.run(device, rows, multiplies, partial);
  const std::vector<double> sent = partial.terms(0);
  const Matrix sent_rows(sent, std::ssize(sent) / batch.width, batch.width);
  for (Index col = 0; col < batch.width; ++col) {
    for (Index target = 0; target < last; ++target) {
      std::vector<double> terms = batch.terms(target, col, multiplies);
      terms.push_back(expected(target, col));
      expected(target, col) = oracle::reduce(terms, Op::sum);
    }
    EXPECT_TRUE(oracle::interchangeable(oracle::column(sent_rows, 0, sent_rows.rows(), col),
                                        batch.terms(last, col, multiplies), Op::sum));
  }
  EXPECT_TRUE(same_bits(rows, expected));
}

class LinkSumsOnTheHost : public BackendTest {};

TEST_P(LinkSumsOnTheHost, AreExactForAnyWidthAndValues) {
  for (const Index width : {1, 3, 4, 8, 13, 59}) {
    for (const Values kind : all_values) {
      SCOPED_TRACE(testing::Message() << width << " columns of kind " << static_cast<int>(kind));
      expect_right_link_sums(device(), {5, width, kind}, false);
      expect_right_link_sums(device(), {5, width, kind}, true);
    }
  }
}

TEST_P(LinkSumsOnTheHost, AreExactWhenThreadsShareABatch) {
  expect_right_link_sums(device(), {700, 8, Values::spread}, true);
  expect_right_link_sums(device(), {300, 13, Values::spread}, true);
}

/// Returns the back ends that sweeps of host fields use.
std::vector<BackendChoice> host_backends() {
  std::vector<BackendChoice> all = all_backends();
  std::erase_if(all, [](const BackendChoice& choice) {
    return choice.name != "reference" && choice.instruction_set == 0;
  });
  return all;
}

INSTANTIATE_TEST_SUITE_P(Kernels, LinkSumsOnTheHost, testing::ValuesIn(host_backends()),
                         backend_name);

}  // namespace
}  // namespace kinplace::test

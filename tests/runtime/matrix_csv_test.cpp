#include "rollup/matrix_csv.hpp"

#include <gtest/gtest.h>

#include "partition/checks.hpp"
#include "partition/formats/scratch_folder.hpp"

namespace kinplace::test {
namespace {

using detail::CsvMatrix;
using detail::read_matrix_csv;

TEST(MatrixCsv, HoldsForMatrices) {
  const ScratchFolder folder;
  const auto write = [&](std::string_view text) { return folder.write("f.csv", text); };
  ReadOptions options;
  for (const std::string_view text :
       {"1.5,2\n3,-4\n", "1,5;2;\n3;\u22124;\n", "# W\n1.5e+00 2.0e+00\n3 -4\n",
        "x,y\n1.5,2\n3,-4\n", ",0,1\n0,1.5,2\n1,3,-4\n",
        "\"\",\"V1\",\"V2\"\n\"1\",1.5,2\n\"2\",3,-4\n"}) {
    const CsvMatrix matrix = read_matrix_csv(write(text), options);
    EXPECT_EQ(matrix.elements, (std::vector<double>{1.5, 2, 3, -4})) << text;
    EXPECT_EQ(matrix.cols, 2) << text;
  }
  const std::vector<std::string> names{"gas", "power"};
  for (const std::string_view text :
       {"Power,Gas\n2,1.5\n", "# power gas\n2 1.5\n", "Rates\ncost;power;gas\nbill;2;1,5\n",
        ",power,gas\n0,2,1.5\n", "V1,V2\n1.5,2\n"}) {
    EXPECT_EQ(read_matrix_csv(write(text), options, names).elements, (std::vector<double>{1.5, 2}))
        << text;
  }
  const auto refused = [&](std::string_view text) {
    return refusal_of([&] { return read_matrix_csv(write(text), options, names); });
  };
  for (const std::string_view text :
       {"power,water\n1,2\n", "x,y\n1,2\n", ",0,1\npower,1,2\ngas,3,4\n", "0,1\n3,4\n"}) {
    EXPECT_TRUE(mentions(refused(text), {"f.csv:1: ", "--literal"}));
  }
  EXPECT_TRUE(mentions(refused("1,x\n3,4\n"), {"f.csv:1: 'x' is no number"}));
  EXPECT_TRUE(mentions(refused("1,2\n3\n"), {"f.csv:2:", "has 1 numbers"}));
}

}  // namespace
}  // namespace kinplace::test

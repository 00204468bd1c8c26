// Arguments are checked before any back end sees them, so one device is enough here.
#include <cstdint>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <kinplace/kernels.hpp>

#include "kernels/support/error_text.hpp"
#include "kernels/support/matrix.hpp"

namespace kinplace::test {
namespace {

class ShapeErrors : public testing::Test {
 protected:
  /// Sums segments of a 4 x 3 matrix, and checks that a refused call writes nothing.
  std::string sum_error(const std::vector<Index>& offsets, const std::vector<std::int32_t>& rows,
                        Index out_rows, Index out_cols) {
    Matrix out(out_rows, out_cols);
    std::string text = error_text<ShapeError>([&] {
      reduce_segments(device, x, {.offsets = offsets, .rows = rows}, Op::sum, out.view());
    });
    EXPECT_TRUE(same_bits(out, Matrix(out_rows, out_cols)));
    return text;
  }

  Device device = Device::cpu(1);
  std::vector<double> twelve = std::vector(12, 1.0);
  MatrixView<double> x = row_major(twelve, 4, 3);
};

TEST_F(ShapeErrors, NameTheElementsThatDoNotFillAView) {
  EXPECT_EQ(error_text<ShapeError>([&] { return row_major(twelve, 5, 3); }),
            "12 elements cannot be viewed as 5 x 3");
  EXPECT_EQ(error_text<ShapeError>([&] { return column_major(twelve, -4, -3); }),
            "12 elements cannot be viewed as -4 x -3");
  EXPECT_EQ(error_text<ShapeError>([&] { return Factors::each(twelve, 2, 2, 2); }),
            "12 elements cannot be viewed as 2 x 2 x 2");
}

TEST_F(ShapeErrors, AreNotHiddenByAProductThatWrapsAround) {
  EXPECT_THROW((void)row_major(twelve, (Index{1} << 62) + 3, 4), ShapeError);
}

TEST_F(ShapeErrors, NameABlockThatReachesOutside) {
  EXPECT_EQ(error_text<ShapeError>([&] { return x.block(3, 1, 2, 2); }),
            "a block of 2 x 2 at (3, 1) reaches outside a matrix of 4 x 3");
  EXPECT_THROW((void)x.block(0, -1, 1, 1), ShapeError);
  EXPECT_EQ(x.block(4, 3, 0, 0).rows(), 0);
}

TEST_F(ShapeErrors, NameBadOffsets) {
  EXPECT_EQ(sum_error({1, 2}, {}, 1, 3), "segment offsets start at 1, not at 0");
  EXPECT_EQ(sum_error({0, 3, 2}, {}, 2, 3), "segment 1 ends at offset 2, before its start at 3");
  EXPECT_EQ(sum_error({0, 5}, {}, 1, 3), "segments end at offset 5, but there are only 4 rows");
  EXPECT_EQ(sum_error({0, 3}, {0, 1}, 1, 3), "segments end at offset 3, but there are only 2 rows");
}

TEST_F(ShapeErrors, NameARowOutOfRange) {
  EXPECT_EQ(sum_error({0, 2}, {0, 4}, 1, 3), "position 1 names row 4 of a matrix with 4 rows");
  EXPECT_EQ(sum_error({0, 2}, {-1, 0}, 1, 3), "position 0 names row -1 of a matrix with 4 rows");
}

TEST_F(ShapeErrors, GiveBothShapesOfAWrongOutput) {
  EXPECT_EQ(sum_error({0, 1, 4}, {}, 3, 2), "the result is 3 x 2 but must be 2 x 3");
  Matrix out(3, 3);
  EXPECT_EQ(error_text<ShapeError>([&] { gemm(device, x, transposed(x), out.view()); }),
            "the product is 3 x 3 but must be 4 x 4");
}

TEST_F(ShapeErrors, GiveBothShapesOfFactorsThatDoNotFit) {
  Matrix out(4, 3);
  EXPECT_EQ(error_text<ShapeError>([&] { gemm(device, x, x, out.view()); }),
            "cannot multiply 4 x 3 by 4 x 3: the inner sizes differ");
  const std::vector<Index> offsets{0, 1, 2, 4};
  EXPECT_EQ(error_text<ShapeError>([&] {
              reduce_segments(device, x, {.offsets = offsets}, Factors::each(twelve, 2, 3, 2),
                              Op::sum, out.view().block(0, 0, 3, 2));
            }),
            "there are 2 matrices for 3 segments");
}

TEST_F(ShapeErrors, RefuseAnOutputThatOverlapsAnInput) {
  const Matrix other(std::vector(4, 1.0), 2, 2);
  const auto expected = [](const std::string& start) {
    return "the output of 2 x 2 overlaps an input of 2 x 2 that starts " + start +
           "; give it memory of its own";
  };
  const auto first = x.block(0, 0, 2, 2);
  const auto second = x.block(1, 1, 2, 2);
  EXPECT_EQ(error_text<ShapeError>([&] { gemm(device, first, other.view(), second); }),
            expected("32 bytes before it"));
  EXPECT_EQ(error_text<ShapeError>([&] { gemm(device, other.view(), transposed(second), first); }),
            expected("32 bytes after it"));
  EXPECT_EQ(error_text<ShapeError>([&] { gemm(device, first, other.view(), first); }),
            expected("at the same address"));
}

TEST_F(ShapeErrors, AllowAnOutputBesideItsInput) {
  const Matrix factor(std::vector{2.0, 3.0}, 2, 1);
  gemm(device, x.block(0, 0, 4, 2), factor.view(), x.block(0, 2, 4, 1));
  EXPECT_EQ(twelve, (std::vector<double>{1, 1, 5, 1, 1, 5, 1, 1, 5, 1, 1, 5}));
}

TEST_F(ShapeErrors, NameStridesThatReachOutside) {
  EXPECT_EQ(strided(twelve, 2, 3, 7, 2)(1, 2), 1.0);
  EXPECT_EQ(error_text<ShapeError>([&] { return strided(twelve, 2, 3, 8, 2); }),
            "12 elements cannot be viewed as 2 x 3 with strides 8 and 2");
  EXPECT_THROW((void)strided(twelve, 2, 1, -1, 1), ShapeError);
  EXPECT_THROW((void)strided(twelve, 5, 1, Index{1} << 62, 1), ShapeError);
  EXPECT_THROW((void)strided(twelve, Index{1} << 32, Index{1} << 32, 0, 0), ShapeError);
}

TEST_F(ShapeErrors, NameBadKeys) {
  std::vector<double> out(5);
  const std::vector<Index> keys{0, 4, 2};
  EXPECT_EQ(error_text<ShapeError>([&] { return KeyPattern(keys, 4); }),
            "row 1 has the key 4, but keys must be at least 0 and below 4");
  EXPECT_EQ(error_text<ShapeError>([&] { return KeyPattern(std::vector{0, -7}, 4); }),
            "row 1 has the key -7, but keys must be at least 0 and below 4");
  EXPECT_EQ(error_text<ShapeError>([&] { return KeyPattern(keys, -1); }),
            "there cannot be -1 keys");
  EXPECT_EQ(
      error_text<ShapeError>([&] { reduce(device, twelve, KeyPattern(keys, 5), Op::sum, out); }),
      "there are 3 keys for 12 rows");
}

TEST_F(ShapeErrors, GiveTheShapesOfReductionsThatDoNotFit) {
  std::vector<double> three(3);
  EXPECT_EQ(error_text<ShapeError>([&] { reduce(device, x, Each::row, Op::sum, three); }),
            "the result is 3 x 1 but must be one row or column of 4, one for each row");
  EXPECT_EQ(error_text<ShapeError>([&] { return dot(device, twelve, three); }),
            "the second operand is 3 x 1 but must be 12 x 1");
  EXPECT_EQ(error_text<ShapeError>([&] { return reduce(device, std::vector<Index>{1}, Op::mean); }),
            "integers have no mean; take their sum and divide it");
}

TEST_F(ShapeErrors, RefuseAnOutputThatOverlapsItselfOrTheSegments) {
  std::vector<Index> offsets{0, 1, 2};
  EXPECT_EQ(error_text<ShapeError>(
                [&] { argmin(device, x, Each::column, strided(offsets, 3, 1, 0, 1)); }),
            "the output of 1 x 3 with strides 1 and 0 overlaps itself");
  EXPECT_THROW(argmin(device, twelve, Segments{offsets}, std::span(offsets).last(2)), ShapeError);
}

TEST_F(ShapeErrors, NameTheProductsAtFault) {
  const Matrix one(std::vector{2.0}, 1, 1);
  const Product<double> first{one.view(), one.view(), x.block(0, 0, 1, 1)};
  const auto error_beside = [&](const Product<double>& second) {
    return error_text<ShapeError>([&] { gemm_grouped(device, std::vector{first, second}); });
  };
  EXPECT_EQ(error_beside({one.view(), one.view(), x.block(1, 0, 1, 2)}),
            "product 1: the product is 1 x 2 but must be 1 x 1");
  EXPECT_EQ(error_beside(first),
            "the output of product 1 overlaps the output of product 0; give it memory of its own");
  EXPECT_EQ(error_beside({first.c, one.view(), x.block(1, 0, 1, 1)}),
            "the output of product 0 overlaps an input of product 1; give it memory of its own");
  EXPECT_EQ(twelve, std::vector(12, 1.0));
}

}  // namespace
}  // namespace kinplace::test

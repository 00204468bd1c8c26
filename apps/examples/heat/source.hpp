#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "square.hpp"

namespace heat {

/// A torch that circles the plate once in a unit of time, and gives it one unit of heat. Its
/// profile on each axis is (1 - s²)³, where s is the offset from its centre over its reach.
class Source {
 public:
  explicit Source(double time)
      : centre_{0.5 + orbit * std::cos(2 * std::numbers::pi * time),
                0.5 + orbit * std::sin(2 * std::numbers::pi * time)} {}

  /// Returns the fraction of the source's power that falls below `position` on that axis.
  [[nodiscard]] double share_below(int axis, double position) const {
    const double s = std::clamp((position - centre_[axis]) * (1 / reach), -1.0, 1.0);
    const double s2 = s * s;
    return 0.5 + s * (35 - s2 * (35 - s2 * (21 - s2 * 5))) / 32;
  }

  [[nodiscard]] bool reaches(const Square& square) const {
    return gap(square, 0) < reach && gap(square, 1) < reach;
  }

  /// Returns the distance from the source's centre to the nearest point of the square.
  [[nodiscard]] double distance(const Square& square) const {
    return std::hypot(gap(square, 0), gap(square, 1));
  }

 private:
  static constexpr double orbit = 0.3;
  static constexpr double reach = 0.06;

  [[nodiscard]] double gap(const Square& square, int axis) const {
    const double offset = centre_[axis] - square.start(axis);
    return std::max({0.0, -offset, offset - square.width()});
  }

  std::array<double, 2> centre_;
};

}  // namespace heat

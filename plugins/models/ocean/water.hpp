// The water that a scenario declares: its density and its currents. The calm surface is z = 0.
#pragma once

#include "models/element.hpp"

namespace sfpy {

/// Stonefish's value, which scenarios cannot change.
constexpr double kGravity = 9.81;

struct Water {
  /// A round turbulent jet that spreads at one in five.
  struct Jet {
    Vector centre, velocity;
    double radius;
  };

  bool present = false;
  double density = 0;
  double temperature = 15;  ///< degrees Celsius
  Vector current;           ///< the sum of the uniform currents
  std::vector<Jet> jets;

  Water() = default;
  explicit Water(const Element& environment);

  bool covers(const Vector& point) const { return present && point.z >= 0; }
  /// Gauge pressure.
  double pressure(const Vector& point) const { return covers(point) ? density * kGravity * point.z : 0; }
  Vector velocity(const Vector& point) const;
};

}  // namespace sfpy

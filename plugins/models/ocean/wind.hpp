// The wind over the water: Stonefish's uniform <wind>, and the <gusts> element. See docs/sea-state.md.
#pragma once

#include "models/element.hpp"
#include "models/maths/random.hpp"

namespace sfpy {

struct Wind {
  Vector mean;  ///< the sum of the uniform winds
  double speedStd = 0, directionStd = 0, correlationTime = 1;

  Wind() = default;
  explicit Wind(const Element& environment);

  bool gusty() const { return speedStd > 0 || directionStd > 0; }
};

/// One world's Ornstein-Uhlenbeck departures of speed and direction from the mean wind.
class Gusts {
 public:
  Gusts() = default;
  /// They start from their steady distribution.
  Gusts(const Wind& wind, uint64_t seed, uint64_t world);

  /// The wind during a step of `dt`, after which the gusts have moved on.
  Vector step(const Wind& wind, const Vector& mean, double dt);

 private:
  Random random_;
  double speed_ = 0, direction_ = 0;
  double dt_ = 0;
  MarkovStep step_{0, 1};  ///< for a step of `dt_`
};

}  // namespace sfpy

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

  /// The wind during the step of `dt` from `time`. The gusts move on some fifty times in their correlation
  /// time.
  const Vector& at(const Wind& wind, const Vector& mean, double time, double dt);
  /// When they next do.
  double until() const { return until_; }
  /// The wind during the last step.
  const Vector& now() const { return now_; }

 private:
  Random random_;
  double speed_ = 0, direction_ = 0;
  Vector now_;
  double dt_ = 0, hold_ = 1, until_ = -1;
  MarkovStep step_{0, 1};  ///< for `hold_` steps of `dt_`
};

}  // namespace sfpy

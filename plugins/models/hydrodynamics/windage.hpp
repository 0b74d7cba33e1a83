// The wind's load on a vessel: the <windage> element, equation 6 of "Sim-to-Real RL for ASVs using SysID".
#pragma once

#include "models/element.hpp"
#include "models/maths/spatial.hpp"

namespace sfpy {

struct Windage {
  double surge, sway, yaw;  ///< each coefficient times its area and half the air's density

  explicit Windage(const Element& windage) {
    const auto size = [&](const char* name) {
      windage.require(windage.number(name) >= 0, std::string("needs a ") + name + " of zero or more");
      return windage.number(name);
    };
    const double half = (windage.has("air_density") ? size("air_density") : 1.225) / 2;
    surge = half * size("cx") * size("frontal_area");
    sway = half * size("cy") * size("lateral_area");
    yaw = half * windage.number("cn") * size("lateral_area") * size("length");
  }

  /// Given the vessel's velocity through the air. Both are in its axes.
  template <class T>
  Vec6<T> wrench(const Vec3<T>& v) const {
    const T speed = root(v.x * v.x + v.y * v.y);
    return {{-surge * speed * v.x, -sway * speed * v.y, T(0.0)}, {T(0.0), T(0.0), (-2 * yaw) * v.x * v.y}};
  }
};

}  // namespace sfpy

// What water does to light, at 650, 550 and 450 nm. docs/optics.md has the equations and the sources.
#pragma once

#include "models/element.hpp"
#include "models/optics/angle_table.hpp"

namespace sfpy {

/// The cosine of the angle within which the sky is seen from under water.
constexpr double kSnellWindow = 0.6656;

struct Medium {
  /// From <optics>. With `wet` false it is clear air.
  Medium(const Element& optics, bool wet);

  bool wet;
  Vector scattering;  ///< b, per metre
  Vector beam;        ///< c = a + b: the loss from a sharp image
  Vector flux;        ///< c less the scattering into the forward peak, which does not leave a lamp's beam
  Vector diffuse;     ///< Kd: the loss of daylight with depth
  AngleTable phase;   ///< per steradian, without the forward peak
  AngleTable glow;    ///< the same for daylight from all of Snell's window, by the angle from straight down
  double peakSpread;  ///< the mean square angle of the forward peak
};

}  // namespace sfpy

// A lamp: a small source with a spectrum and a beam about its z axis.
#pragma once

#include "models/element.hpp"
#include "models/optics/angle_table.hpp"

namespace sfpy {

struct Lamp {
  /// From a <light> whose <color> has `rgb`.
  explicit Lamp(const Element& light);

  Vector flux;      ///< lumens in red, green and blue, weighted so that their luminance is the lamp's
  AngleTable beam;  ///< the share of that in a steradian
  double radius;
};

/// A lamp in the camera's frame, as it lights four points.
struct PlacedLamp {
  struct Light {
    Points direction;         ///< in which it travels
    Floats distance, spread;  ///< `spread` times the flux is the illuminance, were there no water
  };

  PlacedLamp(const Lamp& source, const Pose& pose)
      : lamp(&source),
        position(each(pose.position)),
        axis(each(pose.rotation.column(2))),
        nearest(each(std::max(source.radius, 1e-3))) {}

  Light at(const Points& point) const {
    const Points out = point - position;
    const Floats distance = most(squareRoot(dot(out, out)), nearest), inverse = 1 / distance;
    const Points direction = inverse * out;
    return {direction, distance, lamp->beam(dot(direction, axis)) * inverse * inverse};
  }

  const Lamp* lamp;
  Points position, axis;
  Floats nearest;
};

}  // namespace sfpy

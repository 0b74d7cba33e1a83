// The `track` actuator: a belt that runs under part of a link. See docs/soil.md.
#pragma once

#include "models/element.hpp"

namespace sfpy {

struct Track {
  struct State {
    double command = 0, speed = 0;  ///< of the belt, in m/s
    double traction = 0;            ///< the soil's shear along the track, in the last step
  };

  Pose mount;
  double length, width, maxSpeed, lag;

  /// `link` is the frame that the actuator's <origin> is given in, seen from the body.
  Track(const Element& actuator, const Pose& link) : mount(link * actuator.child("origin").pose()) {
    const Element& specs = actuator.child("specs");
    length = specs.number("length");
    width = specs.number("width");
    maxSpeed = specs.number("max_speed", kInfinity);
    lag = specs.number("lag", 0);
    specs.require(length > 0 && width > 0 && maxSpeed > 0,
                  "needs a length, a width and a max_speed above zero");
    specs.require(lag >= 0, "lag must not be negative");
  }

  /// Whether a point of the link's surface is on the belt: under the origin, and within its length and width.
  bool covers(const Vector& point) const {
    const Vector own = mount.rotation.undo(point - mount.position);
    return std::abs(own.x) <= length / 2 && std::abs(own.y) <= width / 2 && own.z >= -1e-6;
  }
  void step(State& state, double dt) const {
    state.speed +=
        (lag > 0 ? -std::expm1(-dt / lag) : 1) * (clamped(state.command, -maxSpeed, maxSpeed) - state.speed);
  }
};

}  // namespace sfpy

// What lights one frame.
#pragma once

#include "models/optics/lamp.hpp"

namespace sfpy {

/// The range of a pixel that sees nothing.
constexpr float kNothing = 1e6f;

struct View {
  Pose camera;                    ///< in the world, whose z is the depth
  std::vector<PlacedLamp> lamps;  ///< in the camera's frame
  double daylight = 0;            ///< lux, just under the surface
  double time = 0;
  uint64_t seed = 0, frame = 0;

  double depth() const { return std::max(camera.position.z, 0.0); }
  /// In the camera's frame.
  const Vector& down() const { return camera.rotation.z; }
};

}  // namespace sfpy

// Turns another renderer's plain pinhole image into that of a lens with the same axis.
#pragma once

#include "models/optics/lens.hpp"
#include "models/optics/srgb.hpp"

namespace sfpy {

/// A camera with no distortion, whose principal point is its middle.
struct Pinhole {
  size_t width, height;
  double focal;

  /// The smallest that sees all that either lens does, as finely. None if that would be over 4096 pixels a
  /// side.
  static std::optional<Pinhole> covering(const Lens& wet, const Lens& dry);

  /// Both leave black, or a depth of zero, where the lens forms no image.
  void warp(const Rays& rays, const uint8_t* colour, uint8_t* out) const;
  void warp(const Rays& rays, const float* depth, float* out) const;
};

}  // namespace sfpy

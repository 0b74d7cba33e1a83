// The ellipsoid that stands in for a part, and its added mass.
#pragma once

#include "models/maths/spatial.hpp"
#include "models/mesh/triangles.hpp"

namespace sfpy {

/// It has the part's volume, and the proportions of its second moments.
struct Ellipsoid {
  Pose frame;
  Vector radii;  ///< along the frame's axes, from the least to the greatest

  explicit Ellipsoid(const Triangles& triangles);

  /// By Lamb's "Hydrodynamics", for unit density, about the origin of the frame that the part is given in.
  Matrix6 addedMass() const;
};

}  // namespace sfpy

// The two changes that the plugins make to Stonefish's solids, for which it has no setters.
#pragma once

#include <entities/SolidEntity.h>

#include "models/mesh/triangles.hpp"

namespace sfpy {

/// Seen from `pose`.
Triangles trianglesOf(const sf::Mesh& mesh, const Pose& pose);

void stopFluidForces(sf::SolidEntity& solid);

/// Stonefish's principal axes can come out NaN where two inertias are equal, and its added mass where its
/// ellipsoid fit fails. This works them out another way. Returns what was mended, or null if all was well.
const char* mendNonFinite(sf::SolidEntity& solid);

}  // namespace sfpy

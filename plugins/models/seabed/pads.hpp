// A link's surface as the soil feels it: its faces, cut or gathered into pads of about one size. So neither
// the forces nor their cost depend on how the mesh was triangulated.
#pragma once

#include "models/actuators/track.hpp"
#include "models/maths/spatial.hpp"
#include "models/mesh/triangles.hpp"

namespace sfpy {

struct Pads {
  struct Pad {
    Vector centre, areaNormal;
    double size;
    int track = -1;  ///< the belt that it lies on, if any
  };

  std::vector<Pad> pads;
  std::vector<Track> tracks;
  Bounds bounds;

  void addPart(const Triangles& triangles);
  /// Call it once the parts are in.
  void addTrack(const Element& actuator, const Pose& link);

  /// The most that a stress of 1 Pa per metre of movement could accelerate the link, as a squared frequency.
  /// It sets how stiff a soil one step can take.
  double quickestMode(const Matrix6& inverseMass) const;
};

/// The soil's stiffness and damping in shear, as a share of those along its normal.
constexpr double kShearShare = 0.5;

}  // namespace sfpy

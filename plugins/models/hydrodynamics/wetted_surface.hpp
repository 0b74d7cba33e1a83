// Hydrostatics and drag taken face by face from a body's meshes.
#pragma once

#include "models/dynamics/rigid_body.hpp"
#include "models/hydrodynamics/part.hpp"

namespace sfpy {

class WettedSurface {
 public:
  /// Assumed values, typical of a bluff vehicle: pressure drag on the projected area, friction on the wetted
  /// area.
  static constexpr double kDrag = 1.0, kFriction = 0.01;

  struct Forces {
    Wrench buoyancy, drag;
  };

  /// The parts of one link.
  explicit WettedSurface(std::vector<WetPart> parts);

  /// As in Stonefish, a link that is wholly under displaces its parts' stated volumes, and one that crosses
  /// the surface displaces what their meshes enclose below it.
  Forces forces(const Flow<double>& flow, double density) const;

 private:
  template <class T>
  struct Face {
    Vec3<T> centre, normal;
    T area{};
  };

  static Face<double> faceOf(const Triangle& triangle);
  /// Per unit of half the density.
  template <class T>
  static Vec6<T> dragOn(const Face<T>& face, const Vec6<T>& velocity);

  std::vector<WetPart> parts_;
  std::vector<Face<Pack>> faces_;
  Bounds bounds_;
  Displacement submerged_;
};

}  // namespace sfpy

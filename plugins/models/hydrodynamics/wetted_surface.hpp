// Hydrostatics and hydrodynamics taken face by face from a link's meshes: the <surface_hydrodynamics>
// element. See docs/surface-hydrodynamics.md.
#pragma once

#include "models/hydrodynamics/face_forces.hpp"
#include "models/hydrodynamics/loads.hpp"
#include "models/hydrodynamics/part.hpp"

namespace sfpy {

class WettedSurface {
 public:
  /// `parts` are those of `link`, whose own frame lies at `pose` in theirs. A link with no
  /// <surface_hydrodynamics> gets drag and a fixed friction alone.
  WettedSurface(std::vector<WetPart> parts, const Element& link, const Pose& pose, double mass,
                const Vector& cg, const Element& environment);

  /// Sets the terms from buoyancy to Earth's. As in Stonefish, a link that is wholly under displaces its
  /// parts' stated volumes, and one that crosses the surface displaces what their meshes enclose below it.
  void forces(const Flow<double>& flow, const Water& water, Loads& loads) const;
  bool lifts() const {
    return std::any_of(parts_.begin(), parts_.end(), [](const Part& part) { return part.foil.slope > 0; });
  }
  /// At the surface's density.
  const Matrix6& addedMass() const { return addedMass_; }

 private:
  struct Part : WetPart {
    Foil foil;
    std::vector<Face<Pack>> faces;
  };
  enum Scale : size_t { kDragScale, kFrictionScale, kLiftScale, kMagnusScale, kScales };

  void readFoils(const Element& settings, const Pose& pose);
  void readAddedMass(const Element& link, const Pose& pose, double density);
  FaceSums<double> submergedSums(const Twist& velocity) const;
  FaceSums<double> wetSums(const Flow<double>& flow, double middle, Displacement& displaced) const;
  double frictionCoefficient(const Twist& velocity, double viscosity) const;

  std::vector<Part> parts_;
  Bounds bounds_;
  Displacement submerged_;
  Matrix drag_;
  Matrix6 addedMass_;
  bool plain_;
  double friction_, magnus_, compressibility_, expansion_, length_;
  double mass_;
  Vector cg_, earthRate_;
  std::vector<double> depths_, scales_[kScales];
};

}  // namespace sfpy

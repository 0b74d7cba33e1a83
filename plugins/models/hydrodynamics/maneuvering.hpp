// Fossen's six-degree-of-freedom manoeuvring model: the <maneuvering> element. See docs/maneuvering.md.
#pragma once

#include "models/hydrodynamics/draft_buoyancy.hpp"

namespace sfpy {

template <class T>
struct Damping {
  Mat6<T> linear, quadratic;
};

/// Positive magnitudes, about the link's origin and in its axes.
struct ManeuveringCoefficients {
  Matrix6 addedMass;
  Damping<double> damping;

  ManeuveringCoefficients() = default;
  explicit ManeuveringCoefficients(const Element& maneuvering);

  /// Throws `InputError` if added mass or damping could supply energy.
  void validate() const;
};

/// The part of the model that is the same in every world of a batch.
struct ManeuveringBody {
  Hulls hulls;
  bool floating = false;
};

/// The element of a link or body, its wet parts, and its own mass.
ManeuveringBody makeManeuveringBody(const Element& link, const std::vector<WetPart>& parts, double mass,
                                    double waterDensity);

template <class T>
Vec6<T> dampingWrench(const Damping<T>& damping, const Vec6<T>& velocity) {
  const auto squared = [](const Vec3<T>& v) {
    return Vec3<T>{v.x * magnitude(v.x), v.y * magnitude(v.y), v.z * magnitude(v.z)};
  };
  return T(-1.0) * (damping.linear * velocity +
                    damping.quadratic * Vec6<T>{squared(velocity.linear), squared(velocity.angular)});
}

/// Buoyancy and damping in body axes. Added mass and the Coriolis terms act through `kick` and `drift`.
template <class T>
Vec6<T> maneuveringWrench(const ManeuveringBody& body, const Damping<T>& damping, const Flow<T>& flow) {
  T displaced;
  const Vec6<T> buoyancy = draftBuoyancy(body.hulls, flow, displaced);
  // Damping is whole from half the resting displacement on, and fades as the body leaves the water.
  const T wet = lesser(displaced * (2 / body.hulls.restVolume), T(1.0));
  if (!body.floating) return buoyancy + wet * dampingWrench(damping, flow.relative);

  // A surface vessel's translation is damped in the level, yaw-only frame. In body axes, the large heave
  // damping of a pitched hull would act as a wing.
  const Mat3<T>& r = flow.rotation;
  const T scale = 1.0 / root(greater(r.x.x * r.x.x + r.y.x * r.y.x, T(1e-12)));
  const T cosYaw = scale * r.x.x, sinYaw = scale * r.y.x;
  const Mat3<T> toLevel{cosYaw * r.x + sinYaw * r.y, cosYaw * r.y - sinYaw * r.x, r.z};
  const Vec6<T> level = dampingWrench(damping, {toLevel * flow.relative.linear, flow.relative.angular});
  return buoyancy + wet * Vec6<T>{toLevel.undo(level.linear), level.angular};
}

}  // namespace sfpy

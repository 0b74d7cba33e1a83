// What a sensor can learn of the world around it. Each engine answers in its own way.
#pragma once

#include "models/ocean/water.hpp"

namespace sfpy {

/// Whatever acoustic beams can hit.
class RayTarget {
 public:
  virtual ~RayTarget() = default;
  /// The distance along a unit direction to the first surface within `reach`, or infinity.
  virtual double distance(const Vector& from, const Vector& direction, double reach) const = 0;
};

/// Points and directions are in the world's frame.
class Scene : public RayTarget {
 public:
  virtual bool inWater(const Vector& point) const = 0;
  virtual Vector current(const Vector& point) const = 0;
  /// In degrees Celsius.
  virtual double temperature(const Vector& point) const = 0;
  virtual double soundSpeed(const Vector& /*point*/) const { return kNominalSoundSpeed; }
  /// The field of the dipoles on bodies and structures, in tesla.
  virtual Vector magneticDisturbance(const Vector& point) const = 0;
  /// The propellers of the sensor's own vehicle, and their speeds in rad/s.
  virtual size_t rotorCount() const = 0;
  virtual double rotorSpeed(size_t rotor) const = 0;
};

/// A magnetic dipole, in the frame of whatever carries it.
struct Dipole {
  Vector position, moment;  ///< m, and A m^2

  Dipole seenFrom(const Pose& carrier) const { return {carrier * position, carrier.rotation * moment}; }

  /// In tesla. Closer than a millimetre, where a point dipole means nothing, it fades to zero.
  Vector fieldAt(const Vector& point) const {
    const Vector r = point - position;
    const double d = std::max(norm(r), 1e-3), squared = d * d;
    return (1e-7 / (squared * squared * d)) * (3 * dot(moment, r) * r - dot(r, r) * moment);
  }
};

/// The element's <dipole> children.
inline std::vector<Dipole> readDipoles(const Element& carrier) {
  std::vector<Dipole> dipoles;
  for (const Element& child : carrier.children)
    if (child.tag == "dipole") dipoles.push_back({child.vector("xyz"), child.vector("moment")});
  return dipoles;
}

}  // namespace sfpy

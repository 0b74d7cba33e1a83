// Between Stonefish's types and the models' own.
#pragma once

#include <core/ScenarioParser.h>
#include <entities/SolidEntity.h>

#include "models/dynamics/rigid_body.hpp"

namespace sfpy {

inline Vector fromBullet(const sf::Vector3& v) { return {v.x(), v.y(), v.z()}; }
inline Matrix fromBullet(const sf::Matrix3& m) {
  return {fromBullet(m[0]), fromBullet(m[1]), fromBullet(m[2])};
}
inline Pose fromBullet(const sf::Transform& t) {
  return {fromBullet(t.getOrigin()), fromBullet(t.getBasis())};
}
inline sf::Vector3 toBullet(const Vector& v) { return {v.x, v.y, v.z}; }
inline sf::Quaternion toBullet(const Quaternion& q) { return {q.v.x, q.v.y, q.v.z, q.w}; }
inline sf::Transform toBullet(const Pose& pose) {
  const Matrix& r = pose.rotation;
  return sf::Transform(sf::Matrix3(r.x.x, r.x.y, r.x.z, r.y.x, r.y.y, r.y.z, r.z.x, r.z.y, r.z.z),
                       toBullet(pose.position));
}

Element toElement(const tinyxml2::XMLElement& xml);

/// The frame of the centre of gravity as the solver has it. `getCGTransform` lags a free body by a step.
sf::Transform solverTransform(sf::SolidEntity& solid);

/// The state of the solid's origin.
State stateOf(sf::SolidEntity& solid);

/// The scenario's current at a point, or zero if it has no ocean.
Vector currentAt(const Vector& point);

/// Applies a wrench that is given about the solid's origin and in its axes.
void applyWrench(sf::SolidEntity& solid, const Matrix& rotation, const Wrench& wrench);

}  // namespace sfpy

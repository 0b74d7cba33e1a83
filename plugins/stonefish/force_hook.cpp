#include "stonefish/force_hook.hpp"

#include <BulletDynamics/Featherstone/btMultiBodyLinkCollider.h>
#include <entities/solids/Compound.h>

#include "stonefish/solids.hpp"

namespace sfpy {
namespace {

/// Adds the solid, seen from `frame`, if its element puts it in the water.
void addWetPart(std::vector<WetPart>& parts, sf::SolidEntity& solid, const Element& element,
                const sf::Transform& frame) {
  const std::string physics = element.text("physics", "submerged");
  if (physics != "submerged" && physics != "floating") return;
  WetPart& part = parts.emplace_back();
  part.triangles = trianglesOf(solid, fromBullet(frame * solid.getO2CTransform()));
  part.volume = solid.getVolume();
  part.shell = element.optional("dimensions").number("thickness", 0) > 0 ||
               element.optional("physical").optional("thickness").number("value", 0) > 0;
  part.buoyant = element.flag("buoyant", true);
}

std::vector<WetPart> wetParts(sf::SolidEntity& solid, const Element& element) {
  std::vector<WetPart> parts;
  if (solid.getSolidType() != sf::SolidType::COMPOUND) {
    addWetPart(parts, solid, element, sf::I4());
    return parts;
  }
  size_t index = 0;
  for (const char* tag : {"external_part", "internal_part"})
    for (const Element& child : element.children) {
      if (child.tag != tag) continue;
      const sf::CompoundPart part = static_cast<sf::Compound&>(solid).getPart(index++);
      child.require(part.solid->getPhysicsMesh() != nullptr,
                    "cannot itself be a compound under <maneuvering>");
      addWetPart(parts, *part.solid, child, part.origin);
    }
  if (!element.flag("buoyant", true))
    for (WetPart& part : parts) part.buoyant = false;
  return parts;
}

MassProperties massOf(const sf::SolidEntity& solid) {
  const Pose cg = fromBullet(solid.getCG2OTransform().inverse());
  const Vector p = fromBullet(solid.getInertia());
  return {solid.getMass(), cg.position,
          cg.rotation * Matrix{{p.x, 0, 0}, {0, p.y, 0}, {0, 0, p.z}} * cg.rotation.transposed()};
}

}  // namespace

ManeuveringLink::ManeuveringLink(sf::SolidEntity& solid, const Element& element, double waterDensity,
                                 bool alone)
    : solid_(solid),
      coefficients_(element.child("maneuvering")),
      body_(makeManeuveringBody(element, wetParts(solid, element), solid.getMass(), waterDensity)),
      rigid_(massOf(solid)),
      inertia_(makeInertia(rigid_, coefficients_.addedMass)),
      alone_(alone) {}

Wrench ManeuveringLink::actuatorLoad() const {
  if (const btRigidBody* body = solid_.getRigidBody())
    return {fromBullet(body->getTotalForce()), fromBullet(body->getTotalTorque())};
  const btMultiBody& robot = *solid_.getMultiBodyLinkCollider()->m_multiBody;
  return {fromBullet(robot.getBaseForce()), fromBullet(robot.getBaseTorque())};
}

// Bullet solves contact with the rigid mass alone. Whatever its last step added to the velocity we asked for
// was a contact, and assuming that it goes on makes a resting body press with its whole submerged weight. The
// estimate contracts by (added mass / total mass) each step, so it is stable for any added mass.
Wrench ManeuveringLink::constraintLoad(const State& state, const Twist& velocity, const Matrix& inertia,
                                       double dt) const {
  const double largestStep = 0.01 + 2 * dt * (norm(velocity.linear) + norm(expectedVelocity_.linear));
  if (!expecting_ || norm(state.position - expectedPosition_) > largestStep)
    return {};  // it was moved by hand
  const Twist surprise = (1 / dt) * (velocity - expectedVelocity_);
  return lastConstraint_ + Wrench{rigid_.mass * surprise.linear, inertia * surprise.angular};
}

void ManeuveringLink::apply(const Sea& sea, const Waves& waves, const Vector& wind, double time, double dt) {
  const State state = stateOf(solid_);
  const Flow<double> flow(state, currentAt(state.position));
  Wrench wrench = maneuveringWrench(body_, coefficients_.damping, state, flow,
                                    meetWeather(surface_, body_.hulls, state, sea, waves, wind, time, dt));
  if (!alone_) return applyWrench(solid_, flow.rotation, wrench);

  // Take the step with the full mass matrix, then ask Bullet for the velocity that it ends with.
  const Matrix& rotation = flow.rotation;
  const Matrix inertia = rotation * rigid_.inertia * rotation.transposed();
  const Twist velocity{rotation * state.velocity.at(rigid_.cg), rotation * state.velocity.angular};
  lastConstraint_ = constraintLoad(state, velocity, inertia, dt);
  const Wrench others = actuatorLoad() + lastConstraint_;
  wrench += weight(inertia_, flow) + forceAt(rotation.undo(others.linear), rigid_.cg) +
            Wrench{{}, rotation.undo(others.angular)};
  State next = state;
  drift(next, inertia_, flow, kick(inertia_, flow, wrench, dt), dt);

  const Matrix nextRotation = next.attitude.matrix();
  expectedVelocity_ = {nextRotation * next.velocity.at(rigid_.cg), nextRotation * next.velocity.angular};
  expectedPosition_ = next.position;
  expecting_ = true;
  const Twist acceleration = (1 / dt) * (expectedVelocity_ - velocity);
  solid_.ApplyCentralForce(
      toBullet(rigid_.mass * (acceleration.linear - Vector{0, 0, kGravity}) - others.linear));
  solid_.ApplyTorque(toBullet(inertia * acceleration.angular +
                              cross(velocity.angular, inertia * velocity.angular) - others.angular));
}

}  // namespace sfpy

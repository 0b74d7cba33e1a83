#include "stonefish/convert.hpp"

#include <core/SimulationApp.h>
#include <core/SimulationManager.h>

namespace sfpy {

Element toElement(const tinyxml2::XMLElement& xml) {
  Element element{xml.Name(), {}, {}, "line " + std::to_string(xml.GetLineNum())};
  for (const auto* a = xml.FirstAttribute(); a; a = a->Next()) element.attributes[a->Name()] = a->Value();
  for (const auto* c = xml.FirstChildElement(); c; c = c->NextSiblingElement())
    element.children.push_back(toElement(*c));
  return element;
}

sf::Transform solverTransform(sf::SolidEntity& solid) {
  return solid.getRigidBody() ? solid.getRigidBody()->getWorldTransform() : solid.getCGTransform();
}

State stateOf(sf::SolidEntity& solid) {
  const sf::Transform cg = solverTransform(solid), origin = cg * solid.getCG2OTransform();
  const sf::Quaternion q = origin.getRotation();
  const sf::Vector3 spin = solid.getAngularVelocity(),
                    velocity = solid.getLinearVelocity() + spin.cross(origin.getOrigin() - cg.getOrigin());
  const Matrix rotation = fromBullet(origin.getBasis());
  return {fromBullet(origin.getOrigin()),
          {q.w(), {q.x(), q.y(), q.z()}},
          {rotation.undo(fromBullet(velocity)), rotation.undo(fromBullet(spin))}};
}

Vector currentAt(const Vector& point) {
  const sf::Ocean* ocean = sf::SimulationApp::getApp()->getSimulationManager()->getOcean();
  return ocean ? fromBullet(ocean->GetFluidVelocity(toBullet(point))) : Vector{};
}

void applyWrench(sf::SolidEntity& solid, const Matrix& rotation, const Wrench& wrench) {
  const Vector cg = fromBullet(solid.getCG2OTransform().inverse().getOrigin());
  solid.ApplyCentralForce(toBullet(rotation * wrench.linear));
  solid.ApplyTorque(toBullet(rotation * (wrench.angular - cross(cg, wrench.linear))));
}

}  // namespace sfpy

#include "stonefish/solids.hpp"

#include <entities/solids/Compound.h>

#include "stonefish/convert.hpp"

namespace sfpy {
namespace {

/// Pointers to protected members, named through a derived class, work on any solid.
struct Access : sf::SolidEntity {
  using SolidEntity::ComputeCylindricalApprox;
  using SolidEntity::Ipri;
  using SolidEntity::P_CB;
  using SolidEntity::phy;
  using SolidEntity::T_CG2C;
  using SolidEntity::T_CG2G;
  using SolidEntity::T_CG2O;
};

bool finite(const sf::Vector3& v) { return std::isfinite(v.length2()); }

bool rigid(const sf::Transform& t) {
  return finite(t.getOrigin()) && std::abs(t.getBasis().determinant() - 1) < 1e-3;
}

sf::Matrix3 pointInertia(const sf::Vector3& r, double mass) {
  sf::Matrix3 out = sf::Matrix3::getIdentity() * (mass * r.length2());
  for (int i = 0; i < 3; ++i) out[i] -= mass * r[i] * r;
  return out;
}

/// In the frame of the solid's origin; `inertia` is about `cg`.
struct Distribution {
  sf::Vector3 cg{0, 0, 0}, cb{0, 0, 0};
  sf::Matrix3 inertia{0, 0, 0, 0, 0, 0, 0, 0, 0};
};

/// As if of uniform density.
Distribution ofMesh(sf::SolidEntity& solid) {
  const MassIntegrals m =
      integrate(trianglesOf(*solid.getPhysicsMesh(), fromBullet(solid.getO2CTransform())));
  Distribution out{toBullet(m.centroid), toBullet(m.centroid)};
  for (int i = 0; i < 3; ++i)
    out.inertia[i] = toBullet(m.inertia[static_cast<size_t>(i)]) * (solid.getMass() / m.volume);
  out.inertia -= pointInertia(out.cg, solid.getMass());
  return out;
}

/// With the external parts' added mass, as Stonefish sums it.
Distribution ofParts(const sf::Compound& compound) {
  Distribution out;
  const auto frameOf = [](const sf::CompoundPart& part) {
    return part.origin * part.solid->getCG2OTransform().inverse();
  };
  for (size_t i = 0; compound.getPart(i).solid; ++i) {
    const sf::CompoundPart part = compound.getPart(i);
    out.cg += frameOf(part).getOrigin() * (part.solid->getMass() / compound.getMass());
    if (part.solid->isBuoyant())
      out.cb += frameOf(part) * part.solid->getCB() * (part.solid->getVolume() / compound.getVolume());
  }
  for (size_t i = 0; compound.getPart(i).solid; ++i) {
    const sf::CompoundPart part = compound.getPart(i);
    const sf::SolidEntity& s = *part.solid;
    const sf::Matrix3 axes = frameOf(part).getBasis();
    out.inertia += axes.scaled(part.isExternal ? s.getAugmentedInertia() : s.getInertia()) * axes.transpose();
    out.inertia += pointInertia(frameOf(part).getOrigin() - out.cg,
                                part.isExternal ? s.getAugmentedMass() : s.getMass());
  }
  return out;
}

}  // namespace

Triangles trianglesOf(const sf::Mesh& mesh, const Pose& pose) {
  const auto corner = [&](size_t face, unsigned short k) {
    const glm::vec3 p = mesh.getVertexPos(face, k);
    return pose * Vector{p.x, p.y, p.z};
  };
  Triangles triangles;
  for (size_t i = 0; i < mesh.faces.size(); ++i)
    triangles.push_back({corner(i, 0), corner(i, 1), corner(i, 2)});
  return triangles;
}

void stopFluidForces(sf::SolidEntity& solid) { (solid.*&Access::phy).mode = sf::PhysicsMode::SURFACE; }

const char* mendNonFinite(sf::SolidEntity& solid) {
  const bool compound = solid.getSolidType() == sf::SolidType::COMPOUND;
  const bool lost = !rigid(solid.getCG2OTransform()) || !finite(solid.getInertia()) || !finite(solid.getCB());
  if (lost) {
    Distribution d = compound ? ofParts(static_cast<sf::Compound&>(solid)) : ofMesh(solid);
    sf::Matrix3 axes;
    d.inertia.diagonalize(axes, 1e-14, 100);
    // What the scenario declared is intact, and stays.
    if (compound || !finite(solid.getInertia()))
      solid.*& Access::Ipri = {d.inertia[0][0], d.inertia[1][1], d.inertia[2][2]};
    if (compound || !rigid(solid.getCG2OTransform()))
      solid.*& Access::T_CG2O = sf::Transform(axes, d.cg).inverse();
    solid.*& Access::T_CG2C = solid.getCG2OTransform() * solid.getO2CTransform();
    solid.*& Access::T_CG2G = solid.getCG2OTransform() * solid.getO2GTransform();
    solid.*& Access::P_CB = solid.getCG2OTransform() * d.cb;
  }
  sf::Vector3 drag, friction;
  solid.getHydrodynamicCoefficients(drag, friction);
  const bool unfitted =
      !compound && !finite(solid.getAddedMass() + solid.getAddedInertia() + drag + friction);
  if (unfitted) {
    (solid.*&Access::ComputeCylindricalApprox)();
    solid.SetHydrodynamicCoefficients(
        drag, friction);  // puts back declared ones; unset ones are negative, and ignored
  }
  return lost ? "principal axes" : unfitted ? "added mass" : nullptr;
}

}  // namespace sfpy

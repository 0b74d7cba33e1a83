// Applies the plugins' forces to Stonefish's bodies.
#pragma once

#include <actuators/Push.h>

#include "models/hydrodynamics/maneuvering.hpp"
#include "models/ocean/wind.hpp"
#include "stonefish/convert.hpp"

namespace sfpy {

//! One body with a <maneuvering> element, whose stock fluid forces are off.
class ManeuveringLink {
 public:
  //! \param alone true for a free body or a robot of one link. Bullet solves joints with its own masses, so a
  //! jointed link gets buoyancy and damping but not the added-mass matrix.
  ManeuveringLink(sf::SolidEntity& solid, const Element& element, double waterDensity, bool alone);

  void apply(const Sea& sea, const Waves& waves, const Vector& wind, double time, double dt);
  //! Call after setting the body's velocity by hand, or the change is taken for a contact.
  void forget() {
    expecting_ = false;
    surface_ = {};
  }
  const sf::SolidEntity& solid() const { return solid_; }

 private:
  //! Force and torque at the centre of gravity, in the world's axes.
  Wrench actuatorLoad() const;
  Wrench constraintLoad(const State& state, const Twist& velocity, const Matrix& inertia, double dt) const;

  sf::SolidEntity& solid_;
  ManeuveringCoefficients coefficients_;
  ManeuveringBody body_;
  MassProperties rigid_;
  Inertia<double> inertia_;
  SurfaceForecast<double> surface_;
  bool alone_;
  bool expecting_ = false;
  Twist expectedVelocity_;
  Vector expectedPosition_;
  Wrench lastConstraint_;
};

//! An actuator that is attached to nothing. Added last, it runs each tick after the others and before
//! gravity.
class ForceHook : public sf::Push {
 public:
  ForceHook(std::vector<ManeuveringLink> links, const Element& environment, uint64_t seed)
      : sf::Push("stonefish_py/forces"), links_(std::move(links)), sea_(environment), wind_(environment) {
    restart(seed, 0);
  }

  //! Draws new waves and gusts, from time zero.
  void restart(uint64_t seed, uint64_t world) {
    waves_.draw(seed, world);
    waves_.scale = sea_.scale;
    forget();
    gusts_ = Gusts(wind_, seed, world);
    time_ = 0;
  }
  void Update(sf::Scalar dt) override {
    gusts_.at(wind_, wind_.mean, time_, dt);
    for (ManeuveringLink& link : links_) link.apply(sea_, waves_, wind(), time_, dt);
    time_ += dt;
  }
  const Vector& wind() const { return gusts_.now(); }
  bool hasWaves() const { return !sea_.calm(); }
  //! What the waves now add to the pressure at a point, in metres of water.
  double waveHead(const Vector& point) const { return waves_.head(sea_, time_, point); }
  std::vector<sf::Renderable> Render() override { return {}; }
  bool drives(const sf::SolidEntity& solid) const {
    return std::any_of(links_.begin(), links_.end(),
                       [&](const ManeuveringLink& link) { return &link.solid() == &solid; });
  }
  void forget() {
    for (ManeuveringLink& link : links_) link.forget();
  }

 private:
  std::vector<ManeuveringLink> links_;
  Sea sea_;
  Wind wind_;
  Waves waves_;
  Gusts gusts_;
  double time_ = 0;
};

}  // namespace sfpy

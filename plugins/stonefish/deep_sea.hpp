// The water column and the soil as parts of a Stonefish world: a current, two sensors, an actuator and a
// seabed.
#pragma once

#include <actuators/Push.h>
#include <entities/StaticEntity.h>
#include <entities/forcefields/Uniform.h>

#include "stonefish/driven_link.hpp"

namespace sfpy {

class ShearedCurrent : public sf::Uniform {
 public:
  explicit ShearedCurrent(Water water) : sf::Uniform({0, 0, 0}), water_(std::move(water)) {}
  sf::Vector3 GetVelocityAtPoint(const sf::Vector3& point) const override {
    return toBullet(water_.shearVelocity(point.z()));
  }

 private:
  Water water_;
};

//! The `track` actuator. It is a `Push`, so `setForce` commands its belt's speed, in m/s.
class TrackActuator : public sf::Push {
 public:
  TrackActuator(const std::string& name, DrivenLink& link, const Element& element)
      : sf::Push(name), link_(link), index_(link.addTrack(element)) {}

  void Update(sf::Scalar dt) override {
    sf::Actuator::Update(dt);  // the watchdog
    link_.forces().tracks[index_].command = getForce();
  }
  //! The soil's shear along the track in the last step [N].
  double getTraction() const { return link_.forces().tracks[index_].traction; }

 private:
  DrivenLink& link_;
  size_t index_;
};

//! An `sf::Pressure` that reads the water column.
sf::Sensor* makePressureSensor(const std::string& name, const Element& element, Water water);
//! The `forces` sensor, which is a `PluginSensor`. With no link, as on a fixed robot, it reads zero.
sf::Sensor* makeForcesSensor(const std::string& name, const Element& element, DrivenLink* link);
//! Of a <static> with a <soil>.
Seabed makeSeabed(sf::StaticEntity& entity, const Element& element);

}  // namespace sfpy

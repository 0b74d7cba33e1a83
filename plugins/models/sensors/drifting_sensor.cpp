#include "models/sensors/drifting_sensor.hpp"

namespace sfpy {

bool SensorSetup::applies(const Element& sensor) {
  const std::string type = sensor.text("type", "");
  return type == "magnetometer" || ((type == "imu" || type == "dvl") && sensor.find("stochastic"));
}

Columns SensorSetup::columns() const {
  Columns all = columnsOf(sensor.text("type"));
  if (sensor.text("type") != "magnetometer")
    for (const std::string& name : columnsOf("drifting " + sensor.text("type"))) all.push_back(name);
  return all;
}

DriftingSensor SensorSetup::start(uint64_t stream) const {
  const Element& stochastic = sensor.optional("stochastic");
  stochastic.require(!stochastic.has("preset"),
                     "names a preset, which `stonefish-py export` must fill in first");
  const std::string& type = sensor.text("type");
  return (type == "imu" ? startImu : type == "dvl" ? startDvl : startMagnetometer)(*this, stream);
}

}  // namespace sfpy

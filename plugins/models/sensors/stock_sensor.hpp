// Stonefish's navigation sensors, with its white noise and range limits, for engines other than Stonefish.
#pragma once

#include <functional>

#include "models/maths/random.hpp"
#include "models/sensors/columns.hpp"
#include "models/sensors/geodesy.hpp"
#include "models/sensors/motion.hpp"
#include "models/sensors/scene.hpp"

namespace sfpy {

struct Surroundings {
  const Water& water;
  const RayTarget& ground;
  LatLon home;
  double time;
};

/// Writes one reading from the motion of the sensor's frame. It keeps no state, so that a batch can leave a
/// reading unevaluated until someone asks for it.
using StockSensor = std::function<void(const Motion&, const Surroundings&, Random&, Row)>;

/// For the types odometry, imu, gyro, accelerometer, compass, gps, pressure and dvl.
StockSensor readStockSensor(const Element& sensor);

}  // namespace sfpy

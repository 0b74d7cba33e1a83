// Stonefish's `rudder` and `vbs`, for engines other than Stonefish.
#pragma once

#include "models/actuators/stock_actuator.hpp"

namespace sfpy {

/// Its output is its angle.
StockActuator::Law readRudder(const Element& actuator, const Pose& mount);

/// Its output is the water in it. The loader adds <tank>, with the volume and centroid of each of its meshes.
StockActuator::Law readVariableBuoyancy(const Element& actuator, const Pose& mount, double& initial);

}  // namespace sfpy

// The sensors of one embedded world.
#pragma once

#include "embedded/model.hpp"

namespace sfpy {

/// What the sensors need to know of a world's moving parts.
class WorldView {
 public:
  virtual ~WorldView() = default;
  virtual const Water& water() const = 0;
  virtual State bodyState(size_t body) const = 0;
  virtual double rotorSpeed(size_t actuator) const = 0;
};

/// Takes the next sample of a sensor whose errors have memory.
void measureDrifting(const Model& model, size_t sensor, DriftingSensor& running, const WorldView& world,
                     const State& now, const State& before, double* row);

}  // namespace sfpy

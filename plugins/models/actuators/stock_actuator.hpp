// Stonefish's `thruster`, `simple_thruster`, `push`, `rudder` and `vbs`, for engines other than Stonefish.
#pragma once

#include <functional>

#include "models/dynamics/rigid_body.hpp"

namespace sfpy {

class StockActuator {
 public:
  struct State {
    double command[2] = {};  ///< the setpoint; for a `simple_thruster`, also the torque
    double speed = 0, integral = 0, thrust = 0, torque = 0;
    double output = 0;  ///< thrust, angle or volume
  };
  using Law = std::function<Wrench(State&, const Flow<double>&, const Water&, double dt)>;

  /// `link` is the frame that the actuator's <origin> is given in, seen from the body.
  StockActuator(const Element& actuator, const Pose& link);

  State start() const { return start_; }
  /// Advances the rotor and returns the wrench in body axes.
  Wrench step(State& state, const Flow<double>& flow, const Water& water, double dt) const;

 private:
  /// Gives the rotor's next speed.
  using Rotor = std::function<double(State&, double setpoint, double dt)>;
  /// Sets thrust and torque from the rotor's speed and the speed of advance.
  using ThrustLaw = std::function<void(State&, double advance, double density)>;

  static Rotor readRotor(const Element& rotor);
  static ThrustLaw readThrustLaw(const Element& model, const Element& propeller);

  Pose mount_;
  double low_ = -kInfinity, high_ = kInfinity, scale_ = 1;  ///< the command is limited, then scaled
  double maxSpeed_ = kInfinity;
  bool needsWater_ = true;
  State start_;
  Law trim_;  ///< of those that give no thrust
  Rotor rotor_;
  ThrustLaw law_;
};

}  // namespace sfpy

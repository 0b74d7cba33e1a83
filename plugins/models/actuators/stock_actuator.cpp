#include "models/actuators/stock_actuator.hpp"

#include "models/actuators/stock_trim.hpp"
#include "models/maths/interpolate.hpp"

namespace sfpy {
namespace {

double signedSquare(double x) { return x * std::abs(x); }

}  // namespace

StockActuator::Rotor StockActuator::readRotor(const Element& rotor) {
  const auto value = [&](const char* tag) { return rotor.child(tag).number("value"); };
  const std::string& type = rotor.text("type");
  if (type == "zero_order") return [](State&, double setpoint, double) { return setpoint; };
  if (type == "first_order")
    return [lag = value("time_constant")](State& s, double setpoint, double dt) {
      return s.speed + dt / lag * (setpoint - s.speed);
    };
  if (type == "yoerger")
    return [alpha = value("alpha"), beta = value("beta")](State& s, double torque, double dt) {
      return s.speed + dt * (beta * torque - alpha * signedSquare(s.speed));
    };
  if (type == "bessa")
    return [inertia = value("jmsp"), linear = value("kv1"), quadratic = value("kv2"),
            gain = value("kt") / value("rm")](State& s, double voltage, double dt) {
      return s.speed + dt / inertia * (gain * voltage - linear * s.speed - quadratic * signedSquare(s.speed));
    };
  rotor.require(type == "mechanical_pi", "has the unknown type \"" + type + "\"");
  return [inertia = value("rotor_inertia"), kp = value("kp"), ki = value("ki"), limit = value("ilimit")](
             State& s, double setpoint, double dt) {
    const double error = setpoint - s.speed, drive = kp * error + ki * s.integral;
    s.integral = clamped(s.integral + error * dt, -limit, limit);
    return s.speed + dt / inertia * (drive - (s.speed > 0 ? 1 : -1) * std::abs(s.torque));
  };
}

StockActuator::ThrustLaw StockActuator::readThrustLaw(const Element& model, const Element& propeller) {
  const double hand = propeller.flag("right", true) ? 1 : -1;
  const std::string& type = model.text("type");
  if (type == "linear_interpolation") {
    const std::vector<double> speeds = model.child("input").numbers("value");
    model.require(!speeds.empty(), "needs at least one input value");
    return [=, thrusts = model.child("output").numbers("value", speeds.size())](State& s, double, double) {
      s.thrust = hand * interpolate(speeds, thrusts, s.speed);
    };
  }
  const Element& coefficient = model.child("thrust_coeff");
  if (type == "quadratic")
    return [=, k = coefficient.number("value")](State& s, double, double) {
      s.thrust = hand * k * signedSquare(s.speed);
    };
  const double forward = coefficient.number("forward"), reverse = coefficient.number("reverse");
  if (type == "deadband")
    return [=, lower = model.child("deadband").number("lower"),
            upper = model.child("deadband").number("upper")](State& s, double, double) {
      const double drive = signedSquare(s.speed);
      s.thrust = hand * (drive < lower ? reverse * (drive - lower) : forward * std::max(drive - upper, 0.0));
    };
  model.require(type == "fluid_dynamics", "has the unknown type \"" + type + "\"");
  return [=, d = propeller.number("diameter"), kq = model.child("torque_coeff").number("value")](
             State& s, double advance, double density) {
    // Both coefficients fall linearly with the advance ratio J = advance / (n d), to zero at J = 1 when going
    // ahead.
    const double n = hand * s.speed / (2 * kPi), flux = density * d * d * d * std::abs(n);
    s.thrust = flux * ((n < 0 ? reverse : forward) * n * d - forward * advance);
    s.torque = -hand * flux * d * kq * (n * d - advance);
  };
}

StockActuator::StockActuator(const Element& actuator, const Pose& link)
    : mount_(link * actuator.child("origin").pose()) {
  const std::string& type = actuator.text("type");
  const Element& specs = actuator.optional("specs");
  if (type == "rudder") trim_ = readRudder(actuator, mount_);
  if (type == "vbs") trim_ = readVariableBuoyancy(actuator, mount_, start_.output);
  if (trim_) return;
  if (type == "thruster") {
    const double limit = std::abs(specs.number("max_setpoint"));
    const bool normalised = specs.flag("normalized_setpoint", false);
    high_ = normalised ? 1 : limit;
    low_ = -high_;
    scale_ = (normalised ? limit : 1) * (specs.flag("inverted_setpoint", false) ? -1 : 1);
    maxSpeed_ = 2 * limit;
    rotor_ = readRotor(actuator.child("rotor_dynamics"));
    law_ = readThrustLaw(actuator.child("thrust_model"), actuator.child("propeller"));
    return;
  }
  needsWater_ = type == "simple_thruster";
  const std::string suffix = needsWater_ ? "_thrust_limit" : "_limit";
  const double lower = specs.number("lower" + suffix, kNaN), upper = specs.number("upper" + suffix, kNaN);
  if (lower < upper) {
    low_ = lower;
    high_ = upper;
  }
  scale_ = specs.flag("inverted", false) ? -1 : 1;
}

Wrench StockActuator::step(State& state, const Flow<double>& flow, const Water& water, double dt) const {
  if (trim_) return trim_(state, flow, water, dt);
  const double setpoint = scale_ * clamped(state.command[0], low_, high_);
  const Vector axis = mount_.rotation.column(0);
  if (rotor_) state.speed = clamped(rotor_(state, setpoint, dt), -maxSpeed_, maxSpeed_);
  if (needsWater_ && !water.covers({0, 0, flow.depth + dot(flow.down(), mount_.position)})) {
    state.thrust = state.torque = 0;
  } else if (law_) {
    law_(state, dot(axis, flow.relative.at(mount_.position)), water.density);
  } else {
    state.thrust = setpoint;
    state.torque = scale_ * state.command[1];
  }
  const double denser = law_ ? water.densityRatio(flow.depth) : 1;
  state.output = denser * state.thrust;
  return forceAt(state.output * axis, mount_.position) + Wrench{{}, (denser * state.torque) * axis};
}

}  // namespace sfpy

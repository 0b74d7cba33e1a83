#include "embedded/parameters.hpp"

#include <algorithm>

namespace sfpy {

std::vector<NamedParameter> listParameters(const Model& model) {
  std::vector<NamedParameter> list;
  if (model.water.present)
    list.push_back({"current", 3, [](Parameters& p, size_t k) -> double& { return p.current[k]; }});
  if (std::any_of(model.vehicles.begin(), model.vehicles.end(),
                  [](const Model::Vehicle& v) { return v.maneuvering && v.maneuvering->windage; }))
    list.push_back({"wind", 3, [](Parameters& p, size_t k) -> double& { return p.wind[k]; }});
  if (!model.sea.calm())
    list.push_back({"wave_scale", 1, [](Parameters& p, size_t) -> double& { return p.waveScale; }});

  for (size_t i = 0; i < model.vehicles.size(); ++i) {
    if (model.vehicles[i].fixed) continue;
    const auto add = [&](const char* name, size_t size, double& (*get)(Parameters::Vehicle&, size_t)) {
      list.push_back({model.layout.bodies[i] + "." + name, size,
                      [=](Parameters& p, size_t k) -> double& { return get(p.vehicles[i], k); }});
    };
    using V = Parameters::Vehicle;
    add("mass", 1, [](V& v, size_t) -> double& { return v.rigid.mass; });
    add("cg", 3, [](V& v, size_t k) -> double& { return v.rigid.cg[k]; });
    add("inertia", 3, [](V& v, size_t k) -> double& { return v.rigid.inertia[k][k]; });
    if (!model.vehicles[i].maneuvering) continue;
    add("added_mass", 6, [](V& v, size_t k) -> double& { return v.coefficients.addedMass.row[k][k]; });
    add("linear_damping", 6,
        [](V& v, size_t k) -> double& { return v.coefficients.damping.linear.row[k][k]; });
    add("quadratic_damping", 6,
        [](V& v, size_t k) -> double& { return v.coefficients.damping.quadratic.row[k][k]; });
    if (model.vehicles[i].maneuvering->speedDamped)
      add("speed_damping", 6,
          [](V& v, size_t k) -> double& { return v.coefficients.damping.speed.row[k][k]; });
  }
  using T = LinearThruster<double>;
  const std::pair<const char*, double T::*> fields[] = {{"min_thrust", &T::minThrust},
                                                        {"max_thrust", &T::maxThrust},
                                                        {"deadband", &T::deadband},
                                                        {"lag", &T::lag},
                                                        {"advance_loss", &T::advanceLoss},
                                                        {"reverse_efficiency", &T::reverseEfficiency},
                                                        {"gain", &T::gain},
                                                        {"inflow_loss", &T::inflowLoss},
                                                        {"braking_loss", &T::brakingLoss},
                                                        {"delay", &T::delay},
                                                        {"thrust_coeff", &T::thrustCoeff}};
  for (size_t i = 0; i < model.actuators.size(); ++i) {
    if (model.actuators[i].kind != Model::Actuator::Kind::kLinear) continue;
    for (const auto& field : fields)
      list.push_back({model.layout.actuators[i] + "." + field.first, 1,
                      [index = model.actuators[i].index, member = field.second](
                          Parameters& p, size_t) -> double& { return p.thrusters[index].*member; }});
  }
  return list;
}

void validate(const Model& model, const Parameters& parameters) {
  if (parameters.waveScale < 0) throw InputError("wave_scale must not be negative");
  for (size_t i = 0; i < parameters.vehicles.size(); ++i) {
    if (model.vehicles[i].fixed) continue;
    const MassProperties& rigid = parameters.vehicles[i].rigid;
    if (rigid.mass <= 0) throw InputError("mass must be above zero");
    makeInertia(rigid);
    parameters.vehicles[i].coefficients.validate();
  }
  for (const LinearThruster<double>& thruster : parameters.thrusters) validate(thruster);
}

}  // namespace sfpy

#include "embedded/world.hpp"

namespace sfpy {
namespace {

using Kind = Model::Actuator::Kind;

/// The share of `drag` that one step can take. The whole of it, unless the step is too long for so light a
/// body, when it would overshoot and add energy.
double dragShare(const Wrench& drag, const Inertia<double>& inertia, const Twist& relative, double dt) {
  const double power = -dot(drag, relative), overshoot = dt * dot(drag, inertia.inverse * drag);
  return overshoot > power && power > 0 ? power / overshoot : 1;
}

}  // namespace

World::World(std::shared_ptr<const Model> model)
    : model_(std::move(model)),
      water_(model_->water),
      bodies_(model_->vehicles.size()),
      contact_(model_->ground, model_->materials) {
  setParameters(model_->defaults);
}

void World::setParameters(const Parameters& parameters) {
  parameters_ = parameters;
  water_.current = parameters.current;
  waves_.scale = parameters.waveScale;
  for (size_t i = 0; i < bodies_.size(); ++i)
    if (!model_->vehicles[i].fixed)
      bodies_[i].inertia =
          makeInertia(parameters.vehicles[i].rigid, parameters.vehicles[i].coefficients.addedMass);
}

void World::reset(uint64_t seed, uint64_t world) {
  for (size_t i = 0; i < bodies_.size(); ++i) setState(i, model_->vehicles[i].start);
  thrusters_.assign(parameters_.thrusters.size(), {});
  delays_.assign(thrusters_.size(), {});
  stockActuators_.assign(model_->stockActuators.size(), {});
  waves_.draw(seed, world);
  gusts_ = Gusts(model_->wind, seed, world);
  steps_ = 0;
  streams_.clear();
  for (const Layout::Sensor& sensor : layout().sensors)
    streams_.push_back(streamSeed(seed, world, sensor.name));
  drifting_.resize(streams_.size());
  for (size_t i = 0; i < drifting_.size(); ++i)
    if (const auto& setup = model_->sensors[i].drifting) drifting_[i] = setup->start(streams_[i]);
}

void World::setState(size_t body, const State& state) {
  bodies_.at(body).now = bodies_.at(body).before = state;
  bodies_[body].surface = {};
}

void World::command(size_t actuator, size_t channel, double value) {
  const Model::Actuator& a = model_->actuators.at(actuator);
  if (a.kind == Kind::kLinear) thrusters_[a.index].command = value;
  if (a.kind == Kind::kStock) stockActuators_[a.index].command[channel != 0] = value;
}

double World::output(size_t actuator) const {
  const Model::Actuator& a = model_->actuators.at(actuator);
  return a.kind == Kind::kLinear  ? thrusters_[a.index].thrust
         : a.kind == Kind::kStock ? stockActuators_[a.index].thrust
                                  : kNaN;
}

double World::rotorSpeed(size_t actuator) const {
  const Model::Actuator& a = model_->actuators[actuator];
  return a.kind == Kind::kLinear ? sfpy::rotorSpeed(parameters_.thrusters[a.index], thrusters_[a.index])
                                 : stockActuators_[a.index].speed;
}

void World::measure(size_t sensor, uint64_t index, double time, double* row) {
  const Body& body = bodies_[model_->sensors[sensor].vehicle];
  if (drifting_[sensor])
    return measureDrifting(*model_, sensor, drifting_[sensor], *this, body.now, body.before, row);
  model_->measure(sensor, body.now, body.before, water_, waves_, streams_[sensor], index, time, row);
}

void World::advance() {
  gusts_.at(model_->wind, parameters_.wind, steps_ * layout().dt(), layout().dt());
  for (size_t i = 0; i < bodies_.size(); ++i) advance(i, layout().dt());
  ++steps_;
}

Wrench World::actuate(size_t vehicle, const Flow<double>& flow, double dt) {
  Wrench wrench;
  for (const Model::Actuator& a : model_->actuators) {
    if (a.vehicle != vehicle) continue;
    if (a.kind == Kind::kLinear) {
      const LinearThruster<double>& spec = parameters_.thrusters[a.index];
      LinearThrusterState<double>& state = thrusters_[a.index];
      state.arrived = delays_[a.index].pass(state.command, spec.delay, dt);
      wrench += stepThruster(spec, state, flow.relative, dt);
    }
    if (a.kind == Kind::kStock)
      wrench += model_->stockActuators[a.index].step(stockActuators_[a.index], flow, water_, dt);
  }
  return wrench;
}

void World::advance(size_t index, double dt) {
  const Model::Vehicle& vehicle = model_->vehicles[index];
  Body& body = bodies_[index];
  body.before = body.now;
  const Flow<double> flow(body.now, water_.velocity(body.now.position));
  Wrench wrench = actuate(index, flow, dt);
  if (vehicle.fixed) return;

  wrench += weight(body.inertia, flow);
  if (vehicle.maneuvering)
    wrench += maneuveringWrench(*vehicle.maneuvering, parameters_.vehicles[index].coefficients.damping,
                                body.now, flow,
                                meetWeather(body.surface, vehicle.maneuvering->hulls, body.now, model_->sea,
                                            waves_, gusts_.now(), steps_ * dt, dt));
  if (!vehicle.surfaces.empty()) {
    Wrench drag;
    for (const WettedSurface& surface : vehicle.surfaces) {
      const WettedSurface::Forces forces = surface.forces(flow, water_.density);
      wrench += forces.buoyancy;
      drag += forces.drag;
    }
    wrench += dragShare(drag, body.inertia, flow.relative, dt) * drag;
  }

  Twist relative = kick(body.inertia, flow, wrench, dt);
  const Twist free = relative + Twist{flow.rotation.undo(flow.current), {}};
  Twist held = free;
  const Twist shift =
      contact_.resolve(vehicle.collider, {body.now.position, flow.rotation}, body.inertia.inverse, held, dt);
  relative += held - free;
  drift(body.now, body.inertia, flow, relative, dt);
  if (dot(shift, shift) == 0) return;
  body.now.position += flow.rotation * shift.linear;
  body.now.attitude = body.now.attitude * smallRotation(shift.angular);
}

}  // namespace sfpy

#include "embedded/world.hpp"

namespace sfpy {
namespace {

using Kind = Model::Actuator::Kind;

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
  for (size_t i = 0; i < bodies_.size(); ++i) {
    if (model_->vehicles[i].fixed) continue;
    Body& body = bodies_[i];
    Matrix6 addedMass = parameters.vehicles[i].coefficients.addedMass;
    for (const LinkSurface& link : model_->vehicles[i].links)
      for (size_t k = 0; k < 6 && link.wet; ++k) addedMass.row[k] += link.wet->addedMass().row[k];
    body.inertia = makeInertia(parameters.vehicles[i].rigid, addedMass);
    body.mobility = {0, greatestInverseMass(body.inertia.inverse)};
    for (const LinkSurface& link : model_->vehicles[i].links)
      body.mobility.mode += link.pads.quickestMode(body.inertia.inverse);
  }
}

void World::reset(uint64_t seed, uint64_t world) {
  ground_ = SoftGround(model_->seabeds);
  for (size_t i = 0; i < bodies_.size(); ++i) {
    bodies_[i].links.clear();
    for (const LinkSurface& link : model_->vehicles[i].links) bodies_[i].links.emplace_back(link, ground_);
    setState(i, model_->vehicles[i].start);
  }
  thrusters_.assign(parameters_.thrusters.size(), {});
  delays_.assign(thrusters_.size(), {});
  stockActuators_.clear();
  for (const StockActuator& actuator : model_->stockActuators) stockActuators_.push_back(actuator.start());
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
  for (LinkForces& link : bodies_[body].links) link.forget();
}

std::vector<double> World::ruts() const {
  SoftGround pressed = ground_;
  for (const Body& body : bodies_)
    for (const LinkForces& link : body.links) link.imprint(pressed);
  return pressed.rows();
}

void World::command(size_t actuator, size_t channel, double value) {
  const Model::Actuator& a = model_->actuators.at(actuator);
  if (a.kind == Kind::kLinear) thrusters_[a.index].command = value;
  if (a.kind == Kind::kTrack) bodies_[a.vehicle].links[a.link].tracks[a.index].command = value;
  if (a.kind == Kind::kStock) stockActuators_[a.index].command[channel != 0] = value;
}

double World::output(size_t actuator) const {
  const Model::Actuator& a = model_->actuators.at(actuator);
  return a.kind == Kind::kLinear  ? thrusters_[a.index].thrust
         : a.kind == Kind::kStock ? stockActuators_[a.index].output
         : a.kind == Kind::kTrack ? bodies_[a.vehicle].links[a.link].tracks[a.index].traction
                                  : kNaN;
}

double World::rotorSpeed(size_t actuator) const {
  const Model::Actuator& a = model_->actuators[actuator];
  return a.kind == Kind::kLinear ? sfpy::rotorSpeed(parameters_.thrusters[a.index], thrusters_[a.index])
                                 : stockActuators_[a.index].speed;
}

void World::measure(size_t sensor, uint64_t index, double time, double* row) {
  const Body& body = bodies_[model_->sensors[sensor].vehicle];
  if (const std::optional<size_t> link = model_->sensors[sensor].link)
    return (*link < body.links.size() ? body.links[*link].loads() : Loads{})
        .write(model_->sensors[sensor].mount, Row(row));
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
      wrench += stepThruster(spec, state, flow.relative, dt, water_.densityRatio(flow.depth));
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
    wrench += water_.densityRatio(flow.depth) *
              maneuveringWrench(*vehicle.maneuvering, parameters_.vehicles[index].coefficients.damping,
                                body.now, flow,
                                meetWeather(body.surface, vehicle.maneuvering->hulls, body.now, model_->sea,
                                            waves_, gusts_.now(), steps_ * dt, dt));
  Wrench drag;
  for (LinkForces& link : body.links) drag += link.meetWater(flow, water_, dt);
  const double share = dragShare(drag, body.inertia.inverse, flow.relative, dt);
  for (LinkForces& link : body.links) wrench += link.total(share, body.now, body.mobility, ground_, dt);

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

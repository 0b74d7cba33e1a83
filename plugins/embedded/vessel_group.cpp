#include "embedded/vessel_group.hpp"

#include "models/maths/processor.hpp"

namespace sfpy {
namespace {

struct Kernels {
  void (*step)(const VesselView<Pack>&, size_t);
  SurfaceForecast<double> (*sumWaves)(const Sea&, const Waves&, const Passage&);
};

__attribute__((flatten)) void stepVesselsBaseline(const VesselView<Pack>& view, size_t count) {
  stepVessels(view, count);
}

Kernels kernels() {
#ifdef SFPY_AVX2
  if (useAvx2()) return {stepVesselsAvx2, sumWavesAvx2};
#endif
  return {stepVesselsBaseline, sumWaves<Pack>};
}

}  // namespace

const char* instructionSet() { return kernels().step == stepVesselsBaseline ? "baseline" : "avx2"; }

bool VesselGroup::covers(const Model& model) {
  if (model.vehicles.size() != 1 || !model.water.jets.empty() || model.water.column || model.water.shear)
    return false;
  const Model::Vehicle& vehicle = model.vehicles[0];
  if (vehicle.fixed || !vehicle.maneuvering) return false;
  for (const LinkSurface& link : vehicle.links)
    if (link.wet) return false;
  for (const Model::Sensor& sensor : model.sensors)
    if (sensor.link) return false;
  if (model.defaults.thrusters.size() != model.actuators.size()) return false;

  // A vessel that stays afloat cannot touch a seabed that is twice its own size below the troughs.
  const Hulls& hulls = vehicle.maneuvering->hulls;
  const double weight = model.defaults.vehicles[0].rigid.mass * kGravity;
  const bool afloat =
      vehicle.maneuvering->floating && hulls.restVolume * hulls.specificWeight > 0.999 * weight;
  const double clearance = std::max(vehicle.start.position.z, 0.0) +
                           2 * norm(vehicle.collider.bounds.size()) + 2 * model.sea.significantHeight();
  return std::all_of(
      model.ground.obstacles.begin(), model.ground.obstacles.end(),
      [&](const Ground::Obstacle& obstacle) { return afloat && obstacle.shape->top() > clearance; });
}

class VesselGroup::LaneView : public WorldView {
 public:
  LaneView(const VesselGroup& group, size_t lane) : group_(group), lane_(lane), water_(group.model_.water) {
    water_.current = getLane(group.vessel_.current, lane);
  }

  const Water& water() const override { return water_; }
  State bodyState(size_t body) const override { return group_.state(lane_, body); }
  double rotorSpeed(size_t actuator) const override {
    const ThrusterLanes<double> thruster = getLane(group_.thrusters_[actuator], lane_);
    return sfpy::rotorSpeed(thruster.spec, thruster.state);
  }

 private:
  const VesselGroup& group_;
  size_t lane_;
  Water water_;
};

VesselGroup::VesselGroup(const Model& model)
    : model_(model),
      thrusters_(model.actuators.size()),
      samples_(model.sensors.size()),
      delays_(kLanes * thrusters_.size()) {
  for (const Layout::Sensor& sensor : model.layout.sensors)
    periods_.emplace_back(model.layout.rate, sensor.rate);
  for (size_t i = 0; i < model.sensors.size(); ++i)
    if (model.sensors[i].drifting) drifting_.push_back({i, {}, {}});
  for (size_t lane = 0; lane < kLanes; ++lane) {  // spare lanes are stepped too, so they get a real vessel
    setParameters(lane, model.defaults);
    reset(lane, 0, 0);
  }
}

void VesselGroup::reset(size_t lane, uint64_t seed, uint64_t world) {
  const State& start = model_.vehicles[0].start;
  seeds_[lane] = seed;
  worlds_[lane] = world;
  setState(lane, 0, start);
  vessel_.steps.set(lane, 0);
  if (!model_.sea.calm()) waves_[lane].draw(seed, world);
  gusts_[lane] = Gusts(model_.wind, seed, world);
  for (size_t i = 0; i < thrusters_.size(); ++i) {
    setLane(thrusters_[i].state, lane, {});
    delays_[i * kLanes + lane] = {};
  }
  for (Drifting& drifting : drifting_) {
    drifting.running[lane] = model_.sensors[drifting.sensor].drifting->start(stream(lane, drifting.sensor));
    drifting.rows[lane].resize(1 + model_.layout.sensors[drifting.sensor].columns.size());
  }
  resample(lane);
}

void VesselGroup::resample(size_t lane) {
  const State now = state(lane, 0);
  for (HeldSample<Pack>& held : samples_) setLane(held, lane, {1, 0, now, now});
  for (Drifting& drifting : drifting_) sample(drifting, lane);
}

void VesselGroup::setState(size_t lane, size_t, const State& state) {
  setLane(vessel_.state, lane, state);
  setLane(surface_, lane, {});
  weatherDue_[lane] = 0;
}

uint64_t VesselGroup::stream(size_t lane, size_t sensor) const {
  return streamSeed(seeds_[lane], worlds_[lane], model_.layout.sensors[sensor].name);
}

void VesselGroup::sample(Drifting& drifting, size_t lane) {
  const HeldSample<double> held = getLane(samples_[drifting.sensor], lane);
  double* row = drifting.rows[lane].data();
  row[0] = time(lane);
  measureDrifting(model_, drifting.sensor, drifting.running[lane], LaneView(*this, lane), held.now,
                  held.before, row + 1);
}

void VesselGroup::setParameters(size_t lane, const Parameters& parameters) {
  const Parameters::Vehicle& vehicle = parameters.vehicles[0];
  setLane(vessel_.current, lane, parameters.current);
  setLane(vessel_.wind, lane, meanWinds_[lane] = parameters.wind);
  weatherDue_[lane] = 0;
  waves_[lane].scale = parameters.waveScale;
  const Inertia<double> inertia = makeInertia(vehicle.rigid, vehicle.coefficients.addedMass);
  const Damping<double>& damping = vehicle.coefficients.damping;
  setLane(vessel_.inertia, lane, inertia);
  setLane(vessel_.damping, lane, damping);
  coupled_[lane] = !(isDiagonal(inertia.matrix) && isDiagonal(damping.linear) &&
                     isDiagonal(damping.quadratic) && isDiagonal(damping.speed));
  delayed_[lane] = std::any_of(parameters.thrusters.begin(), parameters.thrusters.end(),
                               [](const LinearThruster<double>& t) { return t.delay > 0; });
  for (size_t i = 0; i < thrusters_.size(); ++i) setLane(thrusters_[i].spec, lane, parameters.thrusters[i]);
}

void VesselGroup::command(size_t lane, const double* values) {
  for (ThrusterLanes<Pack>& thruster : thrusters_) {
    thruster.state.command.set(lane, *values);
    thruster.state.arrived.set(lane, *values++);
  }
}

void VesselGroup::passCommands(size_t lane) {
  for (size_t i = 0; i < thrusters_.size(); ++i) {
    auto& [spec, state] = thrusters_[i];
    state.arrived.set(lane, delays_[i * kLanes + lane].pass(state.command.get(lane), spec.delay.get(lane),
                                                            model_.layout.dt()));
  }
}

void VesselGroup::prefetch() const {
  prefetchBytes(&vessel_, offsetof(VesselLanes<Pack>, inertia));
  prefetchBytes(&vessel_.inertia.mass, 4 * sizeof(Pack));
  for (const Mat6<Pack>* matrix : {&vessel_.inertia.matrix, &vessel_.inertia.inverse, &vessel_.damping.linear,
                                   &vessel_.damping.quadratic})
    for (size_t i = 0; i < 6; ++i) __builtin_prefetch(&matrix->row[i][i]);
  prefetchBytes(thrusters_.data(), thrusters_.size() * sizeof(thrusters_[0]));
  prefetchBytes(&surface_, sizeof(surface_));
  for (size_t lane = 0; lane < kLanes; ++lane) {
    if (vessel_.steps.get(lane) + 1 < weatherDue_[lane]) continue;
    prefetchBytes(&waves_[lane], sizeof(Waves));
    prefetchBytes(&gusts_[lane], sizeof(Gusts));
    prefetchBytes(&meanWinds_[lane], sizeof(Vector));
  }
}

void VesselGroup::updateWeather(size_t lane) {
  const double dt = model_.layout.dt(), now = vessel_.steps.get(lane) * dt;
  double until = kInfinity;
  if (model_.wind.gusty()) {
    setLane(vessel_.wind, lane, gusts_[lane].at(model_.wind, meanWinds_[lane], now, dt));
    until = gusts_[lane].until();
  }
  if (!model_.sea.calm()) {
    if (now > surface_.until.get(lane)) {
      const Passage way =
          passageOf(model_.vehicles[0].maneuvering->hulls, state(lane, 0), model_.sea, now, dt);
      setLane(surface_, lane, kernels().sumWaves(model_.sea, waves_[lane], way));
    }
    until = std::min(until, surface_.until.get(lane));
  }
  weatherDue_[lane] = until * model_.layout.rate;
}

void VesselGroup::step(size_t count) {
  const bool weather = model_.wind.gusty() || !model_.sea.calm();
  if (drifting_.empty() && !weather && delayed_.none()) return advance(count);
  for (; count > 0; --count) {
    for (size_t lane = 0; weather && lane < kLanes; ++lane)
      if (vessel_.steps.get(lane) >= weatherDue_[lane]) updateWeather(lane);
    for (size_t lane = 0; delayed_.any() && lane < kLanes; ++lane) passCommands(lane);
    advance(1);
    for (Drifting& drifting : drifting_)
      for (size_t lane = 0; lane < kLanes; ++lane)
        if (samples_[drifting.sensor].step.get(lane) == vessel_.steps.get(lane)) sample(drifting, lane);
  }
}

void VesselGroup::advance(size_t count) {
  kernels().step({&*model_.vehicles[0].maneuvering, model_.sea.calm() ? nullptr : &surface_, &vessel_,
                  thrusters_.data(), thrusters_.size(), samples_.data(), periods_.data(), samples_.size(),
                  model_.layout.dt(), coupled_.none()},
                 count);
}

void VesselGroup::reading(size_t lane, size_t sensor, double* row) const {
  for (const Drifting& drifting : drifting_)
    if (drifting.sensor == sensor)
      return static_cast<void>(std::copy(drifting.rows[lane].begin(), drifting.rows[lane].end(), row));
  const HeldSample<double> held = getLane(samples_[sensor], lane);
  row[0] = held.step / model_.layout.rate;
  model_.measure(sensor, held.now, held.before, LaneView(*this, lane).water(), waves_[lane],
                 stream(lane, sensor), static_cast<uint64_t>(held.count) - 1, row[0], row + 1);
}

void VesselGroup::actuator(size_t lane, size_t index, double* row) const {
  Row(row) << thrusters_[index].state.command.get(lane) << thrusters_[index].state.thrust.get(lane);
}

}  // namespace sfpy

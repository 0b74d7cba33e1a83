#include "embedded/vessel_group.hpp"

#include <cstdlib>

namespace sfpy {
namespace {

using Kernel = void (*)(const VesselView<Pack>&, size_t);

__attribute__((flatten)) void stepVesselsBaseline(const VesselView<Pack>& view, size_t count) {
  stepVessels(view, count);
}

Kernel kernel() {
  static const Kernel chosen = []() -> Kernel {
#ifdef SFPY_AVX2
    const char* forced = std::getenv("STONEFISH_PY_SIMD");
    if (__builtin_cpu_supports("avx2") && !(forced && std::string_view(forced) == "baseline"))
      return stepVesselsAvx2;
#endif
    return stepVesselsBaseline;
  }();
  return chosen;
}

}  // namespace

const char* instructionSet() { return kernel() == stepVesselsBaseline ? "baseline" : "avx2"; }

bool VesselGroup::covers(const Model& model) {
  if (model.vehicles.size() != 1 || !model.water.jets.empty()) return false;
  const Model::Vehicle& vehicle = model.vehicles[0];
  if (vehicle.fixed || !vehicle.maneuvering || !vehicle.surfaces.empty()) return false;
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
      phases_(model.sea.waves.size(), 0.0) {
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
  const std::vector<double> phases = model_.sea.phases(seed, world);
  for (size_t i = 0; i < phases.size(); ++i) phases_[i].set(lane, phases[i]);
  gusts_[lane] = Gusts(model_.wind, seed, world);
  for (ThrusterLanes<Pack>& thruster : thrusters_) setLane(thruster.state, lane, {});
  for (HeldSample<Pack>& held : samples_) setLane(held, lane, {1, 0, start, start});
  for (Drifting& drifting : drifting_) {
    drifting.running[lane] = model_.sensors[drifting.sensor].drifting->start(stream(lane, drifting.sensor));
    drifting.rows[lane].resize(1 + model_.layout.sensors[drifting.sensor].columns.size());
    sample(drifting, lane);
  }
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
  setLane(vessel_.inertia, lane, makeInertia(vehicle.rigid, vehicle.coefficients.addedMass));
  setLane(vessel_.damping, lane, vehicle.coefficients.damping);
  for (size_t i = 0; i < thrusters_.size(); ++i) setLane(thrusters_[i].spec, lane, parameters.thrusters[i]);
}

void VesselGroup::command(size_t lane, const double* values) {
  for (ThrusterLanes<Pack>& thruster : thrusters_) thruster.state.command.set(lane, *values++);
}

void VesselGroup::step(size_t count) {
  const bool gusty = model_.wind.gusty();
  if (drifting_.empty() && !gusty) return advance(count);
  for (; count > 0; --count) {
    for (size_t lane = 0; gusty && lane < kLanes; ++lane)
      setLane(vessel_.wind, lane, gusts_[lane].step(model_.wind, meanWinds_[lane], model_.layout.dt()));
    advance(1);
    for (Drifting& drifting : drifting_)
      for (size_t lane = 0; lane < kLanes; ++lane)
        if (samples_[drifting.sensor].step.get(lane) == vessel_.steps.get(lane)) sample(drifting, lane);
  }
}

void VesselGroup::advance(size_t count) {
  kernel()({&*model_.vehicles[0].maneuvering, &model_.sea, phases_.data(), &vessel_, thrusters_.data(),
            thrusters_.size(), samples_.data(), periods_.data(), samples_.size(), model_.layout.dt()},
           count);
}

void VesselGroup::reading(size_t lane, size_t sensor, double* row) const {
  for (const Drifting& drifting : drifting_)
    if (drifting.sensor == sensor)
      return static_cast<void>(std::copy(drifting.rows[lane].begin(), drifting.rows[lane].end(), row));
  const HeldSample<double> held = getLane(samples_[sensor], lane);
  row[0] = held.step / model_.layout.rate;
  std::vector<double> phases(model_.sensors[sensor].feelsWaves ? phases_.size() : 0);
  for (size_t i = 0; i < phases.size(); ++i) phases[i] = phases_[i].get(lane);
  model_.measure(sensor, held.now, held.before, LaneView(*this, lane).water(), phases, stream(lane, sensor),
                 static_cast<uint64_t>(held.count) - 1, row[0], row + 1);
}

void VesselGroup::actuator(size_t lane, size_t index, double* row) const {
  Row(row) << thrusters_[index].state.command.get(lane) << thrusters_[index].state.thrust.get(lane);
}

}  // namespace sfpy

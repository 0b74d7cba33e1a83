// The vectorised path of a batch: `kLanes` worlds of one `maneuvering` vessel, stored as a structure of
// arrays.
#pragma once

#include <bitset>

#include "embedded/batch.hpp"
#include "embedded/sensing.hpp"
#include "embedded/vessel_kernel.hpp"

namespace sfpy {

/// "avx2" or "baseline".
const char* instructionSet();

class VesselGroup : public WorldGroup {
 public:
  /// True for one free `maneuvering` link driven by linear thrusters, in a uniform current, with nothing to
  /// hit.
  static bool covers(const Model& model);

  explicit VesselGroup(const Model& model);

  void reset(size_t lane, uint64_t seed, uint64_t world) override;
  void setParameters(size_t lane, const Parameters& parameters) override;
  void command(size_t lane, const double* values) override;
  void step(size_t count) override;
  void prefetch() const override;
  double time(size_t lane) const override { return vessel_.steps.get(lane) / model_.layout.rate; }
  State state(size_t lane, size_t) const override { return getLane(vessel_.state, lane); }
  void setState(size_t lane, size_t, const State& state) override;
  Vector wind(size_t lane) const override { return getLane(vessel_.wind, lane); }
  void resample(size_t lane) override;
  void reading(size_t lane, size_t sensor, double* row) const override;
  void actuator(size_t lane, size_t index, double* row) const override;

 private:
  class LaneView;
  /// A sensor whose errors have memory cannot skip samples, so it runs as each one falls due, a lane at a
  /// time.
  struct Drifting {
    size_t sensor;
    DriftingSensor running[kLanes];
    std::vector<double> rows[kLanes];
  };

  void updateWeather(size_t lane);
  void passCommands(size_t lane);
  void advance(size_t count);
  void sample(Drifting& drifting, size_t lane);
  uint64_t stream(size_t lane, size_t sensor) const;

  const Model& model_;
  std::vector<Drifting> drifting_;
  std::vector<ThrusterLanes<Pack>> thrusters_;
  std::vector<HeldSample<Pack>> samples_;
  std::vector<SamplePeriod> periods_;
  std::vector<CommandDelay> delays_;  ///< by thruster, then by lane
  std::bitset<kLanes> delayed_, coupled_;
  double weatherDue_[kLanes] = {};  ///< the step at which the waves or the gusts run out
  VesselLanes<Pack> vessel_{};
  SurfaceForecast<Pack> surface_{};
  Waves waves_[kLanes];
  Vector meanWinds_[kLanes];
  Gusts gusts_[kLanes];
  uint64_t seeds_[kLanes] = {}, worlds_[kLanes] = {};
};

}  // namespace sfpy

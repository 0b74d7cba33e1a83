// The embedded engine: one world of rigid vehicles against static geometry.
#pragma once

#include "embedded/sensing.hpp"

namespace sfpy {

class World : public Engine, private WorldView {
 public:
  explicit World(std::shared_ptr<const Model> model);

  /// They outlast a reset.
  void setParameters(const Parameters& parameters);

  const Layout& layout() const override { return model_->layout; }
  void reset(uint64_t seed, uint64_t world) override;
  void advance() override;
  void command(size_t actuator, size_t channel, double value) override;
  double output(size_t actuator) const override;
  Vector wind() const override { return gusts_.now(); }
  State state(size_t body) const override { return bodies_.at(body).now; }
  std::vector<double> ruts() const override;
  void setState(size_t body, const State& state) override;
  void measure(size_t sensor, uint64_t index, double time, double* row) override;

 private:
  struct Body {
    State now, before;
    Inertia<double> inertia;
    SurfaceForecast<double> surface;
    std::vector<LinkForces> links;
    Mobility mobility;
  };

  const Water& water() const override { return water_; }
  State bodyState(size_t body) const override { return state(body); }
  double rotorSpeed(size_t actuator) const override;

  void advance(size_t vehicle, double dt);
  Wrench actuate(size_t vehicle, const Flow<double>& flow, double dt);

  std::shared_ptr<const Model> model_;
  Parameters parameters_;
  Water water_;
  SoftGround ground_;
  Waves waves_;
  Gusts gusts_;
  double steps_ = 0;
  std::vector<Body> bodies_;
  std::vector<LinearThrusterState<double>> thrusters_;
  std::vector<CommandDelay> delays_;
  std::vector<StockActuator::State> stockActuators_;
  std::vector<uint64_t> streams_;
  std::vector<DriftingSensor> drifting_;  ///< empty for a stock sensor
  ContactSolver contact_;
};

}  // namespace sfpy

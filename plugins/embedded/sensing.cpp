#include "embedded/sensing.hpp"

namespace sfpy {
namespace {

class EmbeddedScene : public Scene {
 public:
  EmbeddedScene(const Model& model, const WorldView& world, size_t vehicle)
      : model_(model), world_(world), rotors_(model.vehicles[vehicle].rotors) {}

  double distance(const Vector& from, const Vector& direction, double reach) const override {
    return model_.ground.distance(from, direction, reach);
  }
  bool inWater(const Vector& point) const override { return world_.water().covers(point); }
  Vector current(const Vector& point) const override { return world_.water().velocity(point); }
  double temperature(const Vector& point) const override { return world_.water().at(point.z).temperature; }
  double soundSpeed(const Vector& point) const override { return world_.water().at(point.z).soundSpeed; }
  size_t rotorCount() const override { return rotors_.size(); }
  double rotorSpeed(size_t rotor) const override { return world_.rotorSpeed(rotors_[rotor]); }

  Vector magneticDisturbance(const Vector& point) const override {
    Vector field;
    for (const Dipole& dipole : model_.dipoles) field += dipole.fieldAt(point);
    for (size_t i = 0; i < model_.vehicles.size(); ++i)
      for (const Dipole& dipole : model_.vehicles[i].dipoles)
        field += dipole.seenFrom(poseOf(world_.bodyState(i))).fieldAt(point);
    return field;
  }

 private:
  const Model& model_;
  const WorldView& world_;
  const std::vector<size_t>& rotors_;
};

}  // namespace

void measureDrifting(const Model& model, size_t index, DriftingSensor& running, const WorldView& world,
                     const State& now, const State& before, double* row) {
  const Model::Sensor& sensor = model.sensors[index];
  running(Motion(now, before, model.layout.dt()).at(sensor.mount),
          EmbeddedScene(model, world, sensor.vehicle), Row(row));
}

}  // namespace sfpy

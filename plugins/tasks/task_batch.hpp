// Many episodes side by side, on the embedded engine or on worlds that the caller steps.
#pragma once

#include "embedded/batch.hpp"
#include "tasks/episode.hpp"

namespace sfpy {

class TaskBatch {
 public:
  /// Dense arrays with a row for each world, but for `scores`, which has a column for each.
  struct Results {
    float *observations, *critic;
    double *rewards, *scores;
    bool *lost, *timedOut;
  };

  /// With no threads it has no physics of its own: use `act` and `finish` in place of `step`.
  TaskBatch(std::shared_ptr<const Model> model, TaskSettings settings, size_t size, size_t threads);

  size_t size() const { return episodes_.size(); }
  size_t actions() const { return settings_.thrusters.size(); }
  size_t observations() const { return observationSize(settings_.followsPath, actions()); }
  bool hasPhysics() const { return batch_.has_value(); }
  Episode& episode(size_t world) { return episodes_.at(world); }

  void begin(size_t world, const Level& level, float* observations, float* critic);
  void step(const double* actions, const Results& results);
  void act(const double* actions, double* commands);
  void finish(size_t world, const State& state, const Vector& wind, const Results& results);

 private:
  std::shared_ptr<const Model> model_;
  TaskSettings settings_;
  std::vector<Episode> episodes_;
  std::vector<double> commands_;
  std::optional<Batch> batch_;
};

}  // namespace sfpy

// Many episodes side by side, on the embedded engine or on worlds that the caller steps.
#pragma once

#include "embedded/batch.hpp"
#include "tasks/episode_group.hpp"

namespace sfpy {

class TaskBatch {
 public:
  using Results = EpisodeGroup::Results;

  /// With no threads it has no physics of its own: use `act` and `finish` in place of `step`.
  TaskBatch(std::shared_ptr<const Model> model, TaskSettings settings, size_t size, size_t threads);

  size_t size() const { return size_; }
  size_t actions() const { return settings_.thrusters.size(); }
  size_t observations() const { return observationSize(settings_.followsPath, actions()); }
  bool hasPhysics() const { return batch_.has_value(); }
  /// The world's lane in it is `world % kLanes`.
  EpisodeGroup& groupOf(size_t world);

  void begin(size_t world, const Level& level, float* actor, float* critic);
  void step(const double* actions, const Results& results);
  void act(const double* actions, double* commands);
  void finish(const State* states, const Vector* winds, const Results& results);

 private:
  Results from(const Results& all, size_t first) const;

  std::shared_ptr<const Model> model_;
  TaskSettings settings_;
  size_t size_;
  std::vector<EpisodeGroup> groups_;
  std::vector<double> commands_;
  std::optional<Batch> batch_;
};

}  // namespace sfpy

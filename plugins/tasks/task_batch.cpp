#include "tasks/task_batch.hpp"

namespace sfpy {

TaskBatch::TaskBatch(std::shared_ptr<const Model> model, TaskSettings settings, size_t size, size_t threads)
    : model_(std::move(model)), settings_(std::move(settings)), size_(size), commands_(size * actions()) {
  if (model_->vehicles.size() != 1 || !model_->vehicles[0].maneuvering ||
      !model_->vehicles[0].maneuvering->windage || model_->actuators.size() != actions())
    throw InputError("a task needs one vessel, with <maneuvering>, <windage> and limits for each thruster");
  groups_.reserve((size + kLanes - 1) / kLanes);
  for (size_t first = 0; first < size; first += kLanes)
    groups_.emplace_back(*model_, settings_, std::min(kLanes, size - first));
  if (threads > 0) batch_.emplace(model_, size, 0, threads);
}

EpisodeGroup& TaskBatch::groupOf(size_t world) {
  if (world >= size_) throw std::out_of_range("no such world");
  return groups_[world / kLanes];
}

TaskBatch::Results TaskBatch::from(const Results& all, size_t first) const {
  return {all.actor + first * observations(),
          all.critic + first * (observations() + kPrivileged),
          all.rewards + first,
          all.scores + first,
          all.lost + first,
          all.timedOut + first,
          all.stride};
}

void TaskBatch::begin(size_t world, const Level& level, float* actor, float* critic) {
  const Conditions& drawn = groupOf(world).begin(world % kLanes, level, actor + world * observations(),
                                                 critic + world * (observations() + kPrivileged));
  if (batch_) batch_->restart(world, drawn.seed, drawn.parameters, drawn.start);
}

void TaskBatch::step(const double* raw, const Results& results) {
  batch_->forEachBlock([&](size_t first) {
    EpisodeGroup& group = groups_[first / kLanes];
    State states[kLanes];
    Vector winds[kLanes];
    group.act(raw + first * actions(), &commands_[first * actions()]);
    if (&group != &groups_.back()) (&group + 1)->prefetch();
    batch_->stepBlock(first, &commands_[first * actions()], settings_.hold, states, winds);
    group.finish(states, winds, from(results, first));
  });
}

void TaskBatch::act(const double* raw, double* commands) {
  for (size_t first = 0; first < size_; first += kLanes)
    groupOf(first).act(raw + first * actions(), commands + first * actions());
}

void TaskBatch::finish(const State* states, const Vector* winds, const Results& results) {
  for (size_t first = 0; first < size_; first += kLanes)
    groupOf(first).finish(states + first, winds + first, from(results, first));
}

}  // namespace sfpy

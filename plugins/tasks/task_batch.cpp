#include "tasks/task_batch.hpp"

namespace sfpy {

TaskBatch::TaskBatch(std::shared_ptr<const Model> model, TaskSettings settings, size_t size, size_t threads)
    : model_(std::move(model)), settings_(std::move(settings)), commands_(size * actions()) {
  if (model_->vehicles.size() != 1 || !model_->vehicles[0].maneuvering ||
      !model_->vehicles[0].maneuvering->windage || model_->actuators.size() != actions())
    throw InputError("a task needs one vessel, with <maneuvering>, <windage> and limits for each thruster");
  episodes_.reserve(size);
  for (size_t world = 0; world < size; ++world) episodes_.emplace_back(*model_, settings_).reseed(0, world);
  if (threads > 0) batch_.emplace(model_, size, 0, threads);
}

void TaskBatch::begin(size_t world, const Level& level, float* actor, float* critic) {
  episode(world).begin(level, actor + world * observations(),
                       critic + world * (observations() + kPrivileged));
  const Conditions& drawn = episodes_[world].conditions();
  if (batch_) batch_->restart(world, drawn.seed, drawn.parameters, drawn.start);
}

void TaskBatch::step(const double* raw, const Results& results) {
  batch_->stepBetween(
      settings_.hold,
      [&](size_t world, WorldGroup& group, size_t lane) {
        episodes_[world].act(raw + world * actions(), &commands_[world * actions()]);
        group.command(lane, &commands_[world * actions()]);
      },
      [&](size_t world, WorldGroup& group, size_t lane) {
        finish(world, group.state(lane, 0), group.wind(lane), results);
      });
}

void TaskBatch::act(const double* raw, double* commands) {
  for (size_t world = 0; world < size(); ++world)
    episodes_[world].act(raw + world * actions(), commands + world * actions());
}

void TaskBatch::finish(size_t world, const State& state, const Vector& wind, const Results& results) {
  const Episode::Outcome outcome =
      episodes_[world].finish(state, wind, results.observations + world * observations(),
                              results.critic + world * (observations() + kPrivileged));
  results.rewards[world] = outcome.reward;
  results.lost[world] = outcome.lost;
  results.timedOut[world] = outcome.timedOut;
  for (size_t i = 0; i < kScores; ++i) results.scores[i * size() + world] = outcome.scores[i];
}

}  // namespace sfpy

#include "engine/session.hpp"

#include <utility>

namespace sfpy {

Session::Session(std::unique_ptr<Engine> engine, uint64_t seed, uint64_t world) : engine_(std::move(engine)) {
  reset(seed, world);
}

void Session::reset(uint64_t seed, uint64_t world) {
  engine_->reset(seed, world);
  steps_ = stride_ = 0;
  diverged_.reset();
  capped_.reset();
  recording_ = {};
  commands_.assign(layout().actuators.size(), 0);
  samples_.assign(layout().sensors.size(), 0);
  readings_.resize(samples_.size());
  for (size_t i = 0; i < readings_.size(); ++i) readings_[i].resize(1 + layout().sensors[i].columns.size());
  sampleSensors();
}

void Session::command(size_t actuator, size_t channel, double value) {
  double& last = commands_.at(actuator);
  if (channel == 0) last = value;
  engine_->command(actuator, channel, value);
}

void Session::step(uint64_t count) {
  const size_t bodies = layout().bodies.size();
  for (; count > 0 && !diverged_; --count) {
    engine_->advance();
    ++steps_;
    for (size_t i = 0; i < bodies && !diverged_; ++i) {
      const State state = engine_->state(i);
      if (!hasRunAway(state)) continue;
      if (!isFinite(state) || !engine_->survivesRunaway(i)) diverged_ = i;
      if (!capped_) capped_ = i;
    }
    if (diverged_) return;
    sampleSensors();
    if (stride_ > 0 && steps_ % stride_ == 0) recordTruth();
  }
}

void Session::sampleSensors() {
  const Layout& world = layout();
  for (size_t i = 0; i < samples_.size(); ++i) {
    const SamplePeriod period(world.rate, world.sensors[i].rate);
    if (static_cast<double>(steps_) <= period.threshold(static_cast<double>(samples_[i]))) continue;
    Table& row = readings_[i];
    row[0] = time();
    engine_->measure(i, samples_[i]++, row[0], row.data() + 1);
    if (stride_ > 0) recording_.sensors[i].insert(recording_.sensors[i].end(), row.begin(), row.end());
  }
}

void Session::resample() {
  std::fill(samples_.begin(), samples_.end(), 0);
  sampleSensors();
}

void Session::recordTruth() {
  recordedStep_ = steps_;
  for (size_t i = 0; i < recording_.bodies.size(); ++i) {
    Table& table = recording_.bodies[i];
    table.resize(table.size() + 1 + kStateColumns);
    Row(table.data() + table.size() - 1 - kStateColumns) << time() << engine_->state(i);
  }
  recording_.actuators.push_back(time());
  for (size_t i = 0; i < commands_.size(); ++i)
    recording_.actuators.insert(recording_.actuators.end(), {commands_[i], engine_->output(i)});
}

Session::Recording Session::emptyRecording() const {
  return {std::vector<Table>(layout().bodies.size()), std::vector<Table>(readings_.size()), {}};
}

void Session::record(uint64_t stride) {
  stride_ = std::max<uint64_t>(stride, 1);
  recording_ = emptyRecording();
  recording_.sensors = readings_;
  recordTruth();
}

Session::Recording Session::take(bool closing) {
  if (closing && stride_ > 0 && recordedStep_ != steps_ && !diverged_) recordTruth();
  return std::exchange(recording_, emptyRecording());
}

}  // namespace sfpy

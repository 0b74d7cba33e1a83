// Runs one world on any engine: keeps its time, samples its sensors, records them, and stops when it
// diverges.
#pragma once

#include <memory>
#include <optional>

#include "engine/engine.hpp"

namespace sfpy {

class Session {
 public:
  /// Rows of numbers, each starting with the time.
  using Table = std::vector<double>;
  struct Recording {
    std::vector<Table> bodies, sensors;
    Table actuators;  ///< each one's command and output
  };

  Session(std::unique_ptr<Engine> engine, uint64_t seed, uint64_t world);

  Engine& engine() { return *engine_; }
  const Engine& engine() const { return *engine_; }
  const Layout& layout() const { return engine_->layout(); }
  double time() const { return static_cast<double>(steps_) / layout().rate; }

  void reset(uint64_t seed, uint64_t world);
  void command(size_t actuator, size_t channel, double value);
  double lastCommand(size_t actuator) const { return commands_.at(actuator); }
  /// Stops early, recording nothing more, if a body diverges.
  void step(uint64_t count);
  /// The body that diverged, if one has.
  std::optional<size_t> diverged() const { return diverged_; }
  /// The first body that ran away, even if the engine capped its speed and went on.
  std::optional<size_t> capped() const { return capped_; }

  /// The sensor's latest row.
  const Table& reading(size_t sensor) const { return readings_.at(sensor); }

  /// Takes every sensor's first sample again, for a world whose bodies were placed just after a reset.
  void resample();

  /// From now on keeps every sample, and the bodies and actuators every `stride` steps.
  void record(uint64_t stride);
  /// Hands over what was recorded since the last call. `closing` adds the present state if it is not yet
  /// there.
  Recording take(bool closing);

 private:
  void sampleSensors();
  void recordTruth();
  Recording emptyRecording() const;

  std::unique_ptr<Engine> engine_;
  uint64_t steps_ = 0, stride_ = 0, recordedStep_ = 0;
  std::vector<uint64_t> samples_;
  std::vector<Table> readings_;
  std::vector<double> commands_;
  std::optional<size_t> diverged_, capped_;
  Recording recording_;
};

}  // namespace sfpy

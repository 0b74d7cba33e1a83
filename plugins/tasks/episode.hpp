// One boat's task, on any engine: its observations, rewards and ending. Equations 18 to 26 of "Sim-to-Real RL
// for ASVs using SysID".
#pragma once

#include "tasks/conditions.hpp"

namespace sfpy {

/// What is known of a step besides its observations. Each reward term includes its weight.
enum Score : size_t {
  kPositionTerm,
  kHeadingTerm,
  kProgressTerm,
  kLostTerm,
  kActionRateTerm,
  kActionAccelerationTerm,
  kPositionError,
  kHeadingError,
  kSpeed,
  kScores
};
constexpr size_t kPrivileged = 6;

class Episode {
 public:
  struct Outcome {
    double scores[kScores], reward;
    bool lost, timedOut;
  };

  Episode(const Model& model, const TaskSettings& settings);

  /// Sets the stream that this boat's episodes are drawn from.
  void reseed(uint64_t seed, uint64_t world);
  /// Draws the next episode and writes its first observations.
  void begin(const Level& level, float* observation, float* critic);
  void act(const double* actions, double* commands) { actions_.apply(actions, commands); }
  /// Takes the state after the action, and the wind then blowing.
  Outcome finish(const State& state, const Vector& wind, float* observation, float* critic);

  const Conditions& conditions() const { return conditions_; }
  const BoatMotion& boat() const { return boat_; }
  const std::vector<Planar>& waypoints() const { return path_.waypoints(); }

 private:
  /// Returns the true errors.
  GoalErrors observe(const State& state, const Vector& wind, float* observation, float* critic);
  void layPath();

  const Model& model_;
  const TaskSettings& settings_;
  ActionMap actions_;
  Random noise_;
  size_t steps_ = 0;
  Planar heading_;
  BoatMotion boat_{};
  Vector velocity_;  ///< in the world's axes
  /// The rows of surge and sway, and the columns of surge, sway and yaw.
  double linear_[2][3], quadratic_[2][3];
  Vector current_;
  Path path_;
  PathMaker maker_;
  uint64_t stream_ = 0, count_ = 0;
  Conditions conditions_;
};

}  // namespace sfpy

// What lies between a policy and a boat, in training and afloat: equations 17 to 20 of "Sim-to-Real RL for
// ASVs using SysID". It knows nothing of the simulation.
#pragma once

#include "tasks/path.hpp"

namespace sfpy {

/// Turns raw actions into thrust commands, and remembers them.
class ActionMap {
 public:
  struct Thruster {
    double minThrust, maxThrust, deadband;
  };
  static constexpr size_t kHistory = 5, kStride = 2;

  ActionMap(std::vector<Thruster> thrusters, double scale);

  size_t size() const { return thrusters_.size(); }
  void clear();
  void apply(const double* actions, double* commands);
  /// The normalised actions of `age` steps before the latest.
  const double* past(size_t age) const { return &past_[(latest_ + age) % kKept * size()]; }

 private:
  static constexpr size_t kKept = kHistory * kStride;
  std::vector<Thruster> thrusters_;
  double scale_;
  std::vector<double> past_;
  size_t latest_ = 0;
};

/// A boat as its sensors know it.
struct BoatMotion {
  Planar position, heading;  ///< north and east; `heading` is a unit vector
  double u, v, r;
  Planar acceleration;  ///< in the body's axes, free of gravity
};

/// What a policy is told of its goal.
struct GoalErrors {
  static constexpr size_t kWaypoints = 3;
  double position[2 * kWaypoints + 1];
  size_t count;    ///< of `position`
  double off;      ///< the distance, or the cross-track error
  Planar heading;  ///< the cosine and sine of the wanted heading less the boat's
  Planar tangent;  ///< the wanted heading, north and east
};

GoalErrors stationErrors(const BoatMotion& boat, const Planar& place, const Planar& heading);
GoalErrors pathErrors(const BoatMotion& boat, Path& path);

constexpr size_t observationSize(bool followsPath, size_t thrusters) {
  return 5 + ActionMap::kHistory * thrusters + (followsPath ? 2 * GoalErrors::kWaypoints + 1 : 3) + 2;
}

/// Returns the end of what it wrote.
float* writeObservation(const BoatMotion& boat, const ActionMap& actions, const GoalErrors& goal, float* out);

}  // namespace sfpy

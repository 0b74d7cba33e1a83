// A task's settings. stonefish_py/envs/settings.py describes and checks them.
#pragma once

#include "tasks/pilot.hpp"

namespace sfpy {

constexpr size_t kPlanarAxes[] = {0, 1, 5};

struct TaskSettings {
  bool followsPath;
  size_t hold, length;  ///< physics steps in an action, and actions in an episode
  double actionScale;
  std::vector<ThrustRange> thrusters;

  struct Reward {
    double position, heading, progress, lost, actionRate, actionAcceleration;
    double positionWidth, headingWidth, progressWidth, headingDeadband;
  } reward;
  double targetSpeed, lostDistance;
  struct Route {
    double spacing, maxCurvature, bendLength;
  } path;
  struct Start {
    double surge, sway, yawRate, offset, heading;
  } start;
  struct Noise {
    double position, velocity, acceleration, heading, yawRate;
  } noise;
  /// Each value is multiplied by a uniform draw from 1 - spread to 1 + spread.
  struct Spread {
    double linear[3], quadratic[3];  ///< surge, sway and yaw damping
    double yawInertia, addedMass, advanceLoss, reverseEfficiency, lag, asymmetry;
  } spread;
  double windSpeed, currentSpeed;
};

/// How far the curriculum has come, each from 0 to 1.
struct Level {
  double wind, waves;
};

}  // namespace sfpy

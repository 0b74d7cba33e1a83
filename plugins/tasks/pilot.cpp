#include "tasks/pilot.hpp"

#include <algorithm>

namespace sfpy {

ActionMap::ActionMap(std::vector<Thruster> thrusters, double scale)
    : thrusters_(std::move(thrusters)), scale_(scale), past_(kKept * size()) {}

void ActionMap::clear() { std::fill(past_.begin(), past_.end(), 0.0); }

void ActionMap::apply(const double* actions, double* commands) {
  latest_ = (latest_ + kKept - 1) % kKept;
  for (size_t i = 0; i < size(); ++i) {
    const double x = 1 - 2 / (1 + std::exp(2 * actions[i] / scale_));  // tanh, in a third of its time
    past_[latest_ * size() + i] = x;
    const double thrust =
        std::max(x, 0.0) * thrusters_[i].maxThrust - std::min(x, 0.0) * thrusters_[i].minThrust;
    commands[i] = thrust * (std::abs(thrust) > thrusters_[i].deadband);
  }
}

GoalErrors stationErrors(const BoatMotion& boat, const Planar& place, const Planar& heading) {
  const Planar error = (place - boat.position).seenAlong(boat.heading);
  const double distance = std::sqrt(dot(error, error));
  return {{distance, error.x, error.y}, 3, distance, heading.seenAlong(boat.heading), heading};
}

GoalErrors pathErrors(const BoatMotion& boat, Path& path) {
  const Path::Fix fix = path.locate(boat.position);
  GoalErrors goal{{}, 0, fix.crossTrack, fix.tangent.seenAlong(boat.heading), fix.tangent};
  for (size_t i = 0; i < GoalErrors::kWaypoints; ++i) {
    const Planar& waypoint = path.waypoints()[std::min(fix.closest + i, path.waypoints().size() - 1)];
    const Planar error = (waypoint - boat.position).seenAlong(boat.heading);
    goal.position[goal.count++] = error.x;
    goal.position[goal.count++] = error.y;
  }
  goal.position[goal.count++] = fix.crossTrack;
  return goal;
}

float* writeObservation(const BoatMotion& boat, const ActionMap& actions, const GoalErrors& goal,
                        float* out) {
  const auto put = [&](double value) { *out++ = static_cast<float>(value); };
  for (const double value : {boat.u, boat.v, boat.r, boat.acceleration.x, boat.acceleration.y}) put(value);
  for (size_t k = 0; k < ActionMap::kHistory; ++k)
    std::for_each_n(actions.past(k * ActionMap::kStride), actions.size(), put);
  std::for_each_n(goal.position, goal.count, put);
  put(goal.heading.y);
  put(goal.heading.x);
  return out;
}

}  // namespace sfpy

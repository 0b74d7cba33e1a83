// What lies between a policy and a boat: equations 17 to 20 of "Sim-to-Real RL for ASVs using SysID". It
// knows nothing of the simulation.
#pragma once

#include "models/maths/elementary.hpp"
#include "tasks/path.hpp"

namespace sfpy {

struct ThrustRange {
  double minThrust, maxThrust, deadband;

  /// The command for a normalised action.
  template <class T>
  T command(const T& x) const {
    const T thrust = greater(x, T(0.0)) * maxThrust - lesser(x, T(0.0)) * minThrust;
    return ifLess(T(deadband), magnitude(thrust), thrust, T(0.0));
  }
};

/// The normalised actions of the last few steps, in a ring of `kKept` rows.
template <class T>
struct ActionHistory {
  static constexpr size_t kObserved = 5, kStride = 2, kKept = kObserved * kStride;
  T* ring;
  size_t thrusters, latest;

  /// The row of `age` steps before the latest.
  T* past(size_t age) const { return ring + (latest + age) % kKept * thrusters; }
  /// Makes room for a new latest row.
  void turn() { latest = (latest + kKept - 1) % kKept; }
};

/// Normalises the raw actions in the history's latest row, and gives their commands.
template <class T>
void applyActionMap(const ActionHistory<T>& history, const ThrustRange* thrusters, double scale,
                    T* commands) {
  T* actions = history.past(0);
  for (size_t i = 0; i < history.thrusters; ++i) {
    actions[i] = hyperbolicTangent(actions[i] * (1 / scale));
    commands[i] = thrusters[i].command(actions[i]);
  }
}

/// A boat as its sensors know it.
template <class T>
struct BoatMotion {
  Vec2<T> position, heading;  ///< north and east; `heading` is a unit vector
  T u, v, r;
  Vec2<T> acceleration;  ///< in the body's axes, free of gravity
};

constexpr size_t kWaypointsSeen = 3, kStationErrors = 3, kPathErrors = 2 * kWaypointsSeen + 1;

/// What a policy is told of its goal.
template <class T>
struct GoalErrors {
  T position[kPathErrors];
  size_t count;     ///< of `position`
  T off;            ///< the distance, or how far the boat is to starboard of the path
  Vec2<T> heading;  ///< the cosine and sine of the wanted heading less the boat's
  Vec2<T> wanted;   ///< that heading, north and east
};

template <class T>
GoalErrors<T> stationErrors(const BoatMotion<T>& boat, const Vec2<T>& place, const Vec2<T>& heading) {
  const Vec2<T> error = (place - boat.position).seenAlong(boat.heading);
  const T distance = root(dot(error, error));
  return {{distance, error.x, error.y}, kStationErrors, distance, heading.seenAlong(boat.heading), heading};
}

template <class T>
GoalErrors<T> pathErrors(const BoatMotion<T>& boat, const Leg<T>& leg) {
  const Vec2<T> offset = (boat.position - leg.points[0]).seenAlong(leg.along);
  const T share = clamped(offset.x * leg.inverseLength, T(0.0), T(1.0));
  GoalErrors<T> goal;
  goal.wanted = ((1.0 - share) * leg.tangents[0] + share * leg.tangents[1]).unit();
  goal.heading = goal.wanted.seenAlong(boat.heading);
  for (size_t i = 0; i < kWaypointsSeen; ++i) {
    const Vec2<T>&first = leg.points[i], &second = leg.points[i + 1];
    const Vec2<T> point{ifLess(T(0.5), share, second.x, first.x), ifLess(T(0.5), share, second.y, first.y)};
    const Vec2<T> error = (point - boat.position).seenAlong(boat.heading);
    goal.position[2 * i] = error.x;
    goal.position[2 * i + 1] = error.y;
  }
  goal.position[kPathErrors - 1] = goal.off = offset.y;
  goal.count = kPathErrors;
  return goal;
}

constexpr size_t observationSize(bool followsPath, size_t thrusters) {
  return 5 + ActionHistory<double>::kObserved * thrusters + (followsPath ? kPathErrors : kStationErrors) + 2;
}

/// Calls `put` with each value in turn.
template <class T, class Put>
void writeObservation(const BoatMotion<T>& boat, const ActionHistory<T>& history, const GoalErrors<T>& goal,
                      Put& put) {
  for (const T* value : {&boat.u, &boat.v, &boat.r, &boat.acceleration.x, &boat.acceleration.y}) put(*value);
  for (size_t k = 0; k < history.kObserved; ++k)
    for (size_t i = 0; i < history.thrusters; ++i) put(history.past(k * history.kStride)[i]);
  for (size_t i = 0; i < goal.count; ++i) put(goal.position[i]);
  put(goal.heading.y);
  put(goal.heading.x);
}

}  // namespace sfpy

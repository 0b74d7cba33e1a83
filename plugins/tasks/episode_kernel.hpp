// A task's step, on lanes of boats or on one: noise, the critic's state, rewards and endings. Equations 21 to
// 26 of "Sim-to-Real RL for ASVs using SysID".
#pragma once

#include "models/dynamics/rigid_body.hpp"
#include "models/hydrodynamics/windage.hpp"
#include "tasks/settings.hpp"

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
constexpr size_t noiseDraws(bool followsPath) { return 6 + (followsPath ? kPathErrors : kStationErrors); }

/// What lasts from step to step.
template <class T>
struct EpisodeLanes {
  Vec2<T> heading, current;
  Vec3<T> velocity;  ///< in the world's axes
  Leg<T> leg;
  /// Damping: the rows of surge and sway, and the columns of surge, sway and yaw.
  T linear[2][3], quadratic[2][3], speed[2][3];
};

/// What one step takes and gives.
template <class T>
struct StepLanes {
  BodyState<T> state;
  Vec3<T> wind;
  T diverged;  ///< one if `state` only stands in for a lost one
  T noise[noiseDraws(true)];
  T scores[kScores], reward, lost;
};

template <class T>
struct EpisodeView {
  const TaskSettings* settings;
  const Windage* windage;
  double rate;
  EpisodeLanes<T>* episode;
  StepLanes<T>* step;
  ActionHistory<T> history;
  float *actor, *critic;  ///< the first lane's rows
  size_t lanes;           ///< how many have rows
};

/// Fills a row for each lane, a column at a time.
struct RowWriter {
  float* next;
  size_t width, lanes;

  void operator()(double value) { *next++ = static_cast<float>(value); }
  template <class Native>
  void operator()(const Lanes<Native>& values) {
    float singles[kLanes];
    for (size_t lane = 0; lane < kLanes; ++lane) singles[lane] = static_cast<float>(values.get(lane));
    if (lanes == kLanes)
      for (size_t lane = 0; lane < kLanes; ++lane) next[lane * width] = singles[lane];
    else
      for (size_t lane = 0; lane < lanes; ++lane) next[lane * width] = singles[lane];
    ++next;
  }
};

template <class T>
void mapActions(const EpisodeView<T>& view, T* commands) {
  applyActionMap(view.history, view.settings->thrusters.data(), view.settings->actionScale, commands);
}

template <class T>
void addNoise(const TaskSettings::Noise& size, const T* draw, BoatMotion<T>& boat, GoalErrors<T>& goal) {
  boat.u += size.velocity * *draw++;
  boat.v += size.velocity * *draw++;
  boat.r += size.yawRate * *draw++;
  boat.acceleration.x += size.acceleration * *draw++;
  boat.acceleration.y += size.acceleration * *draw++;
  for (size_t i = 0; i < goal.count; ++i) goal.position[i] += size.position * *draw++;
  const auto [sine, cosine] = sineCosine((0.5 / kPi * size.heading) * *draw);
  goal.heading = goal.heading.seenAlong({cosine, sine});
}

template <class T>
void writePrivileged(const EpisodeView<T>& view, const BoatMotion<T>& boat, const Mat3<T>& rotation,
                     RowWriter& put) {
  const EpisodeLanes<T>& episode = *view.episode;
  const Vec3<T>& wind = view.step->wind;
  const Vec2<T> through =
      (Vec2<T>{episode.velocity.x, episode.velocity.y} - episode.current).seenAlong(boat.heading);
  const T flow[] = {through.x, through.y, boat.r};
  for (size_t i = 0; i < 2; ++i) {
    T drag = 0.0;
    for (size_t j = 0; j < 3; ++j)
      drag += (episode.linear[i][j] + episode.speed[i][j] * magnitude(flow[0]) +
               episode.quadratic[i][j] * magnitude(flow[j])) *
              flow[j];
    put(-drag);
  }
  const Vec3<T> load = view.windage->wrench(view.step->state.velocity.linear - rotation.undo(wind)).linear;
  const Vec2<T> blowing = Vec2<T>{wind.x, wind.y}.unit().seenAlong(boat.heading);
  for (const T* value : {&load.x, &load.y, &blowing.y, &blowing.x}) put(*value);
}

template <class T>
void scoreStep(const EpisodeView<T>& view, const GoalErrors<T>& goal) {
  const TaskSettings& settings = *view.settings;
  const TaskSettings::Reward& w = settings.reward;
  const auto bell = [](const T& error, double width) {
    return expOfNegative((0.5 / (width * width)) * error * error);
  };
  StepLanes<T>& step = *view.step;
  T* scores = step.scores;
  scores[kPositionError] = ifLess(T(0.0), step.diverged, T(settings.lostDistance), goal.off);
  scores[kHeadingError] = angleOf(goal.heading.x, goal.heading.y);
  scores[kSpeed] = dot(goal.wanted, {view.episode->velocity.x, view.episode->velocity.y});
  step.lost = ifLess(T(settings.lostDistance), magnitude(goal.off), T(1.0), step.diverged);

  T rate = 0.0, acceleration = 0.0;
  const T *now = view.history.past(0), *last = view.history.past(1), *earlier = view.history.past(2);
  for (size_t i = 0; i < view.history.thrusters; ++i) {
    const T first = now[i] - last[i], second = first - (last[i] - earlier[i]);
    rate += first * first;
    acceleration += second * second;
  }
  scores[kPositionTerm] = w.position * bell(scores[kPositionError], w.positionWidth);
  scores[kHeadingTerm] =
      w.heading * bell(greater(magnitude(scores[kHeadingError]) - w.headingDeadband, T(0.0)), w.headingWidth);
  scores[kProgressTerm] = settings.followsPath
                              ? w.progress * bell(scores[kSpeed] - settings.targetSpeed, w.progressWidth)
                              : T(0.0);
  scores[kLostTerm] = ifLess(T(0.0), step.lost, T(w.lost), T(0.0));
  scores[kActionRateTerm] = w.actionRate * root(rate);
  scores[kActionAccelerationTerm] = w.actionAcceleration * root(acceleration);
  step.reward = 0.0;
  for (size_t i = 0; i < kPositionError; ++i) step.reward += scores[i];
}

/// Writes the observations and the scores of the step's state.
template <class T>
void observeStep(const EpisodeView<T>& view) {
  EpisodeLanes<T>& episode = *view.episode;
  const BodyState<T>& state = view.step->state;
  const Mat3<T> r = state.attitude.matrix();
  const Vec3<T> velocity = r * state.velocity.linear;
  const Vec3<T> acceleration = T(view.rate) * r.undo(velocity - episode.velocity);
  episode.velocity = velocity;
  BoatMotion<T> boat{{state.position.x, state.position.y},
                     Vec2<T>{r.x.x, r.y.x}.unit(),
                     state.velocity.linear.x,
                     state.velocity.linear.y,
                     state.velocity.angular.z,
                     {acceleration.x, acceleration.y}};
  const bool followsPath = view.settings->followsPath;
  GoalErrors<T> goal = followsPath ? pathErrors(boat, episode.leg) : stationErrors(boat, {}, episode.heading);
  scoreStep(view, goal);

  const size_t width = observationSize(followsPath, view.history.thrusters);
  RowWriter actor{view.actor, width, view.lanes}, critic{view.critic, width + kPrivileged, view.lanes};
  writeObservation(boat, view.history, goal, critic);
  writePrivileged(view, boat, r, critic);
  addNoise(view.settings->noise, view.step->noise, boat, goal);
  writeObservation(boat, view.history, goal, actor);
}

// `mapActions` and `observeStep` compiled for AVX2. Call them only where the processor has that.
void mapActionsAvx2(const EpisodeView<Pack>& view, Pack* commands);
void observeStepAvx2(const EpisodeView<Pack>& view);

}  // namespace sfpy

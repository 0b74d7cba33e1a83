// The episodes of `kLanes` boats, on any engine.
#pragma once

#include "tasks/conditions.hpp"
#include "tasks/episode_kernel.hpp"

namespace sfpy {

class EpisodeGroup {
 public:
  /// Dense arrays that start at the group's first boat. `scores` has a row of `stride` for each score.
  struct Results {
    float *actor, *critic;
    double *rewards, *scores;
    bool *lost, *timedOut;
    size_t stride;
  };

  struct Place {
    Planar position, heading;
  };

  /// `lanes` of the boats are real.
  EpisodeGroup(const Model& model, const TaskSettings& settings, size_t lanes);

  size_t lanes() const { return lanes_; }
  /// Sets the stream that a boat's episodes are drawn from.
  void reseed(size_t lane, uint64_t seed, uint64_t world);
  /// Draws the boat's next episode, and writes its first observations.
  const Conditions& begin(size_t lane, const Level& level, float* actor, float* critic);
  /// Takes a row of raw actions for each boat, and gives a row of commands.
  void act(const double* actions, double* commands);
  /// Takes each boat's state after the action, and the wind then blowing.
  void finish(const State* states, const Vector* winds, const Results& results);
  void prefetch() const;

  const Conditions& conditions(size_t lane) const { return boats_[lane].conditions; }
  const std::vector<Planar>& waypoints(size_t lane) const { return boats_[lane].path.waypoints(); }
  const Place& place(size_t lane) const { return places_[lane]; }

 private:
  /// What a step rarely reads.
  struct Boat {
    uint64_t stream = 0, count = 0;
    Conditions conditions{};
    Path path;
    PathMaker maker;

    Leg<double> follow(const Planar& position);
  };

  template <class T>
  EpisodeView<T> view(EpisodeLanes<T>* episode, StepLanes<T>* step, const ActionHistory<T>& history,
                      float* actor, float* critic) const;
  void followPaths(const Vec2<Pack>& positions);

  EpisodeLanes<Pack> episodes_{};
  const Model& model_;
  const TaskSettings& settings_;
  size_t lanes_;
  std::vector<Pack> memory_;  ///< the history's ring, then a row of commands
  ActionHistory<Pack> history_;
  Random noise_[kLanes];
  size_t steps_[kLanes] = {};
  Place places_[kLanes];
  std::vector<Boat> boats_;
};

}  // namespace sfpy

// One real boat's side of a policy: the observations and the action map of training, with no simulation.
#pragma once

#include "tasks/pilot.hpp"

namespace sfpy {

class Autopilot {
 public:
  Autopilot(std::vector<ThrustRange> thrusters, double actionScale)
      : thrusters_(std::move(thrusters)),
        actionScale_(actionScale),
        ring_(ActionHistory<double>::kKept * thrusters_.size()),
        history_{ring_.data(), thrusters_.size(), 0} {}
  Autopilot(const Autopilot&) = delete;

  size_t thrusters() const { return thrusters_.size(); }
  /// As at the start of an episode.
  void forget() { std::fill(ring_.begin(), ring_.end(), 0); }

  std::vector<double> observe(const BoatMotion<double>& boat, const GoalErrors<double>& goal) const {
    std::vector<double> values;
    auto put = [&](double value) { values.push_back(value); };
    writeObservation(boat, history_, goal, put);
    return values;
  }

  /// From the network's outputs to thrusts.
  std::vector<double> act(const double* actions) {
    history_.turn();
    std::copy_n(actions, thrusters(), history_.past(0));
    std::vector<double> commands(thrusters());
    applyActionMap(history_, thrusters_.data(), actionScale_, commands.data());
    return commands;
  }

 private:
  std::vector<ThrustRange> thrusters_;
  double actionScale_;
  std::vector<double> ring_;
  ActionHistory<double> history_;
};

}  // namespace sfpy

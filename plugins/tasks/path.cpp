#include "tasks/path.hpp"

#include <algorithm>

namespace sfpy {

void Path::begin(const Planar& first, const Planar& second) {
  waypoints_.assign({first, second});
  leg_ = 0;
}

void Path::add(const Planar& waypoint) { waypoints_.push_back(waypoint); }

Path::Fix Path::locate(const Planar& position) {
  const std::vector<Planar>& w = waypoints_;
  const size_t last = w.size() - 1;
  // At a waypoint the path runs parallel to the line between its neighbours. Legs meet square to that.
  const auto through = [&](size_t i) { return w[std::min(i + 1, last)] - w[std::max<size_t>(i, 1) - 1]; };
  const auto beyond = [&](size_t i) { return dot(position - w[i], through(i)); };
  while (leg_ + 1 < last && beyond(leg_ + 1) > 0) ++leg_;
  while (leg_ > 0 && beyond(leg_) < 0) --leg_;

  const Planar leg = w[leg_ + 1] - w[leg_];
  const double inverse = 1 / std::sqrt(dot(leg, leg));
  const Planar offset = (position - w[leg_]).seenAlong(inverse * leg);
  const double share = std::clamp(offset.x * inverse, 0.0, 1.0);
  return {leg_ + (share > 0.5), offset.y,
          unit((1 - share) * unit(through(leg_)) + share * unit(through(leg_ + 1)))};
}

PathMaker::PathMaker(uint64_t seed, double heading, double spacing, double maxCurvature, double bendLength)
    : random_(seed),
      heading_(heading),
      spacing_(spacing),
      maxCurvature_(maxCurvature),
      bend_(random_.normal()),
      step_(spacing, bendLength) {}

Planar PathMaker::next(const Planar& last) {
  const Planar point = last + spacing_ * direction(heading_);
  heading_ += spacing_ * maxCurvature_ * std::tanh(bend_);
  bend_ = step_.decay * bend_ + step_.kick * random_.normal();
  return point;
}

}  // namespace sfpy

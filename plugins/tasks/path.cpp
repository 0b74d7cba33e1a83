#include "tasks/path.hpp"

#include <algorithm>

namespace sfpy {

void Path::begin(const Planar& first, const Planar& second) {
  waypoints_.assign({first, second});
  leg_ = 0;
}

Leg<double> Path::leg() const {
  Leg<double> leg;
  for (size_t i = 0; i < 4; ++i) leg.points[i] = waypoints_[std::min(leg_ + i, waypoints_.size() - 1)];
  leg.along = (leg.points[1] - leg.points[0]).unit();
  leg.inverseLength = 1 / dot(leg.along, leg.points[1] - leg.points[0]);
  leg.tangents[0] = (leg.points[1] - waypoints_[std::max<size_t>(leg_, 1) - 1]).unit();
  leg.tangents[1] = (leg.points[2] - leg.points[0]).unit();
  leg.earlier = static_cast<double>(leg_);
  return leg;
}

Leg<double> Path::follow(const Planar& position) {
  while (remaining() > 2 && leg().beyond(position) > 0) ++leg_;
  while (leg().shortOf(position) > 0) --leg_;
  return leg();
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

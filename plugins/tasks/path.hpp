// A path as evenly spaced waypoints, and the leg of it that a boat is on.
#pragma once

#include <vector>

#include "models/maths/lanes.hpp"
#include "models/maths/random.hpp"

namespace sfpy {

/// A horizontal vector: north and east, or ahead and to starboard.
template <class T>
struct Vec2 {
  T x{}, y{};

  friend Vec2 operator+(const Vec2& a, const Vec2& b) { return {a.x + b.x, a.y + b.y}; }
  friend Vec2 operator-(const Vec2& a, const Vec2& b) { return {a.x - b.x, a.y - b.y}; }
  friend Vec2 operator*(const T& s, const Vec2& a) { return {s * a.x, s * a.y}; }
  friend T dot(const Vec2& a, const Vec2& b) { return a.x * b.x + a.y * b.y; }
  /// North, for a vector of no length.
  Vec2 unit() const {
    const Vec2 nudged{x + 1e-100, y};
    return (1.0 / root(dot(nudged, nudged))) * nudged;
  }
  /// In the axes of something that points along the unit vector `heading`.
  Vec2 seenAlong(const Vec2& heading) const { return {dot(*this, heading), heading.x * y - heading.y * x}; }
};
using Planar = Vec2<double>;

inline Planar direction(double angle) { return {std::cos(angle), std::sin(angle)}; }

/// At a waypoint the path runs parallel to the line between its neighbours. Legs meet square to that.
template <class T>
struct Leg {
  Vec2<T> points[4];  ///< its ends, and the next two waypoints or as many repeats of the last
  Vec2<T> along, tangents[2];
  T inverseLength{};
  T earlier{};  ///< how many legs come before it

  /// These are above zero for a position that has left the leg.
  T shortOf(const Vec2<T>& position) const { return earlier * dot(points[0] - position, tangents[0]); }
  T beyond(const Vec2<T>& position) const { return dot(position - points[1], tangents[1]); }
};

class Path {
 public:
  /// Starts again with two waypoints.
  void begin(const Planar& first, const Planar& second);
  void add(const Planar& waypoint) { waypoints_.push_back(waypoint); }
  /// Follows the boat from leg to leg, so that a path may cross itself.
  Leg<double> follow(const Planar& position);

  const std::vector<Planar>& waypoints() const { return waypoints_; }
  /// The waypoints from the start of the boat's leg on.
  size_t remaining() const { return waypoints_.size() - leg_; }

 private:
  Leg<double> leg() const;

  std::vector<Planar> waypoints_;
  size_t leg_ = 0;
};

/// Lays waypoints along a curve whose curvature wanders smoothly within a limit.
class PathMaker {
 public:
  PathMaker() = default;
  PathMaker(uint64_t seed, double heading, double spacing, double maxCurvature, double bendLength);

  Planar next(const Planar& last);

 private:
  Random random_;
  double heading_ = 0, spacing_ = 1, maxCurvature_ = 0, bend_ = 0;
  MarkovStep step_{0, 1};
};

}  // namespace sfpy

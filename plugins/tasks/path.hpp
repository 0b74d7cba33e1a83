// A path as evenly spaced waypoints, and where a boat is along it.
#pragma once

#include <vector>

#include "models/maths/random.hpp"

namespace sfpy {

/// A horizontal vector: north and east, or ahead and to starboard.
struct Planar {
  double x = 0, y = 0;

  friend Planar operator+(const Planar& a, const Planar& b) { return {a.x + b.x, a.y + b.y}; }
  friend Planar operator-(const Planar& a, const Planar& b) { return {a.x - b.x, a.y - b.y}; }
  friend Planar operator*(double s, const Planar& a) { return {s * a.x, s * a.y}; }
  friend double dot(const Planar& a, const Planar& b) { return a.x * b.x + a.y * b.y; }
  /// In the axes of something that points along the unit vector `heading`.
  Planar seenAlong(const Planar& heading) const {
    return {dot(*this, heading), heading.x * y - heading.y * x};
  }
};

inline Planar unit(const Planar& a) { return dot(a, a) > 0 ? (1 / std::sqrt(dot(a, a))) * a : Planar{1, 0}; }
inline Planar direction(double angle) { return {std::cos(angle), std::sin(angle)}; }

class Path {
 public:
  struct Fix {
    size_t closest;     ///< waypoint
    double crossTrack;  ///< positive where the boat is to starboard of the path
    Planar tangent;     ///< it turns smoothly from one leg to the next
  };

  /// Starts again with two waypoints.
  void begin(const Planar& first, const Planar& second);
  void add(const Planar& waypoint);
  /// Follows the boat from leg to leg, so that a path may cross itself.
  Fix locate(const Planar& position);

  const std::vector<Planar>& waypoints() const { return waypoints_; }
  /// The waypoints from the start of the boat's leg on.
  size_t remaining() const { return waypoints_.size() - leg_; }

 private:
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

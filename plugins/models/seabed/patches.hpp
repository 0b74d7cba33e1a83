// The outlines of the places where a link presses into the soil, seen from above.
#pragma once

#include <cstddef>
#include <vector>

namespace sfpy {

struct PlanPoint {
  double x, y;
};

/// Numbers the points from zero so that neighbours, within about `gap`, share a number. Returns how many
/// there are.
size_t labelPatches(const std::vector<PlanPoint>& points, double gap, std::vector<size_t>& labels);

struct Outline {
  double perimeter;
  double margin;  ///< how far the edge lies outside the outermost points
};

/// Of a patch of known `area` whose pads have these centres: their convex hull, grown until it has that area.
Outline outlineOf(std::vector<PlanPoint> points, double area);

}  // namespace sfpy

#include "models/seabed/patches.hpp"

#include "models/maths/vector.hpp"

namespace sfpy {

size_t labelPatches(const std::vector<PlanPoint>& points, double gap, std::vector<size_t>& labels) {
  constexpr size_t kEmpty = ~size_t{0}, kUnseen = kEmpty - 1;
  Bounds bounds;
  for (const PlanPoint& p : points) bounds.add({p.x, p.y, 0});
  gap = std::max(gap, norm(bounds.size()) / 256);
  const auto rows = static_cast<size_t>(bounds.size().x / gap) + 3,
             columns = static_cast<size_t>(bounds.size().y / gap) + 3;
  const auto cellOf = [&](const PlanPoint& p) {
    return (static_cast<size_t>((p.x - bounds.low.x) / gap) + 1) * columns +
           static_cast<size_t>((p.y - bounds.low.y) / gap) + 1;
  };
  std::vector<size_t> grid(rows * columns, kEmpty), pending;
  for (const PlanPoint& p : points) grid[cellOf(p)] = kUnseen;
  size_t count = 0;
  labels.clear();
  for (const PlanPoint& p : points) {
    if (grid[cellOf(p)] == kUnseen) {
      grid[cellOf(p)] = count;
      for (pending = {cellOf(p)}; !pending.empty();) {
        const size_t corner = pending.back() - columns - 1;
        pending.pop_back();
        for (size_t k = 0; k < 9; ++k)
          if (const size_t next = corner + k / 3 * columns + k % 3; grid[next] == kUnseen) {
            grid[next] = count;
            pending.push_back(next);
          }
      }
      ++count;
    }
    labels.push_back(grid[cellOf(p)]);
  }
  return count;
}

Outline outlineOf(std::vector<PlanPoint> points, double area) {
  // Andrew's monotone chain: one side of the hull, then the other.
  std::sort(points.begin(), points.end(),
            [](const PlanPoint& a, const PlanPoint& b) { return a.x < b.x || (a.x == b.x && a.y < b.y); });
  const auto turn = [](const PlanPoint& a, const PlanPoint& b, const PlanPoint& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  };
  double length = 0, enclosed = 0;
  std::vector<PlanPoint> chain;
  const PlanPoint origin = points.front();
  for (int side = 0; side < 2; ++side) {
    chain.clear();
    for (const PlanPoint& p : points) {
      while (chain.size() > 1 && turn(chain[chain.size() - 2], chain.back(), p) <= 0) chain.pop_back();
      chain.push_back(p);
    }
    for (size_t i = 1; i < chain.size(); ++i) {
      length += std::hypot(chain[i].x - chain[i - 1].x, chain[i].y - chain[i - 1].y);
      enclosed += turn(origin, chain[i - 1], chain[i]) / 2;
    }
    std::reverse(points.begin(), points.end());
  }
  // Steiner: grown by d, the area gains length d + pi d^2, and the perimeter 2 pi d.
  const double perimeter = std::sqrt(length * length + 4 * kPi * std::max(area - enclosed, 0.0));
  return {perimeter, (perimeter - length) / (2 * kPi)};
}

}  // namespace sfpy

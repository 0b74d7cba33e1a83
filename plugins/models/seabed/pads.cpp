#include "models/seabed/pads.hpp"

#include <map>

namespace sfpy {
namespace {

constexpr double kPadsPerPart = 1200, kLeastAcross = 6;
constexpr size_t kMaxPieces = 100000;

}  // namespace

void Pads::addPart(const Triangles& triangles) {
  const Bounds own = boundsOf(triangles);
  double area = 0;
  for (const Triangle& t : triangles) area += norm(t.areaNormal());
  if (!(area > 0)) return;
  bounds.add(own.low);
  bounds.add(own.high);
  const Vector extent = own.size();
  const double middle = extent.x + extent.y + extent.z - std::max({extent.x, extent.y, extent.z}) -
                        std::min({extent.x, extent.y, extent.z});
  const double even = std::sqrt(area / kPadsPerPart), size = clamped(middle / kLeastAcross, even / 2, even);

  struct Sums {
    Vector areaNormal, moment;
    double area = 0;
  };
  std::map<std::array<long, 4>, Sums> cells;
  for (const Triangle& t : refined(triangles, size / 2, kMaxPieces)) {
    const Vector n = t.areaNormal(), centre = t.centre();
    std::array<long, 4> key{};
    size_t facing = 0;
    for (size_t i = 0; i < 3; ++i) {
      const double count = std::max(std::round(extent[i] / size), 1.0);
      key[i] = extent[i] > 0
                   ? static_cast<long>(std::min((centre[i] - own.low[i]) / extent[i] * count, count - 1))
                   : 0;
      if (std::abs(n[i]) > std::abs(n[facing])) facing = i;
    }
    key[3] = static_cast<long>(2 * facing + (n[facing] > 0));
    Sums& sums = cells[key];
    sums.areaNormal += n;
    sums.moment += norm(n) * centre;
    sums.area += norm(n);
  }
  for (const auto& [key, sums] : cells)
    if (sums.area > 0) pads.push_back({sums.moment / sums.area, sums.areaNormal, size});
}

void Pads::addTrack(const Element& actuator, const Pose& link) {
  const Track& track = tracks.emplace_back(actuator, link);
  bool bears = false;
  for (Pad& pad : pads) {
    if (!track.covers(pad.centre)) continue;
    pad.track = static_cast<int>(tracks.size()) - 1;
    bears |= dot(pad.areaNormal, track.mount.rotation.column(2)) > 0;
  }
  actuator.require(bears, "has no downward face of its link under its origin, within its length and width");
}

double Pads::quickestMode(const Matrix6& inverseMass) const {
  double quickest = 0;
  for (size_t side = 0; side < 6; ++side) {  // as if all the pads on one side bore at once
    Vector down;
    down[side / 2] = side % 2 ? 1 : -1;
    Matrix6 stiffness;
    for (const Pad& pad : pads) {
      const double area = dot(pad.areaNormal, down);
      for (size_t k = 0; k < 3 && area > 0; ++k) {
        Vector axis;
        axis[k] = 1;
        const Wrench unit = forceAt(axis, pad.centre);
        for (size_t i = 0; i < 6; ++i)
          stiffness.row[i] += (area * (k == side / 2 ? 1 : kShearShare) * unit[i]) * unit;
      }
    }
    Twist mode{{1, 0.9, 0.8}, {0.7, 0.6, 0.5}};
    double growth = 1;
    for (int i = 0; i < 40 && growth > 0; ++i) {  // power iteration
      mode = (1 / growth) * (inverseMass * (stiffness * mode));
      growth = std::sqrt(dot(mode, mode));
    }
    quickest = std::max(quickest, growth);
  }
  return quickest;
}

}  // namespace sfpy

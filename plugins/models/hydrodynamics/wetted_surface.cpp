#include "models/hydrodynamics/wetted_surface.hpp"

namespace sfpy {
namespace {

// A face feels the flow at its centre, so long faces are split for turning to be resisted properly.
constexpr double kFacesAcross = 8;
constexpr size_t kMaxRefinedFaces = 2000;

}  // namespace

WettedSurface::Face<double> WettedSurface::faceOf(const Triangle& triangle) {
  const Vector n = triangle.areaNormal();
  const double area = norm(n);
  return {triangle.centre(), area > 0 ? n / area : n, area};
}

template <class T>
Vec6<T> WettedSurface::dragOn(const Face<T>& face, const Vec6<T>& velocity) {
  const Vec3<T> v = velocity.at(face.centre);
  const T head = dot(v, face.normal);
  const Vec3<T> slip = v - head * face.normal;
  // A face that meets the flow sweeps head * area of water a second, and gives it the face's own velocity.
  const Vec3<T> stress = (kDrag * greater(head, T(0.0))) * v + (kFriction * norm(slip)) * slip;
  return forceAt(-face.area * stress, face.centre);
}

WettedSurface::WettedSurface(std::vector<WetPart> parts) : parts_(std::move(parts)) {
  for (const WetPart& part : parts_) {
    const Bounds own = boundsOf(part.triangles);
    bounds_.add(own.low);
    bounds_.add(own.high);
  }
  size_t count = 0;
  for (WetPart& part : parts_) {
    if (part.buoyant) {
      submerged_.volume += part.volume;
      submerged_.moment += part.volume * part.centre;
    }
    if (!part.external) continue;
    part.triangles =
        refined(std::move(part.triangles), norm(bounds_.size()) / kFacesAcross, kMaxRefinedFaces);
    for (const Triangle& t : part.triangles) {
      if (count % kLanes == 0) faces_.emplace_back();
      setLane(faces_.back(), count++ % kLanes, faceOf(t));
    }
  }
}

WettedSurface::Forces WettedSurface::forces(const Flow<double>& flow, double density) const {
  const Vector& down = flow.down();
  const double middle = flow.depth + dot(down, bounds_.centre()), reach = bounds_.reach(down);
  if (middle < -reach) return {};

  Displacement displaced;
  Wrench drag;
  if (middle > reach) {
    displaced = submerged_;
    const Vec6<Pack> velocity{spread<Pack>(flow.relative.linear), spread<Pack>(flow.relative.angular)};
    Vec6<Pack> total;
    for (const Face<Pack>& face : faces_) total += dragOn(face, velocity);
    for (size_t i = 0; i < 6; ++i) drag[i] = sum(total[i]);
  } else {
    const Vector apex = bounds_.centre() - middle * down;
    for (const WetPart& part : parts_) {
      if (!part.buoyant && !part.external) continue;
      Displacement own;
      for (const Triangle& t : part.triangles)
        clip(t, down, -flow.depth, [&](const Triangle& wet) {
          own.add(wet, apex);
          if (part.external) drag += dragOn(faceOf(wet), flow.relative);
        });
      if (!part.buoyant || own.volume <= 0) continue;  // an open mesh can enclose less than nothing
      displaced.volume += own.volume;
      displaced.moment += own.moment;
    }
  }
  const Vector lift = -density * kGravity * down;
  return {{displaced.volume * lift, cross(displaced.moment, lift)}, (density / 2) * drag};
}

}  // namespace sfpy

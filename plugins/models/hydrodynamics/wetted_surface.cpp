#include "models/hydrodynamics/wetted_surface.hpp"

#include "models/hydrodynamics/ellipsoid.hpp"
#include "models/hydrodynamics/maneuvering.hpp"
#include "models/maths/interpolate.hpp"
#include "models/maths/processor.hpp"
#include "models/ocean/water.hpp"

namespace sfpy {
namespace {

// A face feels the flow at its centre, so long faces are split for turning to be resisted properly.
constexpr double kFacesAcross = 8;
constexpr size_t kMaxRefinedFaces = 2000;
constexpr double kPlainFriction = 0.01;  // assumed, for a rough and cluttered vehicle
constexpr double kThin = 0.3;            // a part lifts if it is thinner than this share of its width

Face<double> faceOf(const Triangle& triangle) {
  const Vector n = triangle.areaNormal();
  const double area = norm(n);
  return {triangle.centre(), area > 0 ? n / area : n, area};
}

double size(const Element& settings, const char* name, double fallback) {
  const double value = settings.number(name, fallback);
  settings.require(value >= 0, std::string("needs a ") + name + " of zero or more");
  return value;
}

__attribute__((flatten)) void addPacks(const Face<Pack>* faces, size_t count, const Twist& velocity,
                                       const Matrix& drag, const Foil& foil, FaceSums<Pack>& sums) {
#ifdef SFPY_AVX2
  if (useAvx2()) return addFacesAvx2(faces, count, velocity, drag, foil, sums);
#endif
  addFaces(faces, count, velocity, drag, foil, sums);
}

FaceSums<double> withLanes(FaceSums<double> sums, const FaceSums<Pack>& lanes) {
  for (size_t i = 0; i < 6; ++i) {
    sums.drag[i] += sum(lanes.drag[i]);
    sums.friction[i] += sum(lanes.friction[i]);
    sums.lift[i] += sum(lanes.lift[i]);
  }
  return sums;
}

}  // namespace

WettedSurface::WettedSurface(std::vector<WetPart> parts, const Element& link, const Pose& pose, double mass,
                             const Vector& cg, const Element& environment)
    : plain_(!link.find("surface_hydrodynamics")), mass_(mass), cg_(cg) {
  const Element& settings = link.optional("surface_hydrodynamics");
  const Vector drag = settings.vector("drag", 1);
  settings.require(std::min({drag.x, drag.y, drag.z}) >= 0, "needs a drag of zero or more");
  drag_ = pose.rotation * Matrix{{drag.x, 0, 0}, {0, drag.y, 0}, {0, 0, drag.z}} * pose.rotation.transposed();
  friction_ = size(settings, "friction", 1);
  magnus_ = size(settings, "magnus", 0);
  compressibility_ = size(settings, "compressibility", 0);
  expansion_ = settings.number("thermal_expansion", 0);
  settings.require(compressibility_ < 1e-4, "needs compressibility in 1/Pa; sea water's is 4.4e-10");
  settings.require(std::abs(expansion_) < 1e-2,
                   "needs thermal_expansion in 1/K; aluminium's is 7e-5 by volume");
  if (settings.flag("earth_rotation", !plain_))
    earthRate_ = earthRotation(environment.optional("ned").number("latitude", 0));
  if (const Element* table = settings.find("at_depth")) {
    depths_ = risingDepths(*table);
    size_t i = 0;
    for (const char* name : {"drag", "friction", "lift", "magnus"}) {
      scales_[i] = table->has(name) ? table->numbers(name, depths_.size()) : std::vector(depths_.size(), 1.0);
      table->require(*std::min_element(scales_[i].begin(), scales_[i].end()) >= 0,
                     "needs factors of zero or more");
      ++i;
    }
  }

  for (WetPart& part : parts) {
    const Bounds own = boundsOf(part.triangles);
    bounds_.add(own.low);
    bounds_.add(own.high);
    parts_.push_back({std::move(part), {}, {}});
  }
  length_ = std::max({bounds_.size().x, bounds_.size().y, bounds_.size().z});
  if (!plain_) {
    readFoils(settings, pose);
    readAddedMass(link, pose, environment.optional("ocean").optional("water").number("density", 1000));
  }
  for (Part& part : parts_) {
    if (part.buoyant) {
      submerged_.volume += part.volume;
      submerged_.moment += part.volume * part.centre;
    }
    if (!part.external) continue;
    part.triangles =
        refined(std::move(part.triangles), norm(bounds_.size()) / kFacesAcross, kMaxRefinedFaces);
    part.faces.resize((part.triangles.size() + kLanes - 1) / kLanes);
    for (size_t i = 0; i < part.triangles.size(); ++i)
      setLane(part.faces[i / kLanes], i % kLanes, faceOf(part.triangles[i]));
  }
}

void WettedSurface::readFoils(const Element& settings, const Pose& pose) {
  const double stall = settings.number("stall_angle", 0.26), given = size(settings, "lift", kInfinity);
  settings.require(stall > 0 && stall <= kPi / 2, "needs a stall_angle in radians, above 0 and up to pi/2");
  settings.require(settings.number("aspect_ratio", 1) > 0, "needs an aspect_ratio above zero");
  for (Part& part : parts_) {
    const Ellipsoid shape(part.triangles);
    if (given == 0 || !part.external || shape.radii.x > kThin * shape.radii.y) continue;
    const Vector normal = shape.frame.rotation.column(0), sideways = cross(normal, pose.rotation.column(0));
    const Vector along = norm(sideways) > 0.1 ? sideways / norm(sideways) : shape.frame.rotation.column(2);
    double plan = 0, low = kInfinity, high = -kInfinity;
    for (const Triangle& t : part.triangles) {
      plan += std::abs(dot(t.areaNormal(), normal)) / 2;
      low = std::min({low, dot(t.a, along), dot(t.b, along), dot(t.c, along)});
      high = std::max({high, dot(t.a, along), dot(t.b, along), dot(t.c, along)});
    }
    const double aspect = settings.number("aspect_ratio", (high - low) * (high - low) / plan);
    const double slope =
        settings.has("lift") ? given : 2 * kPi * aspect / (2 + std::sqrt(aspect * aspect + 4));  // Helmbold
    part.foil = {normal, slope, slope * slope / (kPi * aspect), std::sin(stall)};
  }
}

void WettedSurface::readAddedMass(const Element& link, const Pose& pose, double density) {
  const Element& settings = link.child("surface_hydrodynamics");
  const double share = size(settings, "added_mass", 1);
  if (settings.find("added_mass")) {
    const Matrix6 own = ManeuveringCoefficients(settings).addedMass;
    const Pose back = pose.inverse();
    for (size_t i = 0; i < 6;
         ++i) {  // the momentum of each unit motion, seen in the link's frame and brought back
      Twist unit;
      unit[i] = share;
      const Vec6<double> momentum =
          own * Twist{back.rotation * unit.at(pose.position), back.rotation * unit.angular};
      addedMass_.row[i] = forceAt(pose.rotation * momentum.linear, pose.position) +
                          Wrench{{}, pose.rotation * momentum.angular};
    }
    return;
  }
  double enclosed = 0;
  for (const Part& part : parts_) enclosed += part.external ? std::abs(integrate(part.triangles).volume) : 0;
  const double wet = link.text("physics", "") == "floating" ? std::min(mass_ / (density * enclosed), 1.0) : 1;
  for (const Part& part : parts_) {
    if (!part.external) continue;
    const Matrix6 own = Ellipsoid(part.triangles).addedMass();
    for (size_t i = 0; i < 6; ++i) addedMass_.row[i] += (share * wet * density) * own.row[i];
  }
}

FaceSums<double> WettedSurface::submergedSums(const Twist& velocity) const {
  FaceSums<Pack> lanes;
  for (const Part& part : parts_)
    addPacks(part.faces.data(), part.faces.size(), velocity, drag_, part.foil, lanes);
  return withLanes({}, lanes);
}

FaceSums<double> WettedSurface::wetSums(const Flow<double>& flow, double middle,
                                        Displacement& displaced) const {
  FaceSums<double> sums;
  FaceSums<Pack> lanes;
  const Vector apex = bounds_.centre() - middle * flow.down();
  const auto under = [&](const Triangle& t) {
    return std::min({dot(flow.down(), t.a), dot(flow.down(), t.b), dot(flow.down(), t.c)}) >= -flow.depth;
  };
  for (const Part& part : parts_) {
    if (!part.buoyant && !part.external) continue;
    const auto add = part.foil.slope > 0 ? addFace<true, double> : addFace<false, double>;
    Displacement own;
    for (size_t first = 0; first < part.triangles.size(); first += kLanes) {
      const Triangle *begin = &part.triangles[first],
                     *end = begin + std::min(kLanes, part.triangles.size() - first);
      const bool whole = part.external && std::all_of(begin, end, under);
      if (whole) addPacks(&part.faces[first / kLanes], 1, flow.relative, drag_, part.foil, lanes);
      for (const Triangle* t = begin; t != end; ++t)
        clip(*t, flow.down(), -flow.depth, [&](const Triangle& wet) {
          own.add(wet, apex);
          if (part.external && !whole) add(faceOf(wet), flow.relative, drag_, part.foil, sums);
        });
    }
    if (!part.buoyant || own.volume <= 0) continue;  // an open mesh can enclose less than nothing
    displaced.volume += own.volume;
    displaced.moment += own.moment;
  }
  return withLanes(sums, lanes);
}

/// The ITTC 1957 line, or Blasius's laminar one where that is higher.
double WettedSurface::frictionCoefficient(const Twist& velocity, double viscosity) const {
  if (plain_) return kPlainFriction;
  const double speed = norm(velocity.at(bounds_.centre())) + norm(velocity.angular) * length_ / 4;
  const double reynolds = std::max(speed * length_ / viscosity, 1.0),
               decades = std::log10(std::max(reynolds, 1e5)) - 2;
  return friction_ * std::max(0.075 / (decades * decades), 1.328 / std::sqrt(reynolds));
}

void WettedSurface::forces(const Flow<double>& flow, const Water& water, Loads& loads) const {
  const Vector& down = flow.down();
  const double middle = flow.depth + dot(down, bounds_.centre()), reach = bounds_.reach(down);
  Displacement displaced;
  FaceSums<double> sums;
  if (middle > reach) {
    displaced = submerged_;
    sums = submergedSums(flow.relative);
  } else if (middle >= -reach) {
    sums = wetSums(flow, middle, displaced);
  }
  const Vector centre = displaced.volume > 0 ? displaced.moment / displaced.volume : bounds_.centre();
  const double depth = flow.depth + dot(down, centre);
  const WaterSample here = water.at(depth);
  const auto scale = [&](Scale which) {
    return depths_.empty() ? 1 : interpolate(depths_, scales_[which], depth);
  };
  const double shrunk =
      std::exp(expansion_ * (here.temperature - water.temperature) - compressibility_ * here.pressure);
  const double carried = here.density * shrunk * displaced.volume, half = here.density / 2;

  std::array<Wrench, Loads::kTerms>& terms = loads.terms;
  terms[Loads::kBuoyancy] = forceAt(-carried * kGravity * down, centre);
  terms[Loads::kDrag] = (half * scale(kDragScale)) * sums.drag;
  terms[Loads::kFriction] =
      (half * scale(kFrictionScale) * frictionCoefficient(flow.relative, here.viscosity)) * sums.friction;
  terms[Loads::kLift] = (half * scale(kLiftScale)) * sums.lift;
  terms[Loads::kMagnus] = forceAt(
      (magnus_ * scale(kMagnusScale) * carried) * cross(flow.relative.angular, flow.relative.at(centre)),
      centre);
  // The pressure that steers a current against the Earth's turning steers what drifts in it too.
  terms[Loads::kEarth] =
      forceAt(-2 * mass_ * cross(flow.rotation.undo(earthRate_), flow.relative.at(cg_)), cg_);
}

}  // namespace sfpy

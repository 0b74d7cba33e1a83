#include "models/seabed/soil_contact.hpp"

#include "models/seabed/patches.hpp"

namespace sfpy {
namespace {

constexpr double kSurveyPeriod = 0.04;  // s
constexpr double kLookAgain = 0.002;  // m that a pad near the ground moves before it finds the surface again
constexpr double kSteepest = 0.2;     // the cosine of a slope that is a wall, not ground
constexpr double kFullShear = 8;      // displacements, in K, at which the soil only yields
constexpr double kCreepSpeed = 1e-3;  // m/s below which compaction resistance fades
// An explicit step is stable while w^2 dt^2 + 2 c dt < 4. These are the shares of it that the soil takes.
constexpr double kStiffnessShare = 1.0, kDampingShare = 0.7;

double planDistanceSquared(const Vector& a, const Vector& b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}
Vector along(const Vector& v, const Vector& down) { return v - dot(v, down) * down; }

Vector limited(const Vector& v, double most) {
  const double squared = dot(v, v);
  return squared > most * most ? (most / std::sqrt(squared)) * v : v;
}

}  // namespace

void SoilContact::look(PadState& pad, double reach) const {
  const Pose& frame = seabed_->frame;
  const double above = reach + std::max(pad.depth, 0.0);
  const Vector from = pad.place - Vector{0, 0, above};
  Hit hit{kInfinity, {}};
  const bool found = seabed_->shape->cast(frame * from, frame.rotation.column(2), hit);
  pad.seen = pad.place;
  pad.down = -frame.rotation.undo(hit.normal);
  pad.surface = from + Vector{0, 0, hit.distance};
  if (!found || pad.down.z < kSteepest) {
    pad.down = {0, 0, 1};
    pad.surface = {0, 0, 1e30};
  }
  const double clear =
      clamped(dot(pad.surface - pad.place, pad.down) / 2, kLookAgain, std::max(reach / 8, kLookAgain));
  pad.trust = found && seabed_->shape->flat() ? 1e60 : clear * clear;
}

void SoilContact::leave(size_t index, Ruts& ruts) const {
  const PadState& pad = states_[index];
  const double size = pads_->pads[index].size;
  if (pad.footprint > 0.1 * size * size)
    ruts.press(pad.anchor.x, pad.anchor.y, size, pad.set);  // walls leave no rut
}

void SoilContact::imprint(Ruts& ruts) const {
  for (const size_t index : buried_) leave(index, ruts);
}

bool SoilContact::settle(const Motion& link, Ruts& ruts) {
  const double reach = norm(pads_->bounds.size());
  const Matrix &now = link.pose.rotation, &last = last_.rotation;
  const Vector middle = pads_->bounds.centre(),
               turned{norm(now.x - last.x), norm(now.y - last.y), norm(now.z - last.z)};
  travelled_ += norm(link.pose * middle - last_ * middle) + norm(turned) * reach / 2;
  last_ = link.pose;
  const size_t before = buried_.size();
  bool fresh = false;
  buried_.clear();
  for (size_t i = 0; i < states_.size(); ++i) {
    if (travelled_ < wake_[i]) continue;
    const Pads::Pad& spec = pads_->pads[i];
    PadState& pad = states_[i];
    pad.place = link.pose * spec.centre;
    if (planDistanceSquared(pad.place, pad.seen) > pad.trust) look(pad, reach);
    pad.depth = dot(pad.place - pad.surface, pad.down);
    if (pad.depth < 0) wake_[i] = travelled_ + std::min(-pad.depth / 2, reach / 8);
    pad.area = pad.depth > 0 ? dot(link.pose.rotation * spec.areaNormal, pad.down) : 0;
    const bool buried = pad.area > 1e-9 * spec.size * spec.size;
    // A pad keeps its own history until it has moved clear of the cells that it will write. The distances
    // differ, so that the pads do not all meet new ground in the same step.
    const double pitch = std::max(spec.size, seabed_->soil.cell) * (1 + static_cast<double>(i * 5 % 13) / 32);
    const bool moved = buried && pad.buried && planDistanceSquared(pad.place, pad.anchor) > pitch * pitch;
    if (pad.buried && (moved || !buried)) leave(i, ruts);
    if (buried && (moved || !pad.buried)) {
      pad.anchor = pad.place;
      pad.footprint = 0;
      pad.set = ruts.at(pad.place.x, pad.place.y);
    }
    if (!buried && pad.buried) {
      pad.stress = pad.displacement = {};
      pad.mobilised = 0;
    }
    pad.footprint = std::max(pad.footprint, pad.area);
    fresh |= buried && pad.modulus == 0;
    if ((pad.buried = buried)) buried_.push_back(i);
  }
  return fresh || buried_.size() > 2 * before;
}

SoilContact::Patch SoilContact::surveyPatch(const std::vector<size_t>& members, const Motion& link,
                                            const Ruts& ruts) {
  const Soil& soil = seabed_->soil;
  std::vector<PlanPoint> points;
  double area = 0, plan = 0, size = 0;
  Vector centre, down;
  for (const size_t i : members) {
    const PadState& pad = states_[i];
    points.push_back({pad.place.x, pad.place.y});
    area += pad.area;
    plan += pad.area * pad.down.z;
    centre += pad.area * pads_->pads[i].centre;
    down += pad.area * pad.down;
    size = std::max(size, pads_->pads[i].size);
  }
  const Outline outline = outlineOf(std::move(points), plan);
  const double modulus = soil.kphi + soil.kc * outline.perimeter / (2 * plan);
  for (const size_t i : members) states_[i].modulus = modulus;
  Patch patch{centre / area, down / norm(down), 0};

  // Bekker's compaction resistance: the work of pressing each strip from the rut ahead down to the patch's
  // depth.
  const Vector travel = along(link.at(link.pose * patch.centre), patch.down);
  const double speed = std::hypot(travel.x, travel.y);
  if (!(speed > 0)) return patch;
  const Vector ahead{travel.x / speed, travel.y / speed, 0}, aside{-ahead.y, ahead.x, 0};
  double left = kInfinity, right = -kInfinity;
  for (const size_t i : members) {
    left = std::min(left, dot(states_[i].place, aside));
    right = std::max(right, dot(states_[i].place, aside));
  }
  struct Strip {
    double depth = 0, lead = -kInfinity;
    Vector front;
  };
  std::vector<Strip> strips(static_cast<size_t>((right - left) / (1.5 * size)) + 1);
  for (const size_t i : members) {
    const PadState& pad = states_[i];
    Strip& strip = strips[static_cast<size_t>((dot(pad.place, aside) - left) / (1.5 * size))];
    strip.depth = std::max(strip.depth, pad.depth);
    if (dot(pad.place, ahead) > strip.lead) strip = {strip.depth, dot(pad.place, ahead), pad.place};
  }
  for (const Strip& strip : strips) {
    const Vector next = strip.front + (size + 2 * soil.cell) * ahead;
    const double rut = std::min(ruts.at(next.x, next.y), strip.depth);
    patch.resistance += strip.depth * soil.power(strip.depth) - rut * soil.power(rut);
  }
  patch.resistance *= modulus / (soil.exponent + 1) * (right - left + 2 * outline.margin) /
                      static_cast<double>(strips.size());
  return patch;
}

void SoilContact::survey(const Motion& link, const Ruts& ruts) {
  std::vector<PlanPoint> points;
  double size = 0;
  belts_.clear();
  for (const Track& track : pads_->tracks)
    belts_.push_back({track.mount.rotation.column(0), {}, kInfinity, -kInfinity});
  for (const size_t i : buried_) {
    const Pads::Pad& spec = pads_->pads[i];
    points.push_back({states_[i].place.x, states_[i].place.y});
    size = std::max(size, spec.size);
    if (spec.track < 0 || states_[i].area < 0.2 * spec.size * spec.size) continue;
    Belt& belt = belts_[static_cast<size_t>(spec.track)];
    belt.rear = std::min(belt.rear, dot(spec.centre, belt.axis) - spec.size / 2);
    belt.front = std::max(belt.front, dot(spec.centre, belt.axis) + spec.size / 2);
  }
  std::vector<size_t> labels;
  std::vector<std::vector<size_t>> members(labelPatches(points, 1.5 * size, labels));
  for (size_t k = 0; k < labels.size(); ++k) members[labels[k]].push_back(buried_[k]);
  patches_.clear();
  for (const std::vector<size_t>& own : members) patches_.push_back(surveyPatch(own, link, ruts));
  sinceSurvey_ = 0;
}

void SoilContact::displace(PadState& pad, double kept, double dt) const {
  const double modulus = seabed_->soil.shearModulus, most = kFullShear * modulus;
  const Vector moved = kept * (pad.displacement + dt * pad.slip);
  const double length = norm(moved);
  pad.displacement = length > most ? (most / length) * moved : moved;
  pad.mobilised = std::max(kept * pad.mobilised, std::min(length, most));
}

void SoilContact::step(const State& state, Track::State* tracks, const Mobility& mobility, double dt,
                       Ruts& ruts, Loads& loads) {
  const Pose world = poseOf(state);
  if (pads_->pads.empty() || !isFinite(state) ||
      (buried_.empty() &&
       !seabed_->shape->near(world * pads_->bounds.centre(), norm(pads_->bounds.size()) / 2)))
    return;
  const Pose pose = seabed_->frame.inverse() * world;
  const Motion link{pose, {pose.rotation * state.velocity.linear, pose.rotation * state.velocity.angular}};
  states_.resize(pads_->pads.size());
  wake_.resize(states_.size());
  const bool changed = settle(link, ruts);
  if (buried_.empty()) return;
  if (changed || (sinceSurvey_ += dt) >= kSurveyPeriod) survey(link, ruts);

  const Soil& soil = seabed_->soil;
  const double stiffness = std::min(soil.elasticity, kStiffnessShare / (mobility.mode * dt * dt));
  const double damping = std::min(soil.damping, kDampingShare / (mobility.mode * dt));
  const double compliance = 1 / stiffness, perModulus = 1 / soil.shearModulus;
  for (Belt& belt : belts_) belt.direction = pose.rotation * belt.axis;
  // Three short passes, which a processor overlaps far better than one long one.
  bearing_.clear();
  for (const size_t i : buried_) {
    const Pads::Pad& spec = pads_->pads[i];
    PadState& pad = states_[i];
    loads.sinkage = std::max(loads.sinkage, pad.depth);
    if (pad.depth <= pad.set) {  // over the floor of a rut
      pad.stress = {};
      continue;
    }
    bearing_.push_back(i);
    const double elastic = std::min(stiffness * (pad.depth - pad.set), pad.modulus * soil.power(pad.depth));
    pad.set = pad.depth - elastic * compliance;
    Vector velocity = link.at(pad.place);
    pad.pressure = std::max(elastic + damping * dot(velocity, pad.down), 0.0);
    double kept = 1;
    if (spec.track >= 0) {
      // The belt brings fresh soil in at one end. Forgetting at this rate gives a displacement of the slip
      // times the distance from there.
      const Belt& belt = belts_[static_cast<size_t>(spec.track)];
      const double speed = tracks[spec.track].speed, x = dot(spec.centre, belt.axis);
      const double entered = std::max(speed > 0 ? belt.front - x : x - belt.rear, spec.size / 2);
      kept = entered / (entered + std::abs(speed) * dt);
      velocity = velocity - speed * belt.direction;
    }
    pad.slip = along(velocity, pad.down);
    displace(pad, kept, dt);
  }
  for (const size_t i : bearing_) {
    PadState& pad = states_[i];
    pad.strength =
        (soil.cohesion + pad.pressure * soil.friction) * (1 - std::exp(-pad.mobilised * perModulus));
  }
  Wrench bearing, shearing, compaction;
  for (const size_t i : bearing_) {
    PadState& pad = states_[i];
    // Below its strength the soil is a stiff spring, which is what holds a body still.
    pad.stress =
        limited(along(pad.stress, pad.down) - (kShearShare * stiffness * dt) * pad.slip, pad.strength);
    const Vector force = pad.area * limited(pad.stress - (kShearShare * damping) * pad.slip, pad.strength);
    if (const int track = pads_->pads[i].track; track >= 0)
      tracks[track].traction += dot(force, belts_[static_cast<size_t>(track)].direction);
    bearing += forceAt(-(pad.area * pad.pressure) * pad.down, pad.place - pose.position);
    shearing += forceAt(force, pad.place - pose.position);
    loads.contactArea += pad.area;
  }
  double resistance = 0;
  for (const Patch& patch : patches_) resistance += patch.resistance;
  const double creep = std::max(kCreepSpeed, 8 * resistance * dt * mobility.inverseMass);
  for (const Patch& patch : patches_) {
    const Vector place = pose * patch.centre, travel = along(link.at(place), patch.down);
    compaction +=
        forceAt((-patch.resistance / std::max(norm(travel), creep)) * travel, place - pose.position);
  }
  const auto add = [&](Loads::Term term, const Wrench& w) {
    loads.terms[term] += {pose.rotation.undo(w.linear), pose.rotation.undo(w.angular)};
  };
  add(Loads::kBearing, bearing);
  add(Loads::kShear, shearing);
  add(Loads::kCompaction, compaction);
}

}  // namespace sfpy

#include "embedded/contact.hpp"

namespace sfpy {
namespace {

constexpr size_t kSupportDirections = 96, kSpreadProbes = 48;
constexpr int kIterations = 200;
constexpr double kSettled = 1e-9;      // m/s of change in one sweep
constexpr double kSlop = 2e-4;         // m of overlap that is left alone, which keeps a resting contact found
constexpr double kEaseOutSpeed = 0.5;  // m/s at most
constexpr double kBounceSpeed = 0.05;  // m/s below which nothing bounces, as in Stonefish

/// Direction `i` of a Fibonacci lattice on the sphere.
Vector latticeDirection(size_t i) {
  const double z = 1 - (2 * static_cast<double>(i) + 1) / kSupportDirections, r = std::sqrt(1 - z * z);
  const double turn = static_cast<double>(i) * kPi * (3 - std::sqrt(5.0));
  return {r * std::cos(turn), r * std::sin(turn), z};
}

}  // namespace

void Collider::add(const Triangles& triangles, size_t material) {
  const Bounds own = boundsOf(triangles);
  bounds.add(own.low);
  bounds.add(own.high);
  const double size = norm(own.size());
  std::vector<Vector> points;
  for (const Triangle& t : refined(triangles, size / 8, 2000)) points.insert(points.end(), {t.a, t.b, t.c});
  std::vector<double> spacing(points.size(), kInfinity);
  const auto choose = [&](size_t k, double least) {
    if (spacing[k] <= least) return;
    probes.push_back({own.centre(), points[k], material});
    for (size_t i = 0; i < points.size(); ++i) spacing[i] = std::min(spacing[i], norm(points[i] - points[k]));
  };
  for (size_t i = 0; i < kSupportDirections; ++i) {
    const Vector d = latticeDirection(i);
    const auto outermost =
        std::max_element(points.begin(), points.end(),
                         [&](const Vector& a, const Vector& b) { return dot(a, d) < dot(b, d); });
    choose(static_cast<size_t>(outermost - points.begin()), 0);
  }
  for (size_t i = 0; i < kSpreadProbes; ++i)
    choose(static_cast<size_t>(std::max_element(spacing.begin(), spacing.end()) - spacing.begin()),
           size / 16);
}

Twist ContactSolver::resolve(const Collider& collider, const Pose& pose, const Matrix6& inverseMass,
                             Twist& velocity, double dt) {
  contacts_.clear();
  const Vector middle = collider.bounds.centre();
  const double radius = norm(collider.bounds.size()) / 2;
  const double travel = dt * (norm(velocity.at(middle)) + radius * norm(velocity.angular));
  for (const Ground::Obstacle& obstacle : ground_.obstacles) {
    if (obstacle.soft || !obstacle.shape->near(pose * middle, radius + travel + kSlop)) continue;
    for (const Collider::Probe& probe : collider.probes) {
      const Vector point = pose * probe.point;
      // Where the surface lies from the point, as a signed distance along its normal.
      double gap = 0;
      Vector normal;
      const auto meets = [&](const Vector& from, const Vector& path) {
        const double length = norm(path);
        Hit hit{length + kSlop, {}};
        if (length == 0 || !obstacle.shape->cast(from, path / length, hit)) return false;
        normal = hit.normal;
        gap = dot(point - from - (hit.distance / length) * path, normal);
        return true;
      };
      gap = -obstacle.shape->burial(point, normal);
      if (gap < 0 || meets(pose * probe.inside, pose.rotation * (probe.point - probe.inside)) ||
          meets(point, dt * (pose.rotation * velocity.at(probe.point))))
        add(probe.point, pose.rotation.undo(normal), gap,
            materials_.between(probe.material, obstacle.material), inverseMass, velocity, dt);
    }
  }
  if (contacts_.empty()) return {};
  solveVelocity(velocity);
  return solveOverlap(dt);
}

void ContactSolver::add(const Vector& point, const Vector& normal, double gap, const Materials::Pair& pair,
                        const Matrix6& inverseMass, const Twist& velocity, double dt) {
  const auto axis = [&](const Vector& direction) {
    const Wrench unit = forceAt(direction, point);
    const Twist response = inverseMass * unit;
    return Axis{unit, response, 1 / dot(unit, response)};
  };
  const Vector v = velocity.at(point),
               side = cross(normal, std::abs(normal.x) < 0.7 ? Vector{1, 0, 0} : Vector{0, 1, 0});
  const double approach = -dot(v, normal), slipSquared = std::max(dot(v, v) - approach * approach, 0.0);
  const bool bounces =
      approach > kBounceSpeed && approach * dt > gap && pair.restitution * approach > kBounceSpeed;
  // Friction falls from its static to its dynamic value over about 3 cm/s of slip, as in Stonefish.
  const double friction =
      pair.dynamicFriction + (pair.staticFriction - pair.dynamicFriction) / (1 + 1000 * slipSquared);
  contacts_.push_back({axis(normal),
                       {axis(side / norm(side)), axis(cross(normal, side) / norm(side))},
                       gap,
                       bounces ? pair.restitution * approach : -std::max(gap, 0.0) / dt,
                       friction});
}

void ContactSolver::solveVelocity(Twist& velocity) {
  for (int sweep = 0; sweep < kIterations; ++sweep) {
    const Twist before = velocity;
    for (Contact& c : contacts_) {
      c.normal.push(std::max(c.normal.wanted(c.target, velocity), 0.0), velocity);
      // One step size for both tangents, so that sliding friction opposes the slip exactly.
      const double mass = 1 / (1 / c.tangent[0].mass + 1 / c.tangent[1].mass),
                   limit = c.friction * c.normal.impulse;
      const double a = c.tangent[0].impulse - mass * dot(c.tangent[0].unit, velocity);
      const double b = c.tangent[1].impulse - mass * dot(c.tangent[1].unit, velocity);
      const double size = std::sqrt(a * a + b * b), scale = size > limit ? limit / size : 1;
      c.tangent[0].push(scale * a, velocity);
      c.tangent[1].push(scale * b, velocity);
    }
    if (dot(velocity - before, velocity - before) < kSettled * kSettled) return;
  }
}

Twist ContactSolver::solveOverlap(double dt) {
  Twist shift;
  if (std::none_of(contacts_.begin(), contacts_.end(), [](const Contact& c) { return c.gap < -kSlop; }))
    return shift;
  for (Contact& c : contacts_) c.normal.impulse = 0;
  for (int sweep = 0; sweep < 10; ++sweep)
    for (Contact& c : contacts_)
      c.normal.push(
          std::max(c.normal.wanted(std::min(-0.2 * (c.gap + kSlop), kEaseOutSpeed * dt), shift), 0.0), shift);
  return shift;
}

}  // namespace sfpy

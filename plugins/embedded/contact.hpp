// Rigid contact between one vehicle and the static geometry.
#pragma once

#include "embedded/ground.hpp"

namespace sfpy {

/// Points on a vehicle's surface, each tested along the line from the middle of its own part. That line says
/// on which side of a surface the point belongs, so open and inside-out scenery works as well as closed
/// solids.
struct Collider {
  struct Probe {
    Vector inside, point;
    size_t material;
  };
  std::vector<Probe> probes;
  Bounds bounds;

  /// Adds a part's outermost corners, and points spread over its faces.
  void add(const Triangles& triangles, size_t material);
};

/// Sequential impulses. It keeps its buffers between steps, so it stops allocating once they have grown.
class ContactSolver {
 public:
  ContactSolver(const Ground& ground, const Materials& materials) : ground_(ground), materials_(materials) {}

  /// Changes `velocity` (over the ground, in body axes) so that the coming step does not enter the ground.
  /// Returns a displacement that eases out any overlap, to be applied to the pose alone so that it adds no
  /// energy.
  Twist resolve(const Collider& collider, const Pose& pose, const Matrix6& inverseMass, Twist& velocity,
                double dt);

 private:
  /// One direction in which a contact can push.
  struct Axis {
    Wrench unit;
    Twist response;
    double mass, impulse = 0;

    void push(double total, Twist& velocity) {
      velocity += (total - impulse) * response;
      impulse = total;
    }
    /// The total impulse that would bring the speed along this axis to `target`.
    double wanted(double target, const Twist& velocity) const {
      return impulse + mass * (target - dot(unit, velocity));
    }
  };
  struct Contact {
    Axis normal, tangent[2];
    double gap, target, friction;
  };

  void add(const Vector& point, const Vector& normal, double gap, const Materials::Pair& pair,
           const Matrix6& inverseMass, const Twist& velocity, double dt);
  void solveVelocity(Twist& velocity);
  Twist solveOverlap(double dt);

  const Ground& ground_;
  const Materials& materials_;
  std::vector<Contact> contacts_;
};

}  // namespace sfpy

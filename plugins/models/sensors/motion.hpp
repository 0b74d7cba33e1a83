// The true motion of a frame, which is all that most sensors measure.
#pragma once

#include "models/dynamics/rigid_body.hpp"

namespace sfpy {

/// Every vector is in the world's axes.
struct Motion {
  Pose pose;
  Twist velocity, acceleration;

  Motion() = default;
  /// Acceleration is the change of velocity over the last step, as in Stonefish.
  Motion(const State& now, const State& before, double dt)
      : pose(poseOf(now)),
        velocity(inWorld(pose.rotation, now.velocity)),
        acceleration((1 / dt) * (velocity - inWorld(before.attitude.matrix(), before.velocity))) {}

  /// The motion of a frame that is fixed in this one.
  Motion at(const Pose& mount) const {
    const Vector arm = pose.rotation * mount.position;
    Motion out = *this;
    out.pose = pose * mount;
    out.velocity.linear = velocity.at(arm);
    out.acceleration.linear = acceleration.at(arm) + cross(velocity.angular, cross(velocity.angular, arm));
    return out;
  }

  Vector local(const Vector& world) const { return pose.rotation.undo(world); }
  /// What an ideal accelerometer reads.
  Vector specificForce() const { return local(acceleration.linear - Vector{0, 0, kGravity}); }

 private:
  static Twist inWorld(const Matrix& rotation, const Twist& own) {
    return {rotation * own.linear, rotation * own.angular};
  }
};

}  // namespace sfpy

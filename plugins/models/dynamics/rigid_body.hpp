// A rigid body with added mass, in its own frame: Fossen's M dv/dt + C(v) v = tau on water-relative velocity.
#pragma once

#include "models/maths/spatial.hpp"
#include "models/ocean/water.hpp"

namespace sfpy {

/// Where a body's origin is, and how it moves over the ground in its own axes.
template <class T>
struct BodyState {
  Vec3<T> position;
  Quat<T> attitude;
  Vec6<T> velocity;
};
using State = BodyState<double>;

inline Pose poseOf(const State& state) { return {state.position, state.attitude.matrix()}; }

inline bool isFinite(const State& s) {
  return std::isfinite(dot(s.position, s.position) + dot(s.velocity, s.velocity) + s.attitude.w);
}

struct MassProperties {
  double mass = 0;
  Vector cg;
  Matrix inertia;  ///< about the centre of gravity, in the body's axes
};

/// Rigid plus added mass, about the body's origin.
template <class T>
struct Inertia {
  Mat6<T> matrix, inverse;
  T mass{};
  Vec3<T> cg;
};

/// Throws `InputError` unless the sum is positive definite.
Inertia<double> makeInertia(const MassProperties& rigid, const Matrix6& added = {});

/// What the force models need to know of a body at one instant, in its own axes.
template <class T>
struct Flow {
  Mat3<T> rotation;
  T depth;           ///< of the origin, below the calm surface
  Vec3<T> current;   ///< in the world's axes
  Vec6<T> relative;  ///< velocity through the water

  Flow(const BodyState<T>& state, const Vec3<T>& worldCurrent)
      : rotation(state.attitude.matrix()),
        depth(state.position.z),
        current(worldCurrent),
        relative{state.velocity.linear - rotation.undo(worldCurrent), state.velocity.angular} {}

  const Vec3<T>& down() const { return rotation.z; }
};

template <class T>
Vec6<T> weight(const Inertia<T>& inertia, const Flow<T>& flow) {
  return forceAt((kGravity * inertia.mass) * flow.down(), inertia.cg);
}

// A step is `kick`, then any contact, then `drift`. Together they are Kirchhoff's form of the Coriolis,
// centripetal and Munk terms, taken about the centre of gravity. Turning the momentum exactly keeps a
// spinning body from gaining speed, as it would under C(v) v, and taking the Munk moment before the kick
// keeps a steady turn exact.

/// The water-relative velocity once `wrench` and the Munk moment have acted for `dt`.
template <bool kDiagonal = false, class T>
Vec6<T> kick(const Inertia<T>& inertia, const Flow<T>& flow, Vec6<T> wrench, double dt) {
  wrench.angular +=
      cross(times<kDiagonal>(inertia.matrix, flow.relative).linear, flow.relative.at(inertia.cg));
  return flow.relative + T(dt) * times<kDiagonal>(inertia.inverse, wrench);
}

/// Moves the body on by `dt`, carrying the momentum of body and water into the turned frame.
template <bool kDiagonal = false, class T>
void drift(BodyState<T>& state, const Inertia<T>& inertia, const Flow<T>& flow, const Vec6<T>& relative,
           double dt) {
  const Quat<T> turn = smallRotation(T(dt) * relative.angular);
  const Mat3<T> turned = turn.matrix();
  const Vec6<T> before = times<kDiagonal>(inertia.matrix, relative);
  Vec6<T> after = forceAt(turned.undo(before.linear), inertia.cg);
  after.angular += turned.undo(before.angular - cross(inertia.cg, before.linear));

  state.attitude = (state.attitude * turn).normalised();
  state.velocity = relative + times<kDiagonal>(inertia.inverse, after - before);
  state.velocity.linear += turned.undo(flow.rotation.undo(flow.current));
  // The centre of gravity moves in a straight line, and the origin swings round it.
  state.position +=
      flow.rotation * (inertia.cg + turned * (T(dt) * state.velocity.at(inertia.cg) - inertia.cg));
}

}  // namespace sfpy

#include "models/dynamics/rigid_body.hpp"

namespace sfpy {

Inertia<double> makeInertia(const MassProperties& rigid, const Matrix6& added) {
  Inertia<double> out;
  out.mass = rigid.mass;
  out.cg = rigid.cg;
  for (size_t i = 0; i < 6; ++i) {
    // The matrix is symmetric, so row i is the momentum of a unit velocity along axis i.
    Twist unit;
    unit[i] = 1;
    out.matrix.row[i] = forceAt(rigid.mass * unit.at(rigid.cg), rigid.cg) +
                        Wrench{{}, rigid.inertia * unit.angular} + added.row[i];
  }
  if (!invertPositiveDefinite(out.matrix, out.inverse))
    throw InputError("the mass matrix is not positive definite");
  return out;
}

}  // namespace sfpy

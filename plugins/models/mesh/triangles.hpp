// Bare triangles, and the geometry that the physics needs from them.
#pragma once

#include <array>
#include <vector>

#include "models/maths/vector.hpp"

namespace sfpy {

/// Corners run anticlockwise seen from outside.
struct Triangle {
  Vector a, b, c;

  /// The outward normal times the area.
  Vector areaNormal() const { return 0.5 * cross(b - a, c - a); }
  Vector centre() const { return (a + b + c) / 3.0; }
};
using Triangles = std::vector<Triangle>;

Bounds boundsOf(const Triangles& triangles);

/// Calls `keep` with the pieces of `t` for which dot(normal, p) >= offset.
template <class Keep>
void clip(const Triangle& t, const Vector& normal, double offset, Keep&& keep) {
  const Vector* corner[3] = {&t.a, &t.b, &t.c};
  const double d[3] = {dot(normal, t.a) - offset, dot(normal, t.b) - offset, dot(normal, t.c) - offset};
  const int inside = (d[0] >= 0) + (d[1] >= 0) + (d[2] >= 0);
  if (inside == 0) return;
  if (inside == 3) return keep(t);
  int i = 0;  // the corner that is alone on its side
  while ((d[i] >= 0) != (inside == 1)) ++i;
  const int j = (i + 1) % 3, k = (i + 2) % 3;
  const Vector &lone = *corner[i], &next = *corner[j], &last = *corner[k];
  const Vector p = lone + d[i] / (d[i] - d[j]) * (next - lone),
               q = lone + d[i] / (d[i] - d[k]) * (last - lone);
  if (inside == 1) return keep(Triangle{lone, p, q});
  keep(Triangle{p, next, last});
  keep(Triangle{p, last, q});
}

/// A volume and its first moment.
struct Displacement {
  double volume = 0;
  Vector moment;

  /// Adds the signed tetrahedron between a triangle and `apex`. With the apex on a cutting plane, the lid
  /// that would close the cut adds nothing and can be left out.
  void add(const Triangle& t, const Vector& apex) {
    const double v = dot(t.a - apex, cross(t.b - apex, t.c - apex)) / 6;
    volume += v;
    moment += (v / 4) * (t.a + t.b + t.c + apex);
  }
};

/// Bisects triangles until no edge exceeds `edge`, or until there are `limit` of them.
Triangles refined(Triangles triangles, double edge, size_t limit);

/// Volume, centroid and inertia about the origin, for unit density.
struct MassIntegrals {
  double volume = 0;
  Vector centroid;
  Matrix inertia;
};

/// A solid's volume is signed, and an open mesh is closed through the origin, both as in Stonefish.
MassIntegrals integrate(const Triangles& triangles);

}  // namespace sfpy

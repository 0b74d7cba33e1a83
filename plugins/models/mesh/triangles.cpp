#include "models/mesh/triangles.hpp"

namespace sfpy {

Bounds boundsOf(const Triangles& triangles) {
  Bounds bounds;
  for (const Triangle& t : triangles)
    for (const Vector& p : {t.a, t.b, t.c}) bounds.add(p);
  return bounds;
}

Triangles refined(Triangles triangles, double edge, size_t limit) {
  // Whole passes, so that reaching the limit leaves the mesh evenly refined.
  for (size_t before = 0; before < triangles.size() && triangles.size() < limit;) {
    before = triangles.size();
    for (size_t i = 0; i < before; ++i) {
      Triangle t = triangles[i];
      const double ab = norm(t.b - t.a), bc = norm(t.c - t.b), ca = norm(t.a - t.c);
      const double longest = std::max({ab, bc, ca});
      if (longest <= edge) continue;
      if (longest == bc)
        t = {t.b, t.c, t.a};
      else if (longest == ca)
        t = {t.c, t.a, t.b};
      const Vector middle = 0.5 * (t.a + t.b);
      triangles[i] = {t.a, middle, t.c};
      triangles.push_back({middle, t.b, t.c});
    }
  }
  return triangles;
}

MassIntegrals integrate(const Triangles& triangles) {
  // Over a tetrahedron, the mean of p p' is (sum of p p' + (sum of p)(sum of p)') / 20, summed over its
  // corners.
  MassIntegrals out;
  Vector first;
  Matrix second{{}, {}, {}};
  for (const Triangle& t : triangles) {
    const double volume = dot(t.a, cross(t.b, t.c)) / 6;
    const Vector total = t.a + t.b + t.c;
    out.volume += volume;
    first += (volume / 4) * total;
    for (const Vector& p : {t.a, t.b, t.c, total})
      for (size_t i = 0; i < 3; ++i) second[i] += (volume * p[i] / 20) * p;
  }
  if (out.volume != 0) out.centroid = first / out.volume;
  const double trace = second.x.x + second.y.y + second.z.z;
  for (size_t i = 0; i < 3; ++i) out.inertia[i] = trace * out.inertia[i] - second[i];
  return out;
}

}  // namespace sfpy

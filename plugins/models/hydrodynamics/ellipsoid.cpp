#include "models/hydrodynamics/ellipsoid.hpp"

#include <Eigen/Eigenvalues>

namespace sfpy {
namespace {

constexpr double kThinnest = 1e-4;  // of the longest radius

/// Lamb's alpha, beta and gamma, which sum to 2. The integrand is smooth and falls fast in the logarithm.
Vector shapeIntegrals(const Vector& r) {
  constexpr double kStep = 0.25;
  Vector sum;
  for (double t = -40; t < 20; t += kStep) {
    const double s = r.z * r.z * std::exp(t);
    const Vector grown{r.x * r.x + s, r.y * r.y + s, r.z * r.z + s};
    const double weight = kStep * s * r.x * r.y * r.z / std::sqrt(grown.x * grown.y * grown.z);
    sum += weight * Vector{1 / grown.x, 1 / grown.y, 1 / grown.z};
  }
  return sum;
}

}  // namespace

Ellipsoid::Ellipsoid(const Triangles& triangles) {
  const Bounds bounds = boundsOf(triangles);
  Triangles centred;
  for (const Triangle& t : triangles)
    centred.push_back({t.a - bounds.centre(), t.b - bounds.centre(), t.c - bounds.centre()});
  const MassIntegrals m = integrate(centred);
  const Vector size = bounds.size();
  const bool solid = m.volume > 1e-9 * std::pow(norm(size), 3);
  const double half = (m.inertia.x.x + m.inertia.y.y + m.inertia.z.z) / 2;
  Eigen::Matrix3d covariance;
  for (size_t i = 0; i < 3; ++i)
    for (size_t j = 0; j < 3; ++j)
      covariance(static_cast<long>(i), static_cast<long>(j)) =
          solid ? ((i == j) * half - m.inertia[i][j]) / m.volume - m.centroid[i] * m.centroid[j]
                : (i == j) * size[i] * size[i] / 12;  // a sheet is taken for its bounding box
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver(covariance);
  const auto axis = [&](long k) {
    return Vector{solver.eigenvectors()(0, k), solver.eigenvectors()(1, k), solver.eigenvectors()(2, k)};
  };
  frame = {bounds.centre() + (solid ? m.centroid : Vector{}),
           Matrix{axis(0), axis(1), cross(axis(0), axis(1))}.transposed()};
  const double longest = std::sqrt(5 * std::max(solver.eigenvalues()(2), 1e-18));
  for (size_t i = 0; i < 3; ++i)
    radii[i] = std::max(std::sqrt(5 * std::max(solver.eigenvalues()(static_cast<long>(i)), 0.0)),
                        kThinnest * longest);
  if (solid) radii = std::cbrt(m.volume / (4 * kPi / 3 * radii.x * radii.y * radii.z)) * radii;
}

Matrix6 Ellipsoid::addedMass() const {
  const Vector shape = shapeIntegrals(radii);
  const double volume = 4 * kPi / 3 * radii.x * radii.y * radii.z;
  Matrix6 out;
  const auto add = [&](double mass, const Vec6<double>& motion) {
    for (size_t i = 0; i < 6; ++i) out.row[i] += (mass * motion[i]) * motion;
  };
  for (size_t i = 0; i < 3; ++i) {
    const Vector axis = frame.rotation.column(i);
    add(volume * shape[i] / (2 - shape[i]), forceAt(axis, frame.position));
    const size_t j = (i + 1) % 3, k = (i + 2) % 3;
    const double b = radii[j] * radii[j], c = radii[k] * radii[k], gap = shape[k] - shape[j];
    if (std::abs(b - c) > 1e-6 * (b + c))
      add(std::max(volume / 5 * (b - c) * (b - c) * gap / (2 * (b - c) - (b + c) * gap), 0.0), {{}, axis});
  }
  return out;
}

}  // namespace sfpy

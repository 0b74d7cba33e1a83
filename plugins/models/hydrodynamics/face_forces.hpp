// What the flow does to one face, or to lanes of them. See docs/surface-hydrodynamics.md.
#pragma once

#include "models/maths/spatial.hpp"

namespace sfpy {

template <class T>
struct Face {
  Vec3<T> centre, normal;
  T area{};
};

/// How a part lifts. A slope of zero means that it does not.
struct Foil {
  Vector normal;  ///< of its plane
  double slope = 0, induced = 0, stallSine = 1;
};

/// Each per unit of half the density and of its coefficient's scale.
template <class T>
struct FaceSums {
  Vec6<T> drag, friction, lift;
};

/// `drag` holds the coefficient along each of three axes.
template <bool kLifts, class T>
void addFace(const Face<T>& face, const Vec6<T>& velocity, const Mat3<T>& drag, const Foil& foil,
             FaceSums<T>& sums) {
  const Vec3<T> v = velocity.at(face.centre), slip = v - dot(v, face.normal) * face.normal;
  sums.friction += forceAt(-(face.area * norm(slip)) * slip, face.centre);
  Vec3<T> meeting = v;
  if constexpr (kLifts) {
    const Vec3<T> normal = spread<T>(foil.normal);
    const T speed = root(dot(v, v) + 1e-30), across = dot(v, normal), sine = across / speed;
    const T over = (1 / foil.stallSine) * sine, squared = over * over, fourth = squared * squared;
    const T attached = 1.0 / (1.0 + fourth * fourth);
    // Once stalled, it lifts as a flat plate does.
    const T slope = std::min(foil.slope, 1.0) + attached * std::max(foil.slope - 1, 0.0);
    const T plan = (0.5 * face.area) * magnitude(dot(face.normal, normal));
    sums.lift += forceAt(
        -(plan * across) * (slope * (speed * normal - sine * v) + (foil.induced * attached * sine) * v),
        face.centre);
    meeting = v - (attached * across) * normal;  // attached flow does not push on the plan
  }
  // A face that meets the flow sweeps this much water a second, and gives it the face's own velocity.
  const T swept = face.area * greater(dot(meeting, face.normal), T(0.0));
  sums.drag += forceAt(-swept * (drag * v), face.centre);
}

template <class T>
void addFaces(const Face<T>* faces, size_t count, const Twist& twist, const Matrix& drag, const Foil& foil,
              FaceSums<T>& sums) {
  const Vec6<T> velocity{spread<T>(twist.linear), spread<T>(twist.angular)};
  const Mat3<T> coefficients{spread<T>(drag.x), spread<T>(drag.y), spread<T>(drag.z)};
  FaceSums<T> own = sums;
  for (size_t i = 0; i < count && foil.slope > 0; ++i)
    addFace<true>(faces[i], velocity, coefficients, foil, own);
  for (size_t i = 0; i < count && foil.slope == 0; ++i)
    addFace<false>(faces[i], velocity, coefficients, foil, own);
  sums = own;
}

/// `addFaces` compiled for AVX2. Call it only where the processor has that.
void addFacesAvx2(const Face<Pack>* faces, size_t count, const Twist& velocity, const Matrix& drag,
                  const Foil& foil, FaceSums<Pack>& sums);

}  // namespace sfpy

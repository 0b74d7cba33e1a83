// Elementary functions from arithmetic alone, so that lanes and plain doubles give the same bits.
#pragma once

#include "models/maths/vector.hpp"

namespace sfpy {

template <class T>
struct SineCosine {
  T sine, cosine;
};

/// Of an angle in whole turns, to 1e-6.
template <class T>
SineCosine<T> sineCosine(const T& turns) {
  const T nearest = (turns + 0x1.8p52) - 0x1.8p52;
  const T x = (turns - nearest) * kPi, y = x * x;  // half the angle
  const T sine =
      x * (1.0 +
           y * (-1.0 / 6 + y * (1.0 / 120 + y * (-1.0 / 5040 + y * (1.0 / 362880 - y * (1.0 / 39916800))))));
  const T cosine =
      1.0 + y * (-1.0 / 2 + y * (1.0 / 24 + y * (-1.0 / 720 + y * (1.0 / 40320 - y * (1.0 / 3628800)))));
  return {2.0 * sine * cosine, 1.0 - 2.0 * sine * sine};
}

/// atan2(y, x) of a vector that is not zero, to 2e-8, by Abramowitz and Stegun's 4.4.49.
template <class T>
T angleOf(const T& x, const T& y) {
  const T a = magnitude(x), b = magnitude(y), t = lesser(a, b) / greater(a, b), s = t * t, q = s * s;
  const T octant =
      t *
      ((1.0 - 0.3333314528 * s) + q * (0.1999355085 - 0.1420889944 * s) +
       q * q *
           ((0.1065626393 - 0.0752896400 * s) + q * (0.0429096138 - 0.0161657367 * s + 0.0028662257 * q)));
  const T quadrant = ifLess(a, b, kPi / 2 - octant, octant);
  const T half = ifLess(x, T(0.0), kPi - quadrant, quadrant);
  return ifLess(y, T(0.0), -half, half);
}

/// exp(-x) for x of zero or more, to 1e-11.
template <class T>
T expOfNegative(const T& x) {
  const T y = lesser(x, T(40.0)) * (-1.0 / 32);
  T power =
      1.0 +
      y * (1.0 + y * (1.0 / 2 +
                      y * (1.0 / 6 + y * (1.0 / 24 + y * (1.0 / 120 + y * (1.0 / 720 + y * (1.0 / 5040)))))));
  for (int i = 0; i < 5; ++i) power = power * power;
  return power;
}

template <class T>
T hyperbolicTangent(const T& x) {
  const T small = expOfNegative(2.0 * magnitude(x)), size = (1.0 - small) / (1.0 + small);
  return ifLess(x, T(0.0), -size, size);
}

/// exp(-x) for x of zero or more, to 2e-3.
template <class T>
T decay(const T& x) {
  const T y = 0.25 * x, quarter = 1.0 / (1.0 + y * (1.0 + y * (0.5 + y * (1.0 / 6))));
  const T half = quarter * quarter;
  return half * half;
}

}  // namespace sfpy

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

/// exp(-x) for x of zero or more, to 2e-3.
template <class T>
T decay(const T& x) {
  const T y = 0.25 * x, quarter = 1.0 / (1.0 + y * (1.0 + y * (0.5 + y * (1.0 / 6))));
  const T half = quarter * quarter;
  return half * half;
}

}  // namespace sfpy

#pragma once

namespace sfpy {

/// Where the rising function `f` reaches `value`, from below.
template <class F>
double bisect(F f, double value, double low, double high, int halvings = 60) {
  for (int i = 0; i < halvings; ++i) {
    const double middle = (low + high) / 2;
    (f(middle) < value ? low : high) = middle;
  }
  return low;
}

}  // namespace sfpy

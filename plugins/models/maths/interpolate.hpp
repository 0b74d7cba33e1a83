#pragma once

#include <algorithm>
#include <vector>

#include "models/element.hpp"

namespace sfpy {

/// The `depth` list of an element that tabulates something.
inline std::vector<double> risingDepths(const Element& table) {
  std::vector<double> depths = table.numbers("depth");
  table.require(!depths.empty() &&
                    std::adjacent_find(depths.begin(), depths.end(), std::greater_equal<>()) == depths.end(),
                "needs a depth list that rises from each value to the next");
  return depths;
}

/// Linear between rising `xs`, and level beyond their ends.
inline double interpolate(const std::vector<double>& xs, const std::vector<double>& ys, double x) {
  const auto i = static_cast<size_t>(std::lower_bound(xs.begin(), xs.end(), x) - xs.begin());
  if (i == 0 || i == xs.size()) return i == 0 ? ys.front() : ys.back();
  return ys[i - 1] + (ys[i] - ys[i - 1]) * (x - xs[i - 1]) / (xs[i] - xs[i - 1]);
}

}  // namespace sfpy

#include "models/maths/random.hpp"

namespace sfpy {
namespace {

// Marsaglia and Tsang's (2000) constants for 256 layers: where the tail starts, and each layer's area.
constexpr double kTailStart = 3.6541528853610088, kLayerArea = 0.00492867323399;

double bell(double x) { return std::exp(-x * x / 2); }

}  // namespace

const std::array<double, 257> Random::kLayerEdges = [] {
  std::array<double, 257> x{kLayerArea / bell(kTailStart), kTailStart};
  for (size_t i = 2; i < 256; ++i) x[i] = std::sqrt(-2 * std::log(kLayerArea / x[i - 1] + bell(x[i - 1])));
  return x;
}();

double Random::normalBeyondCore(size_t layer, double x) {
  if (layer > 0) {
    const double low = bell(kLayerEdges[layer]), high = bell(kLayerEdges[layer + 1]);
    return low + uniform() * (high - low) < bell(x) ? x : normal();
  }
  while (true) {
    const double excess = -std::log1p(-uniform()) / kTailStart;
    if (-2 * std::log1p(-uniform()) > excess * excess) return std::copysign(kTailStart + excess, x);
  }
}

}  // namespace sfpy

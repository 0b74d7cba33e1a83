// Seeded noise that is the same on every platform.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

namespace sfpy {

constexpr uint64_t kGoldenGamma = 0x9e3779b97f4a7c15ULL;

/// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
inline uint64_t scramble(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31);
}

inline uint64_t combineSeeds(uint64_t a, uint64_t b) { return scramble(scramble(a + kGoldenGamma) + b); }

/// The seed of one device's stream. It depends on no other device, world or thread.
inline uint64_t streamSeed(uint64_t runSeed, uint64_t world, std::string_view device) {
  uint64_t seed = combineSeeds(runSeed, world);
  for (const unsigned char c : device) seed = combineSeeds(seed, c);
  return seed;
}

/// The exact step of a first-order Gauss-Markov (Ornstein-Uhlenbeck) process of unit deviation:
/// x becomes `decay` x plus `kick` times a standard normal draw.
struct MarkovStep {
  double decay, kick;

  MarkovStep(double dt, double correlationTime)
      : decay(std::exp(-dt / correlationTime)), kick(std::sqrt(-std::expm1(-2 * dt / correlationTime))) {}
};

class Random {
 public:
  explicit Random(uint64_t seed = 0) : state_(seed) {}

  /// In [0, 1).
  double uniform() { return static_cast<double>(scramble(state_ += kGoldenGamma) >> 11) * 0x1p-53; }

  /// Standard normal, by the ziggurat method.
  double normal() {
    const uint64_t bits = scramble(state_ += kGoldenGamma);
    const size_t layer = bits & 0xff;
    const double x = static_cast<double>(static_cast<int64_t>(bits) >> 11) * 0x1p-52 * kLayerEdges[layer];
    return std::abs(x) < kLayerEdges[layer + 1] ? x : normalBeyondCore(layer, x);
  }

 private:
  static const std::array<double, 257> kLayerEdges;
  double normalBeyondCore(size_t layer, double x);

  uint64_t state_;
};

}  // namespace sfpy

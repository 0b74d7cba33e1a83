// Stonefish's sensors share one generator, which it seeds from entropy and keeps protected.
#pragma once

#include <sensors/Sensor.h>

#include <random>

namespace sfpy {

struct StockNoise : sf::Sensor {
  static std::mt19937& shared() { return randomGenerator; }

  static std::mt19937 seeded(uint64_t seed) {
    std::seed_seq words{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)};
    return std::mt19937(words);
  }
};

}  // namespace sfpy
